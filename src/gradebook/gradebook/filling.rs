//! A gradebook's marks, put into the platform's worksheet.

use super::book::Gradebook;
use crate::sheet::Change;
use crate::worksheet::{Filling, Outcome, Worksheet, Written};
use base::text;

impl Gradebook<'_> {
    /// A row whose grade the teacher typed differently becomes provisional, and says so.
    pub fn fill(&mut self, worksheet: &Worksheet, written: &mut Written) -> Vec<Change> {
        let mut filling = Filling { worksheet, written, changes: Vec::new() };
        for (line, person) in self.roll.people.in_worksheet.iter().enumerate() {
            let Some(row) = self.roll.row_of.get(person).map(|&row| &mut self.rows[row]) else { continue };
            if row.is_unmarked() || row.is_yet_to_come() {
                continue;
            }
            if row.score.is_none() && filling.cannot_clear(line) {
                row.notes.push(t!("class.clear-in-moodle"));
            }
            if worksheet.lines[line].is_draft && row.handin.is_some() {
                row.notes.push(t!("class.draft"));
            }
            let comment = row.summary_with_review();
            let outcome = Outcome {
                score: row.score,
                max_score: row.max_score,
                is_set_by_hand: row.overridden,
                comment: &comment,
            };
            if let Some(typed) = filling.put(line, &outcome) {
                let (grade, platform) = (text::brief(typed, 40), worksheet.platform.name());
                row.remarks.push(t!("class.typed-grade", grade = grade, platform = platform));
                row.notes.push(t!("class.typed-grade-kept", grade = grade, platform = platform));
                row.provisional = true;
            }
        }
        filling.changes
    }
}
