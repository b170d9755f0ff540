//! The mark of an assignment that has no exercise, such as an exam.

use anyhow::{Result, bail, ensure};

use super::marking::Marking;
use super::reviewing::with_note;
use super::{Mark, Row};
use crate::Status;

impl<'a> Marking<'a, '_> {
    /// It does not say whose it is.
    pub fn typed_row(&self) -> Result<Row<'a>> {
        let (max_score, is_due) = (self.max_score, self.has_passed(self.policy.deadline));
        let mut mark = Mark { max_score, is_due, remarks: self.notes(), ..Mark::default() };
        if let Some(ruling) = self.rulings.iter().find(|ruling| ruling.item().is_some()) {
            bail!("{}: this assignment has no cases or rules; write `mark` as the item", ruling.author);
        }
        match self.whole_mark() {
            // A sheet often has 0 for someone who was absent with leave.
            _ if self.is_excused() => (mark.status, mark.outcome) = (Status::Excused, say!("class.excused")),
            Some((score, ruling)) => {
                let mend = "mend the cell, or the assignment's `points`";
                ensure!(
                    (0.0..=max_score).contains(&score),
                    "{}: the mark must be from 0 to {max_score}; {mend}",
                    ruling.author
                );
                (mark.score, mark.outcome) = (Some(score), with_note(say!("await.entered"), ruling));
            }
            None => (mark.status, mark.outcome) = (Status::NotEntered, say!("await.not-entered")),
        }
        Ok(Row { mark, ..Row::default() })
    }
}
