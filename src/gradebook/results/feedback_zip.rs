//! Feedback for Moodle or Canvas to take back. Each finds a file's student by the name that it gave in its download.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::pages::PageWriter;
use crate::{Gradebook, GradedHandin, Mark, Platform, Row};
use base::parallel;
use engine::grade::{StudentReport, rounded};

/// `None` where no hand-in came from either, or no mark is final.
pub fn build(gradebook: &Gradebook, pages: &dyn PageWriter, jobs: usize) -> Result<Option<Vec<u8>>> {
    let handins: Vec<_> = gradebook.batch.handins.iter().enumerate().collect();
    // A group's feedback reaches all its members, so a row that is held stands for them. Else the first does.
    let rows = gradebook.rows.iter().rev().chain(gradebook.rows.iter().filter(|row| row.provisional));
    let members: HashMap<_, _> = rows.filter_map(|row| Some((row.handin_index?, row))).collect();
    let entries = parallel::try_map(&handins, jobs, |&(index, handin)| {
        let for_group = || Cow::Owned(for_whole_group(handin, members.get(&index).copied()));
        let sender = handin.sender.platform.zip(handin.sender.return_address.as_ref());
        let Some((platform, address)) = sender else { return Ok(None) };
        let row = gradebook.row_of_sender(index).map_or_else(for_group, Cow::Borrowed);
        if row.provisional {
            return Ok(None);
        }
        let (exercise, feedback) = (&gradebook.batch.about.exercise, row.feedback());
        anyhow::Ok(Some(match platform {
            Platform::Moodle => (format!("{address}/feedback.html"), pages.feedback(exercise, &feedback)?),
            // Canvas shows it under the name of the student's own file, so it must read well in an editor.
            Platform::Canvas => {
                (format!("{address}_feedback.txt"), pages.feedback_as_text(exercise, &feedback)?)
            }
        }))
    })?;
    if entries.iter().all(Option::is_none) {
        return Ok(None);
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries.into_iter().flatten() {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
        zip.write_all(contents.as_bytes())?;
    }
    Ok(Some(zip.finish()?.into_inner()))
}

/// Every member gets it, so it holds nothing that is one member's alone.
fn for_whole_group<'a>(handin: &'a GradedHandin, member: Option<&Row>) -> Row<'a> {
    let (report, status) = (handin.latest.report.as_ref(), handin.latest.status);
    let mark = Mark {
        status,
        provisional: member.is_some_and(|row| row.provisional),
        score: report.map(|report| rounded(report.score, report.max_score)),
        max_score: report.map_or(0.0, |report| report.max_score),
        outcome: Mark::outcome_of(status, report.map(StudentReport::of)),
        remarks: vec![say!("class.for-a-group")],
        comments: member.map(|row| row.comments.clone()).unwrap_or_default(),
        ..Mark::default()
    };
    Row { student: handin.name.clone(), mark, report, ..Row::default() }
}
