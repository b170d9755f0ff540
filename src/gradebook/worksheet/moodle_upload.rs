//! The files for Moodle's "Upload grading worksheet".
//!
//! Moodle takes every comment cell of a row, even an empty one, as HTML, and it exports comments without their markup.
//! So the only way to leave a teacher's comment whole is to send that row in a file with no such column.

use anyhow::Result;
use jiff::tz::{self, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::filling::Change;
use super::lines::{Shown, Worksheet};
use super::moodle::Columns;
use crate::clock;
use crate::sheet::safe_cell;

fn spares_a_comment(worksheet: &Worksheet, changes: &[Change]) -> bool {
    worksheet.comments.is_some() && changes.iter().any(|change| change.comment.is_none())
}

pub fn needs_file_of_comments(worksheet: &Worksheet, changes: &[Change]) -> bool {
    spares_a_comment(worksheet, changes) && changes.iter().any(|change| change.comment.is_some())
}

/// The file with every grade, and the one with our comments if those cannot be in the first.
pub fn files(worksheet: &Worksheet, changes: &[Change]) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    let columns = Columns::of(&worksheet.sheet)?;
    let with_comments =
        || file(worksheet, &columns, changes.iter().filter(|own| own.comment.is_some()), true);
    if !spares_a_comment(worksheet, changes) {
        return Ok((file(worksheet, &columns, changes.iter(), true)?, None));
    }
    let grades = file(worksheet, &columns, changes.iter().filter(|own| !own.is_for_comment), false)?;
    Ok((grades, needs_file_of_comments(worksheet, changes).then(with_comments).transpose()?))
}

fn file<'a>(
    worksheet: &Worksheet,
    columns: &Columns,
    changes: impl Iterator<Item = &'a Change>,
    has_comments: bool,
) -> Result<Vec<u8>> {
    let sheet = &worksheet.sheet;
    let is_kept = |&(column, header): &(usize, &str)| {
        // An unknown column past the grade may be another kind of feedback, which Moodle would take as it does comments.
        let is_unknown = header.is_empty() || (column > columns.grade && columns.unknown.contains(&column));
        !is_unknown && (has_comments || Some(column) != columns.comments)
    };
    let kept: Vec<_> = sheet.headers().enumerate().filter(is_kept).collect();
    let record = |change: &Change| {
        let line = &worksheet.lines[change.line];
        let row = sheet.row(line.record);
        let cell = |&(column, _): &(usize, &str)| match (Some(column), &change.comment) {
            _ if column == columns.grade => change.grade.clone(),
            (at, Some(comment)) if at == columns.comments => {
                safe_cell(comment).replace('&', "&amp;").replace('<', "&lt;")
            }
            (at, _) if at == columns.graded => {
                match seen_until(&line.shown, worksheet.saved).max(change.moved) {
                    Some(moment) => moment.strftime("%Y-%m-%d %H:%M:%S UTC").to_string(),
                    None => row.cell(column).into(),
                }
            }
            _ => row.cell(column).into(),
        };
        kept.iter().map(cell).collect()
    };
    let header = kept.iter().map(|(_, header)| (*header).into()).collect();
    sheet.saved_alike([header].into_iter().chain(changes.map(record)))
}

/// Moodle skips a row that was graded after its "Last modified (grade)", which guards what is typed after the download.
/// But it reads that date only in English, and in the server's zone, though it wrote it in the teacher's language and
/// zone. So the date goes back as the latest moment that it can mean, which is no later than the download.
///
/// Merely opening a student's grading page dates their grade as their hand-in, so that date counts too.
fn seen_until(shown: &Shown, saved: Option<Timestamp>) -> Option<Timestamp> {
    // Moodle allows a minute more, for the seconds that its own dates lack.
    let saved = saved.and_then(|saved| saved.checked_sub(SignedDuration::from_mins(1)).ok());
    let latest = |date: &String| {
        let in_zone = |hours| clock::deadline(date, Some(&TimeZone::fixed(tz::offset(hours)))).ok();
        let Some((earliest, latest)) = in_zone(15).zip(in_zone(-12)) else { return saved };
        Some(saved.filter(|saved| *saved > earliest).map_or(latest, |saved| saved.min(latest)))
    };
    [&shown.graded, &shown.submitted].into_iter().filter(|date| !date.is_empty()).filter_map(latest).max()
}
