//! Checking an extension, a mark or an excuse before it enters the journal, where it must never fail the gradebook.

use std::time::Duration;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::showing;
use crate::app::{App, Current};
use crate::http::Refusal;
use crate::limits::LONGEST_REASON;
use crate::marks::{Enrolled, Given};
use base::messages::Message;
use base::{digest, text};
use gradebook::results::LiveAssignment;
use gradebook::review::{Changes, Reviews, Topic, Value};
use gradebook::{Decision, Matter, Person, Ruling, deadline_in, number_in};

/// Further than this, a date is more likely a slip than an extension.
const LONGEST_EXTENSION: SignedDuration = SignedDuration::from_hours(366 * 24);
const WAIT_FOR_THE_GRADEBOOK: Duration = Duration::from_secs(3);

/// One student in one assignment, under the journal as it stands.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub current: &'a Current,
    pub live: &'a LiveAssignment,
    pub person: &'a Person,
    pub reviews: &'a Reviews,
}

/// The assignment, if its marks can change.
pub fn open_to_rulings<'c>(current: &'c Current, name: &str) -> Result<&'c LiveAssignment, Refusal> {
    if current.edition.term.named(name).ok_or_else(Refusal::not_found)?.is_frozen {
        return Err(Refusal::conflict(say!("staff.is-frozen", name = name)));
    }
    current.live.assignment(name).ok_or_else(|| Refusal::conflict(say!("staff.not-marked-yet", name = name)))
}

/// So that the next page shows the change, unless the class is very large.
pub fn let_books_follow(app: &App) {
    app.books.catch_up_within(WAIT_FOR_THE_GRADEBOOK);
}

/// The reasons of all that stands for a student, and of what was taken back, each after its author's name.
pub fn reasons_for(student: &Enrolled, given: &Given) -> anyhow::Result<Vec<String>> {
    let (Some(live), key) = (given.live, &student.person.key) else { return Ok(Vec::new()) };
    student.app.journals.read(&live.folder, |reviews| {
        let mut reasons = Vec::new();
        for matter in [Matter::Deadline, Matter::Mark] {
            let stands = live.said(key, matter, reviews).journal_stands();
            let saved = matter.topics().iter().filter_map(|topic| Some(reviews.ruling(key, *topic)?.0));
            let told = saved.filter(|own| !own.note.is_empty() && (stands || own.decision == Decision::Note));
            reasons.extend(told.map(|own| format!("{}: {}", own.author, own.note)));
        }
        Ok(reasons)
    })
}

/// As one line.
pub fn reason_in(typed: &str) -> Result<String, Message> {
    let reason = typed.split_whitespace().join(" ");
    match reason.chars().count() {
        0 => Err(say!("staff.no-reason")),
        length if length > LONGEST_REASON => Err(say!("staff.too-long", limit = LONGEST_REASON)),
        _ => Ok(text::visible(reason)),
    }
}

pub fn score_in(typed: &str) -> Result<f64, Message> {
    // Adding 0 makes -0 a plain zero.
    number_in(typed.trim())
        .map(|score| score + 0.0)
        .ok_or_else(|| say!("staff.no-number", cell = text::brief(typed, 40)))
}

impl Case<'_> {
    /// A form carries it, so that one which has not seen the latest word on the matter replaces nothing.
    pub fn version(&self, matter: Matter) -> String {
        let key = &self.person.key;
        let entries = matter.topics().iter().flat_map(|topic| self.reviews.in_force(&topic.of(key)));
        let in_files = self.live.said(key, matter, self.reviews).in_files;
        digest::of_value(&(entries.map(|entry| &entry.action).collect_vec(), in_files))[..12].into()
    }

    /// `None` is an excuse.
    pub fn require_score(&self, score: Option<f64>) -> Result<(), Message> {
        let (term, most) = (&self.current.edition.term, self.live.max_score());
        if score.is_some_and(|score| !(0.0..=most).contains(&score)) {
            return Err(say!("staff.out-of-range", most = most));
        }
        let Some(listed) = self.current.summary.student(&self.person.key) else { return Ok(()) };
        let trial = listed.term.try_score(term, term.column_of(&self.live.folder.name), score);
        trial.map_err(|_| say!("staff.breaks-formula"))
    }

    /// The latest date that stands for any of these students.
    pub fn extension_of<'k>(&self, keys: impl IntoIterator<Item = &'k String>) -> Option<Timestamp> {
        let until = |key: &String| {
            let said = self.live.said(key, Matter::Deadline, self.reviews);
            said.standing().iter().filter_map(Ruling::extension).max()
        };
        keys.into_iter().filter_map(until).max()
    }

    /// Refuses one that would change nothing. `typed` is in the course's time zone.
    pub fn extension_in(&self, typed: &str, team: &[String]) -> Result<Timestamp, Message> {
        let rules = self.live.rules_for(self.person);
        let deadline =
            rules.deadline.filter(|_| !self.live.policy.is_typed).ok_or_else(|| say!("staff.no-deadline"))?;
        let until = deadline_in(typed, Some(&rules.zone())).map_err(|_| say!("staff.no-date"))?;
        let of_teammates = self.extension_of(team.iter().filter(|key| **key != self.person.key));
        match of_teammates.filter(|theirs| until <= *theirs) {
            _ if until <= deadline => Err(say!("staff.not-later", time = showing::time(rules, deadline))),
            _ if until.duration_since(deadline) > LONGEST_EXTENSION => Err(say!("staff.too-far")),
            Some(theirs) => Err(say!("staff.teammate-has-more", time = showing::time(rules, theirs))),
            None => Ok(until),
        }
    }

    /// What replaces the journal's word on the matter. A [`Decision::Note`] takes that back, and keeps the reason.
    pub fn changes(&self, matter: Matter, decision: Decision, reason: &str) -> Changes {
        let key = &self.person.key;
        let topic = if decision == Decision::Excuse { Topic::Excuse } else { matter.topics()[0] };
        let overrules =
            self.live.said(key, matter, self.reviews).in_files.into_iter().map(|row| row.decision);
        let ruling =
            Ruling { note: reason.into(), overrules: overrules.collect(), ..Ruling::by("", decision) };
        let others = matter
            .topics()
            .iter()
            .filter(|other| **other != topic && self.reviews.ruling(key, **other).is_some());
        let removals = others.map(|other| (other.of(key), None));
        removals.chain([(topic.of(key), Some(Value::Ruling(ruling.into())))]).collect()
    }
}
