//! Where a student is with one assignment, in the few words that head it on each page.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{address_of, times};
use crate::marks::{Enrolled, Given, Marks};
use crate::submissions::State;
use crate::submissions::store::{self, Stored};
use base::messages::{Lang, Message};
use engine::report::words::fraction;
use gradebook::Status;
use gradebook::term::Cell;

const SOON: SignedDuration = SignedDuration::from_hours(24);

#[derive(Serialize)]
pub struct Progress {
    pub name: String,
    address: String,
    #[serde(skip)]
    pub deadline: Option<Timestamp>,
    due: Option<String>,
    time_left: Option<String>,
    /// It is due within a day, and nothing is handed in.
    is_urgent: bool,
    is_extended: bool,
    /// It is not yet due, or is missing and can still be handed in.
    pub is_ahead: bool,
    /// Its words, and their class in the style sheet.
    state: (String, &'static str),
    mark: Option<String>,
    is_provisional: bool,
    is_withheld: bool,
    awaits: Vec<String>,
}

/// The team's, the oldest first.
pub fn submissions_of(student: &Enrolled, given: &Given) -> Result<Vec<Stored>> {
    student.app.db().read(|db| store::of_team(db, given.name(), &given.team))
}

pub fn cell_of<'m>(student: &Enrolled, given: &Given, marks: &'m Marks) -> Option<&'m Cell> {
    let column = student.current.edition.term.column_of(given.name());
    marks.student.marks.iter().find(|cell| cell.assignment == column)
}

/// Whether the server would take their work now, attempts aside.
pub fn takes_work(student: &Enrolled, given: &Given) -> bool {
    let theirs = student.current.edition.term.given_to(student.person.section.as_deref());
    let is_ready = given.is_served() && given.live.is_some() && given.exercise.is_some();
    is_ready && !given.window.is_closed(student.now) && theirs.iter().any(|own| own.name == given.name())
}

fn state_of(
    student: &Enrolled,
    given: &Given,
    cell: Option<&Cell>,
    sent: &[Stored],
) -> (Message, &'static str) {
    let is_in_time = given.window.deadline.is_none_or(|deadline| student.now <= deadline);
    let is_late = cell.is_some_and(|cell| cell.days_late > 0);
    let is_being_graded = sent.iter().any(|own| State::of(&student.app, own) != State::Graded);
    match cell.and_then(|cell| cell.status) {
        Some(Status::Excused) => (say!("status.excused"), ""),
        _ if is_being_graded && given.live.is_some() => (say!("state.being-graded"), "unsure"),
        Some(Status::Error) => (say!("status.error"), "unsure"),
        Some(Status::BuildFailed) => (say!("status.build-failed"), "bad"),
        Some(Status::Unusable) => (say!("status.unusable"), "bad"),
        Some(Status::Graded) if !given.assignment.is_graded() => (say!("state.marked"), "good"),
        Some(Status::Graded) if is_late => (say!("state.handed-in-late"), "unsure"),
        Some(Status::Graded) => (say!("state.handed-in"), "good"),
        _ if !given.assignment.is_graded() => (say!("state.not-marked"), ""),
        _ if is_in_time && !given.is_served() => (say!("state.elsewhere"), ""),
        _ if is_in_time => (say!("state.not-yet"), ""),
        _ if takes_work(student, given) => (say!("state.overdue"), "bad"),
        _ => (say!("state.missing"), "bad"),
    }
}

impl Progress {
    pub fn of(student: &Enrolled, given: &Given, marks: &Marks, sent: &[Stored], lang: Lang) -> Self {
        let (cell, own) = (cell_of(student, given, marks), marks.of(given.name()));
        let (deadline, now) = (given.window.deadline, student.now);
        let is_excused = cell.is_some_and(|cell| cell.status == Some(Status::Excused));
        let is_missing = cell.is_none_or(|cell| matches!(cell.status, None | Some(Status::Missing)));
        let is_owed = is_missing && sent.is_empty() && takes_work(student, given);
        // The gradebook has a 0 for these, which the student has not earned.
        let is_yet_to_come = is_missing && (!sent.is_empty() || (is_owed && deadline.is_none()));
        let score = cell.and_then(|cell| cell.score.zip(cell.max_score));
        let score = score.filter(|(score, _)| *score > 0.0 || !is_yet_to_come);
        let is_withheld = own.is_some_and(|own| own.is_withheld);
        let awaits =
            own.filter(|_| is_withheld).map(|own| &own.mark.awaits).or(cell.map(|cell| &cell.awaits));
        let (state, tone) = state_of(student, given, cell, sent);
        let is_undated_and_open = || takes_work(student, given) || score.is_none();
        Self {
            name: student.current.edition.term.column_of(given.name()).into(),
            address: address_of(given.name()),
            deadline,
            due: deadline.map(|deadline| times::moment(deadline, given.rules, lang)),
            time_left: deadline.and_then(|deadline| times::left(deadline, now, lang)),
            is_urgent: is_owed && deadline.is_some_and(|deadline| deadline.duration_since(now) < SOON),
            is_extended: given.window.is_extended,
            is_ahead: !is_excused && deadline.map_or_else(is_undated_and_open, |due| now <= due || is_owed),
            state: (state.words(lang), tone),
            mark: score.map(|(score, most)| fraction(score, most, lang)),
            is_provisional: score.is_some() && cell.is_some_and(|cell| cell.provisional),
            is_withheld,
            awaits: awaits.into_iter().flatten().map(|what| what.label().words(lang)).collect(),
        }
    }
}
