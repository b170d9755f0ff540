//! Reading Moodle's grading worksheet.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex::regex;

use super::lines::{Line, Lock, Range, Shown, Work, Worksheet};
use super::{comment_digest, packs, stored_grade};
use crate::person::{Person, tidy_id, tidy_name};
use crate::sheet::{Header, Sheet, SheetRow, is_among, number_in};
use crate::{Platform, clock, roster};
use base::text;
use engine::submission::{SubmissionTime, TimeSource};

pub(super) struct Columns {
    identifier: usize,
    name: Option<usize>,
    ids: Vec<usize>,
    status: Option<usize>,
    due: Option<usize>,
    group: Option<usize>,
    pub grade: usize,
    maximum: Option<usize>,
    scale: Option<usize>,
    changeable: Option<usize>,
    submitted: Option<usize>,
    pub graded: Option<usize>,
    pub comments: Option<usize>,
    /// Those that no language pack explains.
    pub unknown: Vec<usize>,
}

impl Columns {
    pub fn of(sheet: &Sheet) -> Result<Self> {
        let mut unknown: Vec<_> =
            sheet.headers().enumerate().filter(|(_, header)| !header.is_empty()).map(|(at, _)| at).collect();
        let mut take = |header: Header| {
            let column = sheet.columns(header).find(|column| unknown.contains(column))?;
            unknown.retain(|&other| other != column);
            Some(column)
        };
        let [identifier, name, status, due, group] =
            [packs::IDENTIFIER, packs::NAME, packs::STATUS, packs::DUE, packs::GROUP].map(&mut take);
        let [grade, maximum, scale, changeable] =
            [packs::GRADE, packs::MAXIMUM, packs::SCALE, packs::CHANGEABLE].map(&mut take);
        let [submitted, graded, comments] = [packs::SUBMITTED, packs::GRADED, packs::COMMENTS].map(&mut take);
        let ids = std::iter::from_fn(|| take(roster::IDS).or_else(|| take(packs::USER_FIELDS))).collect();
        unknown.retain(|&column| !sheet.columns(packs::UNUSED).any(|unused| unused == column));
        let require = |column: Option<usize>, role: &str| column.ok_or_else(|| lacks(sheet, role, &unknown));
        let (identifier, grade) = (require(identifier, "Identifier")?, require(grade, "Grade")?);
        Ok(Self {
            identifier,
            name,
            ids,
            status,
            due,
            group,
            grade,
            maximum,
            scale,
            changeable,
            submitted,
            graded,
            comments,
            unknown,
        })
    }

    /// Moodle's order of columns tells which of them an unknown one may be. One that could move a mark is refused.
    fn require_all_that_count(&self, sheet: &Sheet) -> Result<()> {
        let (before, after): (Vec<_>, Vec<_>) = self.unknown.iter().partition(|&&column| column < self.grade);
        if self.maximum.or(self.scale).is_none() {
            return Err(lacks(sheet, "Maximum grade", &after));
        }
        let past_status: Vec<_> = before.iter().copied().filter(|&at| Some(at) > self.status).collect();
        let lacks_either = self.due.is_none() || self.group.is_none();
        let up_to = |next: Option<usize>| {
            after.iter().copied().filter(|&at| next.is_none_or(|next| at < next)).collect::<Vec<_>>()
        };
        let roles = [
            ("Status", self.status.is_none(), &before),
            (if self.due.is_none() { "Due date" } else { "Group" }, lacks_either, &past_status),
            ("Last modified (submission)", self.submitted.is_none(), &after),
            ("Last modified (grade)", self.graded.is_none(), &up_to(self.comments)),
            ("Grade can be changed", self.changeable.is_none(), &up_to(self.submitted.or(self.comments))),
        ];
        let in_doubt = roles.into_iter().find(|(_, is_lacking, others)| *is_lacking && !others.is_empty());
        in_doubt.map_or(Ok(()), |(role, _, others)| Err(lacks(sheet, role, others)))
    }
}

fn titles(sheet: &Sheet, columns: &[usize]) -> String {
    let titled = sheet.headers().enumerate().filter(|(column, _)| columns.contains(column));
    titled.map(|(_, title)| format!("`{}`", text::brief(title, 60))).collect::<Vec<_>>().join(", ")
}

fn lacks(sheet: &Sheet, role: &str, unknown: &[usize]) -> anyhow::Error {
    sheet.header_error(match unknown {
        [] => format!("no column is headed `{role}`; download the worksheet again, and keep all its columns"),
        _ => format!(
            "cannot tell whether Moodle's `{role}` is among the unknown columns {}; remove those that you added, or download the worksheet with Moodle set to {}",
            titles(sheet, unknown),
            packs::LANGUAGES
        ),
    })
}

pub fn read(sheet: Sheet, zone: Option<&TimeZone>) -> Result<Worksheet> {
    let columns = Columns::of(&sheet)?;
    columns.require_all_that_count(&sheet)?;
    let lines = sheet.rows().map(|row| line_of(&row, &columns, zone)).collect::<Result<_>>()?;
    // A spreadsheet may have brought the comma in. Where the language has none, Moodle reads 6,67 as 6.
    let has_comma = |row: SheetRow| row.filled(columns.maximum).is_some_and(|cell| cell.contains(','));
    let uses_decimal_comma =
        sheet.rows().any(has_comma) && sheet.columns(packs::WITH_DECIMAL_POINT).next().is_none();
    let unread = format!(
        "{} has columns that gabarito does not know, and so does not read: {}",
        sheet.path().display(),
        titles(&sheet, &columns.unknown)
    );
    Ok(Worksheet {
        platform: Platform::Moodle,
        lines,
        grades: Some(columns.grade),
        comments: columns.comments,
        uses_decimal_comma,
        saved: None,
        warnings: Vec::from_iter((!columns.unknown.is_empty()).then_some(unread)),
        sheet,
    })
}

fn line_of(row: &SheetRow, columns: &Columns, zone: Option<&TimeZone>) -> Result<Line> {
    let identifier = row.cell(columns.identifier);
    let number = regex!(r"\d+$").find(tidy_id(identifier)).map(|number| number.as_str());
    let number = number.ok_or_else(|| row.error("the row has no participant's number; remove it"))?;
    let time = |cell, read| roster::time_in(row, cell, zone, read);
    let granted = time(row.filled(columns.status).and_then(extension_in), deadline_after_words)?;
    let person = Person {
        name: tidy_name(row.filled(columns.name).unwrap_or(identifier)),
        ids: roster::tidy_ids(row, columns.ids.iter().filter_map(|&column| row.filled(Some(column))))?,
        number: Some((Platform::Moodle, number.into())),
        shown_id: Some(number.into()),
        is_expected: true,
        group: roster::real_group(row.filled(columns.group)),
        submitted: time(row.filled(columns.submitted), clock::moment)?
            .map(|at| SubmissionTime { at, source: TimeSource::MoodleWorksheet }),
        extension: granted.max(time(row.filled(columns.due), clock::deadline)?),
        ..Person::default()
    };
    Ok(Line::new(person, row.index, range_in(row, columns)?))
}

fn range_in(row: &SheetRow, columns: &Columns) -> Result<Range> {
    let Some(scale) = row.filled(columns.scale) else {
        let maximum = row.filled(columns.maximum).and_then(number_in).filter(|maximum| *maximum > 0.0);
        let lacking = || row.error("the maximum grade is not a number; download the worksheet again");
        return Ok(Range::Points(Some(maximum.ok_or_else(lacking)?)));
    };
    // Some releases write three spaces in place of a line end.
    let steps: Vec<_> = regex!(r"\s*\n\s*|\s{3,}").split(scale).map(String::from).collect();
    if steps.len() < 2 {
        let scale = text::brief(scale, 60);
        return Err(row.error(format!("the scale `{scale}` has one step, so no mark can be told in it")));
    }
    Ok(Range::Scale(steps))
}

/// A status has several parts. In any language, the only one with a date is the extension.
fn extension_in(status: &str) -> Option<&str> {
    let has_date = |part: &&str| regex!(r"\b(?:19|20)\d\d\b.*\d[:h.]\d\d").is_match(part);
    status.trim_end_matches([' ', '-']).split(" - ").find(has_date)
}

/// As in `Extension granted until: Friday, 3 April 2026, 11:59 PM`.
fn deadline_after_words(written: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    let words = written.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let mut starts = words.rmatch_indices(char::is_whitespace).map(|(at, _)| &written[at..]);
    starts
        .find_map(|date| clock::deadline(date, zone).ok())
        .map_or_else(|| clock::deadline(written, zone), Ok)
}

pub fn shown_in(Worksheet { sheet, lines, .. }: &Worksheet) -> Result<Vec<Shown>> {
    let columns = Columns::of(sheet)?;
    let rows = || lines.iter().map(|line| sheet.row(line.record));
    // Every number is rounded to the course's places, but a spreadsheet drops the zeros at the end.
    let numbers = rows().flat_map(|row| [columns.maximum, Some(columns.grade)].map(|at| row.filled(at)));
    let decimals_of =
        |cell: &str| number_in(cell).and(cell.rsplit_once(['.', ','])).map(|(_, end)| end.len());
    let decimals = numbers.flatten().filter_map(decimals_of).max().unwrap_or(0).min(5) as i32;
    let is_locked =
        |row: SheetRow| row.filled(columns.changeable).is_some_and(|cell| !is_among(packs::YES, cell));
    let lock = if lines.len() > 1 && rows().all(is_locked) { Lock::WholeClass } else { Lock::Own };
    let shown = |row: SheetRow| {
        let cell = |column| row.filled(column).unwrap_or_default();
        Shown {
            grade: stored_grade(cell(Some(columns.grade))),
            decimals,
            comment: row.filled(columns.comments).map(comment_digest),
            graded: cell(columns.graded).into(),
            submitted: cell(columns.submitted).into(),
            work: work_in(&row, &columns),
            lock: if is_locked(row) { lock } else { Lock::Open },
        }
    };
    Ok(rows().map(shown).collect())
}

/// Any status but "No submission" may stand for work: a site may have reworded it, or an attempt be reopened.
fn work_in(row: &SheetRow, columns: &Columns) -> Work {
    let status = row.filled(columns.status).and_then(|status| status.split(" - ").next());
    match status {
        Some(status) if is_among(packs::NOTHING_SENT, status) => Work::Nothing,
        Some(status) if is_among(packs::DRAFT, status) => Work::Draft,
        None if row.filled(columns.submitted).is_none() => Work::Unknown,
        _ => Work::Sent,
    }
}
