//! Reading Moodle's grading worksheet.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex::regex;

use super::lines::{Line, Range, Worksheet};
use crate::person::{Person, tidy_name};
use crate::sheet::{Header, Sheet, SheetRow};
use crate::{Platform, clock, roster};
use engine::submission::{SubmissionTime, TimeSource};

const IDENTIFIER: Header = "identifier identificador";
const STATUS: Header = "status estado";
const GRADE: Header = "grade nota";
const MAXIMUM: Header = "maximum-grade nota-maxima";
const SCALE: Header = "scale escala";
const SUBMITTED: Header = "last-modified-submission ultima-modificacao-envio";
/// It is there when someone has an override.
const DUE: Header = "due-date data-de-entrega";
const COMMENTS: Header = "feedback-comments comentarios-de-feedback";

pub fn read(sheet: Sheet, zone: Option<&TimeZone>) -> Result<Worksheet> {
    sheet.require(IDENTIFIER)?;
    let grades = Some(sheet.require(GRADE)?);
    let lines = sheet.rows().map(|row| line_of(&row, zone)).collect::<Result<_>>()?;
    let has_comma = |row: SheetRow| row.get(MAXIMUM).or(row.get(GRADE)).unwrap_or_default().contains(',');
    let uses_decimal_comma = sheet.rows().any(has_comma);
    let comments = sheet.columns(COMMENTS).next();
    Ok(Worksheet { platform: Platform::Moodle, sheet, lines, grades, comments, uses_decimal_comma })
}

fn line_of(row: &SheetRow, zone: Option<&TimeZone>) -> Result<Line> {
    let identifier =
        row.get(IDENTIFIER).filter(|identifier| identifier.ends_with(|c: char| c.is_ascii_digit()));
    let identifier = identifier.ok_or_else(|| row.error("the row has no participant's number; remove it"))?;
    let number = identifier.trim_start_matches(|c: char| !c.is_ascii_digit());
    let person = Person {
        name: tidy_name(row.get(roster::NAME).unwrap_or(identifier)),
        ids: roster::ids_in(row, roster::IDS)?,
        number: Some((Platform::Moodle, number.into())),
        shown_id: Some(number.into()),
        is_expected: true,
        group: roster::group_in(row),
        submitted: roster::time_in(row, SUBMITTED, zone, clock::moment)?
            .map(|at| SubmissionTime { at, source: TimeSource::MoodleWorksheet }),
        extension: extension_in(row, zone)?.max(roster::time_in(row, DUE, zone, clock::deadline)?),
        ..Person::default()
    };
    let range = match row.get(SCALE) {
        Some(steps) => Range::Scale(steps.lines().map(|step| step.trim().into()).collect()),
        None => Range::Points(row.number(MAXIMUM)?),
    };
    let status = row.get(STATUS).unwrap_or_default();
    let is_draft = status.starts_with("Draft") || status.starts_with("Rascunho");
    Ok(Line { person, is_excused: false, is_draft, record: row.index, range })
}

fn extension_in(row: &SheetRow, zone: Option<&TimeZone>) -> Result<Option<Timestamp>> {
    let extension = regex!(
        r"(?im)(?:extension granted until|(?:prorroga|extens)\S+ [^:\n]*?at\S+?):\s*(.+?)\s*(?: -(?: |$)|$)"
    );
    let granted = row.get(STATUS).filter(|_| zone.is_some()).and_then(|status| extension.captures(status));
    granted.map(|found| clock::deadline(&found[1], zone).map_err(|cause| row.error(cause))).transpose()
}
