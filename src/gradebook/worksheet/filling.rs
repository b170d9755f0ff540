//! Putting marks into a worksheet, around what the teacher typed.

use super::lines::{Line, Range, Worksheet};
use super::written::Written;
use crate::sheet::{CellEdit, number_in, safe_cell};
use crate::{Gradebook, Mark, Platform};
use base::messages::Lang;
use base::text;

struct Filling<'a> {
    worksheet: &'a Worksheet,
    written: &'a mut Written,
    changes: Vec<CellEdit>,
}

impl Gradebook<'_> {
    /// Only final marks go in. A row whose grade the teacher typed differently becomes provisional, and says so.
    pub(crate) fn fill(&mut self, worksheet: &Worksheet, written: &mut Written, lang: Lang) -> Vec<CellEdit> {
        let mut filling = Filling { worksheet, written, changes: Vec::new() };
        for (line, person) in self.roll.people.in_worksheet.iter().enumerate() {
            let Some(row) = self.roll.row_of.get(person).map(|&row| &mut self.rows[row]) else { continue };
            if row.is_unmarked() || row.provisional {
                continue;
            }
            if row.score.is_none() && filling.cannot_clear(line) {
                row.notes.push(say!("class.clear-in-moodle"));
            }
            if worksheet.lines[line].is_draft && row.handin.is_some() {
                row.notes.push(say!("class.draft"));
            }
            if let Some(typed) = filling.put(line, &row.mark, lang) {
                let (grade, platform) = (text::brief(typed, 40), worksheet.platform.name());
                row.mark.remarks.push(say!("class.typed-grade", grade = grade, platform = platform));
                row.notes.push(say!("class.typed-grade-kept", grade = grade, platform = platform));
                row.mark.provisional = true;
            }
        }
        filling.changes
    }
}

impl<'a> Filling<'a> {
    /// Returns the grade that the teacher typed, if it stays in place of another. A mark that they set replaces it too.
    fn put(&mut self, line: usize, mark: &Mark, lang: Lang) -> Option<&'a str> {
        let (line, column) = (&self.worksheet.lines[line], self.worksheet.grades?);
        let (present, ours) = (self.worksheet.sheet.row(line.record).cell(column), self.grade_of(line, mark));
        let is_same =
            present == ours || number_in(present).is_some_and(|present| Some(present) == number_in(&ours));
        let is_typed = !matches!(present, "" | "-") && !is_same && !self.written.has_grade(line, present);
        if line.is_excused && !mark.overridden {
            return None;
        }
        if is_typed && !mark.overridden {
            self.comment(line, "");
            return Some(present);
        }
        self.written.add_grade(line, &ours);
        self.changes.push(CellEdit { record: line.record, column, value: ours });
        self.comment(line, &mark.summary_with_review(lang));
        None
    }

    /// Moodle skips an empty cell, so no upload can take a grade away.
    fn cannot_clear(&self, line: usize) -> bool {
        self.worksheet.platform == Platform::Moodle
            && self.written.has_any_number(&self.worksheet.lines[line])
    }

    fn grade_of(&self, line: &Line, mark: &Mark) -> String {
        let Some(score) = mark.score else {
            return if self.worksheet.platform == Platform::Canvas { "EX" } else { "" }.into();
        };
        let share = if mark.max_score > 0.0 { score / mark.max_score } else { 0.0 };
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
            self.changes.push(CellEdit { record: line.record, column, value });
        }
    }
}
