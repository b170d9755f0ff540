//! The marks of an exam: a marks file, or any sheet with the students and a column named after the exam.

use std::path::Path;

use anyhow::Result;

use super::marks_file::{self, Scope};
use crate::person::plain;
use crate::roster;
use crate::ruling::{Decision, NamedRuling, Ruling};
use crate::sheet::{ADD_A_HEADER, Header, Sheet, SheetRow, number_in};
use base::{encoding, files, text};

const SCORE: Header = "score mark points nota pontos grade";

/// One row of a sheet, before anything is made of it.
pub struct TypedLine {
    pub line: u64,
    pub name: Option<String>,
    pub ids: Vec<String>,
    /// `None` where it is empty.
    pub mark: Option<String>,
    /// What a decimal comma may have pushed into the next cell.
    pub overflow: Option<String>,
}

pub fn read(path: &Path, scope: &Scope) -> Result<Vec<NamedRuling>> {
    let sheet = roster::sheet_of(path, &files::read(path)?)?;
    if column_named(&sheet, &scope.name).is_none() && (scope.is_shared || marks_file::has_items(&sheet)) {
        return marks_file::read(path, scope);
    }
    let column = column_of_marks(&sheet, &scope.name)?;
    let entered = sheet.rows().filter(|row| !matches!(row.cell(column), "" | "-"));
    entered.map(|row| ruling_in(&row, column)).collect()
}

fn column_named(sheet: &Sheet, exam: &str) -> Option<usize> {
    sheet.headers().position(|header| plain(header) == plain(exam))
}

fn column_of_marks(sheet: &Sheet, exam: &str) -> Result<usize> {
    let lacking = || format!("no column is headed `score` or `{exam}`; rename the one with the marks");
    column_named(sheet, exam).or(sheet.columns(SCORE).next()).ok_or_else(|| sheet.header_error(lacking()))
}

/// Cells that were copied with no header: a name or an id, perhaps the other too, and the mark.
fn headless_sheet(path: &Path, saved: &[u8]) -> Option<Sheet> {
    let text = encoding::decode(saved);
    let separator = ['\t', ';', ','].into_iter().find(|separator| text.contains(*separator))?;
    let headed = |header: &[&str]| {
        let whole = format!("{}\n{text}", header.join(&separator.to_string()));
        Sheet::of_bytes(path, whole.into_bytes(), roster::NAME, ADD_A_HEADER).ok()
    };
    // Among commas, a third cell may be the decimals of the second.
    headed(&["student", "score"]).or_else(|| headed(&["student", "id", "score"]).filter(|_| separator != ','))
}

/// Those of a sheet that was pasted or uploaded. `label` is what errors call it.
pub fn typed_lines(label: &str, saved: &[u8], exam: &str) -> Result<Vec<TypedLine>> {
    let (sheet, added_lines) = match roster::sheet_of(label.as_ref(), saved) {
        Ok(sheet) => (sheet, 0),
        Err(error) => (headless_sheet(label.as_ref(), saved).ok_or(error)?, 1),
    };
    if column_named(&sheet, exam).is_none() && marks_file::has_items(&sheet) {
        return Err(sheet.header_error(format!("its rows may be of other work; head the marks `{exam}`")));
    }
    let column = column_of_marks(&sheet, exam)?;
    let precedes_note = sheet.columns(marks_file::NOTE).any(|note| note == column + 1);
    let line = |row: SheetRow| {
        Ok(TypedLine {
            line: row.line() - added_lines,
            name: roster::name_in(&row),
            ids: roster::ids_in(&row, roster::IDS)?,
            mark: row.filled(Some(column)).map(String::from),
            overflow: (precedes_note && row.may_split_a_number(column)).then(|| row.cell(column + 1).into()),
        })
    };
    sheet.rows().map(line).collect()
}

fn ruling_in(row: &SheetRow, column: usize) -> Result<NamedRuling> {
    marks_file::require_whole_number(row, column)?;
    let mend = "write it like 7.5 or 7,5, or leave it empty until there is a mark";
    let not_a_number =
        || row.error(format!("`{}` is not a number; {mend}", text::brief(row.cell(column), 40)));
    let decision = Decision::Mark(number_in(row.cell(column)).ok_or_else(not_a_number)?);
    let ruling = Ruling { note: marks_file::note_in(row), ..Ruling::by(&row.place(), decision) };
    let id = roster::ids_in(row, roster::IDS)?.into_iter().next();
    let student = roster::name_in(row).or(id.clone()).ok_or_else(|| row.error("the row names no student"))?;
    Ok(NamedRuling { id, ..ruling.about(&student) })
}
