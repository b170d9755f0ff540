//! One student's term.

use serde::Serialize;

use super::habits::Habit;
use crate::gradebook::Row;
use crate::scoring::{Part, final_mark};
use crate::version::Status;
use engine::grade::tidy;

#[derive(Default, Serialize)]
pub struct Student {
    pub student: String,
    pub id: String,
    pub person: String,
    /// From 0 to 100. `None` while nothing counts yet, or a mark that counts is lacking.
    #[serde(rename = "final")]
    pub final_mark: Option<f64>,
    pub provisional: bool,
    /// Those that were used.
    pub slip_days: i64,
    /// One for each assignment.
    pub marks: Vec<Cell>,
    pub recurring: Vec<Habit>,
    pub page: String,
    #[serde(skip)]
    pub label: String,
}

#[derive(Clone, Default, Serialize)]
pub struct Cell {
    pub assignment: String,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// `None` where the assignment is not graded yet.
    pub status: Option<Status>,
    pub counts: Counts,
    pub weight: f64,
    /// What it adds to the final mark.
    pub adds: Option<f64>,
    pub provisional: bool,
    pub days_late: i64,
    pub slip_days: i64,
    pub summary: String,
    /// From the term's output folder.
    pub page: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Counts {
    Yes,
    Dropped,
    Excused,
    #[default]
    NotDue,
    NoWeight,
}

impl Cell {
    pub(super) fn fill(&mut self, row: &Row) {
        self.counts = match () {
            () if row.status == Status::Excused => Counts::Excused,
            () if !row.is_due => Counts::NotDue,
            () if self.weight == 0.0 || row.max_score == 0.0 => Counts::NoWeight,
            () => Counts::Yes,
        };
        let is_yet_to_come = row.is_yet_to_come();
        (self.score, self.max_score) = (row.score.filter(|_| !is_yet_to_come), Some(row.max_score));
        (self.status, self.provisional) = (Some(row.status), row.provisional && !is_yet_to_come);
        (self.days_late, self.slip_days) = (row.days_late, row.slip_days);
        (self.summary, self.page) =
            (row.summary_with_review(), Some(format!("{}/{}", self.assignment, row.page)));
    }

    fn part(&self) -> Option<Part> {
        Some(Part { weight: self.weight, share: self.score? / self.max_score? })
    }
}

impl Student {
    pub(super) fn add_up(&mut self, drop_lowest: usize) {
        let mut counted: Vec<_> = self.marks.iter_mut().filter(|cell| cell.counts == Counts::Yes).collect();
        // A dropped mark too, since its review may bring it back in.
        self.provisional = counted.iter().any(|cell| cell.provisional);
        let Some(parts) = counted.iter().map(|cell| cell.part()).collect::<Option<Vec<_>>>() else { return };
        let Some((mark, kept)) = final_mark(&parts, drop_lowest) else { return };
        let weights: f64 = kept.iter().map(|&index| parts[index].weight).sum();
        for (index, (cell, part)) in counted.iter_mut().zip(&parts).enumerate() {
            match kept.contains(&index) {
                true => cell.adds = Some(tidy(100.0 * part.share * part.weight / weights)),
                false => cell.counts = Counts::Dropped,
            }
        }
        self.final_mark = Some(mark);
    }
}
