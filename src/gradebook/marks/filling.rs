//! A gradebook's marks, put into the platform's worksheet.

use super::book::Gradebook;
use crate::sheet::CellEdit;
use crate::worksheet::{Filling, Worksheet, Written};
use base::messages::Lang;
use base::text;

impl Gradebook<'_> {
    /// A row whose grade the teacher typed differently becomes provisional, and says so.
    pub(crate) fn fill(&mut self, worksheet: &Worksheet, written: &mut Written, lang: Lang) -> Vec<CellEdit> {
        let mut filling = Filling { worksheet, written, changes: Vec::new() };
        for (line, person) in self.roll.people.in_worksheet.iter().enumerate() {
            let Some(row) = self.roll.row_of.get(person).map(|&row| &mut self.rows[row]) else { continue };
            if row.is_unmarked() || row.is_yet_to_come() {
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
