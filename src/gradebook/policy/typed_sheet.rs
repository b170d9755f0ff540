//! The marks of an exam: a marks file, or any sheet with the students and a column named after the exam.

use std::path::Path;

use anyhow::Result;

use super::marks_file::{self, Scope};
use crate::person::plain;
use crate::roster;
use crate::ruling::{Decision, NamedRuling, Ruling};
use crate::sheet::{Header, Sheet, SheetRow, number_in};
use base::text;

const SCORE: Header = "score mark points nota pontos grade";

pub fn read(path: &Path, scope: &Scope) -> Result<Vec<NamedRuling>> {
    let sheet =
        Sheet::read(path, roster::NAME).or_else(|error| Sheet::read(path, roster::IDS).map_err(|_| error))?;
    let own_column = sheet.headers().position(|header| plain(header) == plain(&scope.name));
    if own_column.is_none() && (scope.is_shared || marks_file::has_items(&sheet)) {
        return marks_file::read(path, scope);
    }
    let lacking = || {
        sheet.header_error(format!(
            "no column is headed `score` or `{}`; rename the one with the marks",
            scope.name
        ))
    };
    let column = own_column.or(sheet.columns(SCORE).next()).ok_or_else(lacking)?;
    let entered = sheet.rows().filter(|row| !matches!(row.cell(column), "" | "-"));
    entered.map(|row| ruling_in(&row, column)).collect()
}

fn ruling_in(row: &SheetRow, column: usize) -> Result<NamedRuling> {
    let mend = "write it like 7.5 or 7,5, or leave it empty until there is a mark";
    let not_a_number =
        || row.error(format!("`{}` is not a number; {mend}", text::brief(row.cell(column), 40)));
    let decision = Decision::Mark(number_in(row.cell(column)).ok_or_else(not_a_number)?);
    let ruling = Ruling { decision, note: marks_file::note_in(row), author: row.place() };
    let id = roster::ids_in(row, roster::IDS)?.into_iter().next();
    let student = roster::name_in(row).or(id.clone()).ok_or_else(|| row.error("the row names no student"))?;
    Ok(NamedRuling { id, ..ruling.about(&student) })
}
