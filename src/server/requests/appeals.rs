//! A student's page of their review, where they answer a comment or appeal the mark.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, State};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::asking;
use super::forms::{Page, conflict, go_to, message_of, page_of, refused, required_text, ruling_of};
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::{LONGEST_MESSAGE, MOST_MESSAGES};
use crate::marks::{Enrolled, Given, Reader};
use base::messages::{Lang, Message};
use gradebook::results::OwnMark;
use gradebook::review::{Reviews, Topic};
use gradebook::{Decision, PlacedComment, Status};
use web::pages::StudentView;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/assignments/{name}/review", Access::Student, show),
        Route::post("/assignments/{name}/review", Access::Student, write),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    text: String,
    /// The id of the comment that it answers. With none, it is an appeal.
    comment: String,
}

/// What a refused form had.
#[derive(Default, Serialize)]
pub struct Draft<'d> {
    /// `request`, `appeal`, or a comment's id.
    pub form: &'d str,
    pub text: &'d str,
}

/// Why there is no mark to appeal.
pub fn objection(given: &Given, own: Option<&OwnMark>) -> Option<Message> {
    let is_marked = |own: &OwnMark| {
        own.mark.score.is_some()
            && (own.mark.status != Status::Missing || own.mark.is_due || own.mark.overridden)
    };
    match given.unfrozen() {
        Err(refusal) => Some(refusal.message),
        Ok(_) if given.hides_results => Some(say!("requests.hidden")),
        Ok(_) => (!own.is_some_and(is_marked)).then(|| say!("requests.no-mark")),
    }
}

fn messages_left(reviews: &Reviews, person: &str) -> usize {
    MOST_MESSAGES
        .saturating_sub(reviews.conversation(person).iter().filter(|(own, _)| own.awaits_reply()).count())
}

/// Its words may change later, and the answer was to these.
fn quote_of(comment: &PlacedComment) -> String {
    let place = comment.file.iter().zip(comment.line).map(|(file, line)| format!("{file}:{line}: "));
    place.collect::<String>() + &comment.text
}

fn save(student: &Enrolled, given: &Given, written: &Written) -> Result<(), Refusal> {
    let (live, marks) = (given.unfrozen()?, student.marks(Reader::Student, Lang::En)?);
    let (own, key) = (marks.of(given.name()), &student.person.key);
    objection(given, own).map_or(Ok(()), |why| Err(Refusal::conflict(why)))?;
    let text = required_text(&written.text, LONGEST_MESSAGE)?;
    let mut comments = own.iter().flat_map(|own| &own.mark.comments);
    let decision = match comments.find(|comment| comment.subject.id() == written.comment) {
        Some(comment) => Decision::Answered { comment: quote_of(comment) },
        None if written.comment.is_empty() => Decision::Appealed,
        None => return Err(Refusal::conflict(say!("requests.comment-gone"))),
    };
    Ok(student.app.journals.change(&live.folder, &student.person.name, |reviews| {
        match reviews.conversation(key).last() {
            // A double click.
            Some((last, _)) if last.decision == decision && last.note == text => Ok(Vec::new()),
            _ if messages_left(reviews, key) == 0 => {
                Err(conflict(say!("requests.no-messages-left", most = MOST_MESSAGES)))
            }
            _ => Ok(ruling_of(key, Topic::Appeal, decision, &text)),
        }
    })?)
}

async fn write(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(written): Form<Written>,
) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let given = student.given(&name)?;
    let form = if written.comment.is_empty() { "appeal" } else { &written.comment };
    match save(&student, &given, &written) {
        Ok(()) => go_to(&format!("{}/review#conversation", page_of(&given))),
        Err(refusal) => page_again(&student, &given, &visit, &refusal, Draft { form, text: &written.text }),
    }
}

async fn show(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    page(&student, &student.given(&name)?, &visit, None, Draft::default())
}

pub fn page_again(student: &Enrolled, given: &Given, visit: &Visit, refusal: &Refusal, draft: Draft) -> Page {
    refused(refusal, visit.lang, |why| page(student, given, visit, why, draft))
}

fn page(student: &Enrolled, given: &Given, visit: &Visit, error: Option<String>, draft: Draft) -> Page {
    let (marks, lang, key) = (student.marks(Reader::Student, visit.lang)?, visit.lang, &student.person.key);
    let own = marks.of(given.name());
    let (messages, left) = given.read_journal(student, |reviews| {
        let mut all = reviews.all_requests(&given.team);
        // A new teammate's earlier questions are their own.
        all.retain(|(ruling, entry)| {
            let is_theirs =
                reviews.history(&Topic::Request.of(key)).iter().any(|own| own.action == entry.action);
            is_theirs && !ruling.note.is_empty()
        });
        all.extend(reviews.conversation(key));
        all.sort_by_key(|(_, entry)| entry.time);
        (
            Value::from_iter(all.into_iter().map(|said| message_of(given.rules, said, lang))),
            messages_left(reviews, key),
        )
    })?;
    let comments = own.iter().flat_map(|own| &own.mark.comments);
    let comments = comments.map(|comment| context! { id => comment.subject.id(), author => &comment.author });
    let no_more = (left == 0).then(|| say!("requests.no-messages-left", most = MOST_MESSAGES));
    let values = context! {
        name => given.name(),
        back => page_of(given),
        card => asking::card(student, given, own, lang)?,
        student => Serde(own.map(|own| StudentView::for_student(&own.feedback(&student.person.name), lang))),
        comments => Value::from_iter(comments),
        closed => objection(given, own).or(no_more).map(|why| why.words(lang)),
        messages, left, error,
        longest => LONGEST_MESSAGE,
        draft => Serde(draft),
    };
    visit.page(&student.app, "requests/review.html", values)
}
