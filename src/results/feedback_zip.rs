//! Feedback for Moodle or Canvas to take back. Each finds a file's student by the name that it gave in its download.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::class::{Gradebook, Graded, Platform, Row};
use crate::grade::rounded;
use crate::parallel;
use crate::report::html::Pages;

/// `None` where no hand-in came from either.
pub fn build(gradebook: &Gradebook, pages: &Pages, jobs: usize) -> Result<Option<Vec<u8>>> {
    let handins: Vec<_> = gradebook.batch.handins.iter().enumerate().collect();
    let entries =
        parallel::try_map(&handins, jobs, |&(index, handin)| entry(gradebook, index, handin, pages))?;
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

fn entry(
    gradebook: &Gradebook,
    index: usize,
    handin: &Graded,
    pages: &Pages,
) -> Result<Option<(String, String)>> {
    let Some((platform, address)) = handin.sender.platform.zip(handin.sender.return_address.as_ref()) else {
        return Ok(None);
    };
    let row = &gradebook
        .row_of_sender(index)
        .map_or_else(|| Cow::Owned(for_whole_group(gradebook, index)), Cow::Borrowed);
    Ok(Some(match platform {
        Platform::Moodle => {
            (format!("{address}/feedback.html"), pages.feedback(&gradebook.batch.exercise, row)?)
        }
        // Canvas shows it under the name of the student's own file, so it must read well in an editor.
        Platform::Canvas => {
            (format!("{address}_feedback.txt"), pages.feedback_as_text(&gradebook.batch.exercise, row)?)
        }
    }))
}

/// Every member gets it, so it holds nothing that is one member's alone.
fn for_whole_group<'a>(gradebook: &Gradebook<'a>, index: usize) -> Row<'a> {
    let handin = &gradebook.batch.handins[index];
    let member = gradebook.rows.iter().find(|row| row.handin_index == Some(index));
    let report = handin.latest.report.as_ref();
    Row {
        student: handin.name.clone(),
        status: handin.latest.status,
        score: report.map(|report| rounded(report.score, report.max_score)),
        max_score: report.map_or(0.0, |report| report.max_score),
        remarks: vec![t!("class.for-a-group")],
        comments: member.map(|row| row.comments.clone()).unwrap_or_default(),
        report,
        ..Row::default()
    }
}
