//! One student's term.

use serde::Serialize;

use super::habits::Habit;
use crate::scoring::{Part, final_mark};
use crate::{Mark, Status};
use base::messages::Lang;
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
    pub(super) fn fill(&mut self, mark: &Mark, page: &str, lang: Lang) {
        self.counts = match () {
            () if mark.status == Status::Excused => Counts::Excused,
            () if !mark.is_due => Counts::NotDue,
            () if self.weight == 0.0 || mark.max_score == 0.0 => Counts::NoWeight,
            () => Counts::Yes,
        };
        let is_yet_to_come = mark.is_yet_to_come();
        (self.score, self.max_score) = (mark.score.filter(|_| !is_yet_to_come), Some(mark.max_score));
        (self.status, self.provisional) = (Some(mark.status), mark.provisional && !is_yet_to_come);
        (self.days_late, self.slip_days) = (mark.days_late, mark.slip_days);
        (self.summary, self.page) =
            (mark.summary_with_review(lang), Some(format!("{}/{page}", self.assignment)));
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
