//! Putting marks into a worksheet, around what the teacher typed.

use super::lines::{Line, Range, Worksheet};
use super::written::Written;
use crate::intake::Platform;
use crate::sheet::{Change, number_in, safe_cell};

pub struct Outcome<'a> {
    /// `None` for excused work.
    pub score: Option<f64>,
    pub max_score: f64,
    /// The teacher set it, so it replaces a typed grade too.
    pub is_set_by_hand: bool,
    pub comment: &'a str,
}

pub struct Filling<'a> {
    pub worksheet: &'a Worksheet,
    pub written: &'a mut Written,
    pub changes: Vec<Change>,
}

impl<'a> Filling<'a> {
    /// Returns the grade that the teacher typed, if it stays in place of another.
    pub fn put(&mut self, line: usize, outcome: &Outcome) -> Option<&'a str> {
        let (line, column) = (&self.worksheet.lines[line], self.worksheet.grades?);
        let (present, ours) =
            (self.worksheet.sheet.row(line.record).cell(column), self.grade_of(line, outcome));
        let is_same =
            present == ours || number_in(present).is_some_and(|present| Some(present) == number_in(&ours));
        let is_typed = !matches!(present, "" | "-") && !is_same && !self.written.has_grade(line, present);
        if line.is_excused && !outcome.is_set_by_hand {
            return None;
        }
        if is_typed && !outcome.is_set_by_hand {
            self.comment(line, "");
            return Some(present);
        }
        self.written.add_grade(line, &ours);
        self.changes.push(Change { record: line.record, column, value: ours });
        self.comment(line, outcome.comment);
        None
    }

    /// Moodle skips an empty cell, so no upload can take a grade away.
    pub fn cannot_clear(&self, line: usize) -> bool {
        self.worksheet.platform == Platform::Moodle
            && self.written.has_any_number(&self.worksheet.lines[line])
    }

    fn grade_of(&self, line: &Line, outcome: &Outcome) -> String {
        let Some(score) = outcome.score else {
            return if self.worksheet.platform == Platform::Canvas { "EX" } else { "" }.into();
        };
        let share = if outcome.max_score > 0.0 { score / outcome.max_score } else { 0.0 };
        match &line.range {
            Range::Scale(steps) => steps[(share * (steps.len() - 1) as f64).round() as usize].clone(),
            Range::Points(maximum) => {
                let points = format!("{:.2}", maximum.map_or(score, |maximum| share * maximum));
                if self.worksheet.uses_decimal_comma { points.replace('.', ",") } else { points }
            }
        }
    }

    /// Replaces an earlier comment of ours, and never the teacher's.
    fn comment(&mut self, line: &Line, comment: &str) {
        let Some(column) = self.worksheet.comments else { return };
        let present = self.worksheet.sheet.row(line.record).cell(column);
        // Moodle shows a comment as HTML.
        let value = safe_cell(comment).replace('&', "&amp;").replace('<', "&lt;");
        self.written.add_comment(line, &value);
        if present.is_empty() || self.written.has_comment(line, present) {
            self.changes.push(Change { record: line.record, column, value });
        }
    }
}
