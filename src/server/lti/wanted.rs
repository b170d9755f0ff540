//! What a platform's gradebook should hold for one student. It is never more than their own page shows them.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::FINAL;
use crate::marks::{Enrolled, Given, Marks, Reader};
use crate::submissions::store;
use gradebook::term::{Cell, Counts};
use gradebook::{ReviewState, Status};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wanted {
    Mark(Score),
    Blank(Why),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub given: f64,
    pub most: f64,
    /// When the work that counts was received.
    pub submitted: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    NoMark,
    Provisional,
    Withheld,
    Excused,
    /// Of the final mark: some assignment is yet to be due.
    TermGoesOn,
}

/// One student's marks, as of now.
pub struct Standing<'s> {
    student: &'s Enrolled,
    given: Vec<Given<'s>>,
    marks: Marks,
}

impl Wanted {
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Mark(score) => Some(score),
            Self::Blank(_) => None,
        }
    }

    /// Whether a gradebook that holds `sent` needs nothing more. A frozen mark no longer knows its time.
    pub fn is_met_by(self, sent: Option<Score>) -> bool {
        match (self.score(), sent) {
            (Some(new), Some(old)) => Score { submitted: new.submitted.or(old.submitted), ..new } == old,
            (new, old) => new == old,
        }
    }
}

impl<'s> Standing<'s> {
    pub fn of(student: &'s Enrolled) -> Result<Self> {
        let marks = student.marks(Reader::Student, student.current.edition.lang)?;
        Ok(Self { student, given: student.all_given()?, marks })
    }

    /// `None` while their work is being graded: the platform keeps what it has, and does not flicker.
    pub fn wanted(&self, column: &str) -> Result<Option<Wanted>> {
        let counted = self.given.iter().filter(|given| column == FINAL || self.column_of(given) == column);
        for given in counted.filter(|given| given.live.is_some()) {
            let course = self.student.current.edition.digest_of(given.name()).unwrap_or_default();
            let sent =
                self.student.app.db().read(|db| store::sent_by(db, given.name(), &given.team, course))?;
            if sent.iter().any(|sent| sent.is_waiting) {
                return Ok(None);
            }
        }
        Ok(Some(if column == FINAL { self.final_mark() } else { self.of_column(column) }))
    }

    fn column_of<'c>(&'c self, given: &'c Given) -> &'c str {
        self.student.current.edition.term.column_of(given.name())
    }

    fn cell(&self, column: &str) -> Option<&Cell> {
        self.marks.student.marks.iter().find(|cell| cell.assignment == column)
    }

    fn of_column(&self, column: &str) -> Wanted {
        let given = self.given.iter().find(|given| self.column_of(given) == column);
        let Some((given, cell)) = given.zip(self.cell(column)) else { return Wanted::Blank(Why::NoMark) };
        let own = self.marks.of(given.name());
        let score = cell.score.zip(cell.max_score).filter(|(_, most)| *most > 0.0);
        match score {
            _ if cell.counts == Counts::Excused => Wanted::Blank(Why::Excused),
            _ if self.may_yet_hand_in(given, cell) => Wanted::Blank(Why::NoMark),
            _ if given.hides_results => Wanted::Blank(Why::Withheld),
            _ if cell.provisional || self.is_in_review(given) => Wanted::Blank(Why::Provisional),
            None => Wanted::Blank(Why::NoMark),
            Some((given, most)) => {
                let submitted = own.and_then(|own| own.record.as_ref()?.time).map(|time| time.at);
                Wanted::Mark(Score { given, most, submitted })
            }
        }
    }

    fn is_in_review(&self, given: &Given) -> bool {
        let own = self.marks.of(given.name());
        own.is_some_and(|own| own.review_state == ReviewState::Begun && !own.mark.overridden)
    }

    /// The gradebook counts missing work as 0 at once where there is no deadline. That is no mark to send.
    fn may_yet_hand_in(&self, given: &Given, cell: &Cell) -> bool {
        let is_set_by_hand = self.marks.of(given.name()).is_some_and(|own| own.mark.overridden);
        let last_day = given.window.deadline.or(given.window.closes);
        let is_over = last_day.map_or(given.assignment.is_frozen, |last| last < self.student.now);
        cell.status == Some(Status::Missing) && !is_set_by_hand && !is_over
    }

    /// Not the mark so far, which the platform would show as the term's.
    fn final_mark(&self) -> Wanted {
        let Enrolled { current, person, now, .. } = self.student;
        let theirs = current.edition.term.given_to(person.section.as_deref());
        let is_to_open = theirs
            .iter()
            .any(|own| !own.rules.of_section(person.section.as_deref()).serving.has_opened(*now));
        let counting = self.given.iter().filter_map(|given| Some((given, self.cell(self.column_of(given))?)));
        let counting: Vec<_> =
            counting.filter(|(_, cell)| !matches!(cell.counts, Counts::NoWeight | Counts::Excused)).collect();
        let is_ahead = |(given, cell): &(&Given, &Cell)| {
            cell.counts == Counts::NotDue || self.may_yet_hand_in(given, cell)
        };
        let is_in_review = counting.iter().any(|(given, _)| self.is_in_review(given));
        match self.marks.student.final_mark {
            _ if is_to_open || counting.iter().any(is_ahead) => Wanted::Blank(Why::TermGoesOn),
            _ if self.marks.student.provisional || is_in_review => Wanted::Blank(Why::Provisional),
            None => Wanted::Blank(Why::NoMark),
            Some(given) => Wanted::Mark(Score { given, most: 100.0, submitted: None }),
        }
    }
}
