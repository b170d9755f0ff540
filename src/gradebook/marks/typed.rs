//! The mark of an assignment that has no exercise, such as an exam.

use anyhow::{Result, ensure};

use super::reviewing::with_note;
use super::{Mark, Row};
use crate::Status;
use crate::ruling::{Decision, Ruling};

/// It does not say whose it is.
pub fn row<'a>(rulings: &[Ruling], max_score: f64, is_due: bool) -> Result<Row<'a>> {
    let mut mark = Mark { max_score, is_due, ..Mark::default() };
    if let Some(Ruling { author, .. }) = rulings.iter().find(|ruling| ruling.item().is_some()) {
        anyhow::bail!("{author}: this assignment has no cases or rules; write `mark` as the item");
    }
    match rulings.iter().find_map(|ruling| Some((ruling.whole_mark()?, ruling))) {
        // A sheet often has 0 for someone who was absent with leave.
        _ if rulings.iter().any(|ruling| ruling.decision == Decision::Excuse) => {
            (mark.status, mark.outcome) = (Status::Excused, say!("class.excused"));
        }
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
    let notes = rulings.iter().filter(|ruling| ruling.decision == Decision::Note);
    mark.remarks.extend(notes.map(|ruling| say!("class.reviewers-note", note = ruling.note)));
    Ok(Row { mark, ..Row::default() })
}
