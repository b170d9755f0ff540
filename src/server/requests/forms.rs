//! What these pages share: people's typed text, refusals that keep it, and times.

use anyhow::Result;
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use minijinja::{Value, context};

use crate::http::Refusal;
use crate::marks::{Enrolled, Given};
use crate::student::address_of;
use crate::student::times::moment;
use base::messages::{Lang, Message};
use base::text;
use gradebook::results::{AssignmentFolder, LiveAssignment};
use gradebook::review::{self, Changes, Reviews, Said, Topic};
use gradebook::{Decision, Policy, Ruling};

pub type Page = Result<Response, Refusal>;

/// Its lines stay, and no other control character does. It may be empty.
pub fn typed_text(typed: &str, longest: usize) -> Result<String, Refusal> {
    let typed = typed.replace("\r\n", "\n");
    if typed.trim().chars().count() > longest {
        return Err(Refusal::bad_request(say!("requests.too-long", limit = longest)));
    }
    Ok(typed.trim().replace('\t', "    ").lines().map(text::visible).collect::<Vec<_>>().join("\n"))
}

pub fn required_text(typed: &str, longest: usize) -> Result<String, Refusal> {
    let text = typed_text(typed, longest)?;
    if text.is_empty() { Err(Refusal::bad_request(say!("requests.needs-text"))) } else { Ok(text) }
}

/// For inside a change of the journal.
pub fn conflict(why: Message) -> anyhow::Error {
    Refusal::conflict(why).into_error()
}

/// The form's own `page`, which is given the refusal's words, with its status.
pub fn refused(refusal: &Refusal, lang: Lang, page: impl FnOnce(Option<String>) -> Page) -> Page {
    Ok((refusal.status, page(Some(refusal.message.words(lang)))?).into_response())
}

pub fn go_to(address: &str) -> Page {
    Ok(Redirect::to(address).into_response())
}

pub fn page_of(given: &Given) -> String {
    address_of(given.name())
}

pub fn time_since(time: Timestamp, lang: Lang) -> String {
    match Timestamp::now().duration_since(time).as_mins() {
        minutes @ ..120 => words!(lang, "requests.minutes", count = minutes.max(1)),
        minutes @ ..2880 => words!(lang, "requests.hours", count = minutes / 60),
        minutes => words!(lang, "requests.days", count = minutes / 1440),
    }
}

pub fn ruling_of(person: &str, topic: Topic, decision: Decision, note: &str) -> Changes {
    let ruling = Ruling { note: note.into(), ..Ruling::by("", decision) };
    vec![(topic.of(person), Some(review::Value::Ruling(ruling.into())))]
}

/// For the macro `message`.
pub fn message_of(rules: &Policy, (ruling, entry): Said, lang: Lang) -> Value {
    let (kind, comment) = match &ruling.decision {
        Decision::Appealed => ("appeal", None),
        Decision::Answered { comment } => ("answer", Some(comment.clone())),
        Decision::Replied => ("reply", None),
        _ => ("question", None),
    };
    context! { kind, comment, author => &entry.author, time => moment(entry.time, rules, lang), text => &ruling.note }
}

impl<'e> Given<'e> {
    /// Also where it is frozen.
    pub(super) fn read_journal<T>(&self, student: &Enrolled, look: impl FnOnce(&Reviews) -> T) -> Result<T> {
        let folder = AssignmentFolder::in_term(&student.app.folder.out, self.name());
        student.app.journals.read(&folder, |reviews| Ok(look(reviews)))
    }

    /// Where its marks can still move.
    pub(super) fn unfrozen(&self) -> Result<&'e LiveAssignment, Refusal> {
        match self.live {
            _ if self.assignment.is_frozen => {
                Err(Refusal::conflict(say!("taking.frozen", name = self.name())))
            }
            live => live.ok_or_else(|| Refusal::conflict(say!("requests.no-mark"))),
        }
    }
}
