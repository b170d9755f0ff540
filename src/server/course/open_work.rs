//! What still awaits a person in an assignment that is being frozen. Its marks are then copied as they are.

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::edition::Edition;
use super::preview::Preview;
use super::regrading::Regraded;
use crate::class::Marking;
use crate::folder::Folder;
use base::text;
use gradebook::{Awaited, ReviewState, Row, Status};

/// Freezing would show the student a review that is not finished, or leave them with no reply.
fn is_under_way(row: &Row) -> bool {
    let has_own_comment = row.comments.iter().any(|comment| comment.placement.mistake.is_none());
    let is_being_read = match row.review_state {
        _ if row.status == Status::Excused => false,
        ReviewState::Waiting => has_own_comment,
        ReviewState::Done => row.awaits.contains(&Awaited::Review),
        _ => true,
    };
    is_being_read || row.awaits.contains(&Awaited::Appeal)
}

pub fn check(
    folder: &Folder,
    old: &Edition,
    new: &Edition,
    jobs: usize,
    preview: &mut Preview,
) -> Result<()> {
    let (regraded, now) = (&Regraded::default(), Timestamp::now());
    folder.db.snapshot(|db| {
        Marking { folder, db, edition: old, regraded, now, jobs, is_dry_run: true }.run(&mut |own| {
            let name = &own.folder.name;
            if !new.term.named(name).is_some_and(|assignment| assignment.is_frozen) {
                return Ok(());
            }
            let rows = own.gradebook.rows.iter();
            let names = text::listed(rows.clone().filter(|row| is_under_way(row)).map(|row| &row.label));
            if !names.is_empty() {
                preview.problems.push(say!("publish.under-way", name = name, names = names));
            }
            for (count, awaited) in rows.flat_map(|row| &row.awaits).sorted().dedup_with_count() {
                let remark =
                    say!("publish.stays-provisional", name = name, what = awaited.label(), count = count);
                preview.remarks.push(remark);
            }
            Ok(())
        })?;
        Ok(())
    })
}
