//! Reading Canvas's gradebook.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::lines::{Line, Range, Worksheet};
use crate::person::plain;
use crate::sheet::{Sheet, SheetRow, number_in};
use crate::{Platform, roster};
use base::text;

/// Which of the gradebook's assignments is ours.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// The teacher gave its title or its number.
    Column(&'a str),
    /// The one that is named after the exercise, else the only one.
    Only(&'a str),
    /// The one that is named after the exercise, if there is one: a term may have work that Canvas has not yet.
    IfThere(&'a str),
}

/// An assignment's column is headed `Title (number)`.
struct GradeColumn<'a> {
    index: usize,
    title: &'a str,
    number: &'a str,
}

pub fn read(sheet: Sheet, wanted: Wanted) -> Result<Worksheet> {
    let possible = sheet.rows().find(|row| row.cell(0).contains("Points Possible"));
    let grades = choose(&sheet, &assignments(&sheet, possible), wanted)?;
    let maximum = possible.zip(grades).map(|(row, column)| row.cell(column)).unwrap_or_default();
    let range = Range::Points(points_in(maximum));
    let line = |(record, person)| {
        let grade = grades.map_or("", |column| sheet.row(record).cell(column));
        let is_excused = ["EX", "N/A"].contains(&&*grade.to_uppercase());
        Line { person, is_excused, is_draft: false, record, range: range.clone() }
    };
    let lines = roster::people_in(&sheet, None)?.into_iter().map(line).collect();
    let uses_decimal_comma = maximum.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(',');
    Ok(Worksheet { platform: Platform::Canvas, sheet, lines, grades, comments: None, uses_decimal_comma })
}

/// Canvas writes a thousand as 1,000.00 or as 1.000,00.
fn points_in(cell: &str) -> Option<f64> {
    let (whole, decimals) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    number_in(&format!("0{}.{decimals}", whole.replace(['.', ',', ' '], ""))).filter(|points| *points > 0.0)
}

fn assignments<'a>(sheet: &'a Sheet, possible: Option<SheetRow>) -> Vec<GradeColumn<'a>> {
    let column = |(index, header): (usize, &'a str)| {
        let (title, number) = header.strip_suffix(')')?.rsplit_once(" (")?;
        let is_read_only = possible.is_some_and(|row| row.cell(index).contains("read only"));
        (number.parse::<u64>().is_ok() && !is_read_only).then_some(GradeColumn { index, title, number })
    };
    sheet.headers().enumerate().filter_map(column).collect()
}

/// "Lab 2: Lists" is `lab2`, and `lists` too. "Pre-lab 2 quiz" is neither.
fn is_titled(title: &str, name: &str) -> bool {
    let parts = title.split(" - ").flat_map(|part| part.split([':', '(', '–', '—']));
    let starts = title.match_indices(' ').map(|(at, _)| &title[..at]);
    parts.chain(starts).any(|part| plain(part) == plain(name))
}

fn choose(sheet: &Sheet, columns: &[GradeColumn], wanted: Wanted) -> Result<Option<usize>> {
    let (Wanted::Column(name) | Wanted::Only(name) | Wanted::IfThere(name)) = wanted;
    let only = |fits: &dyn Fn(&GradeColumn) -> bool| {
        columns.iter().filter(|column| fits(column)).map(|column| column.index).exactly_one().ok()
    };
    let exact = only(&|column| {
        [column.title, column.number, &format!("{} {}", column.title, column.number)]
            .map(plain)
            .contains(&plain(name))
    });
    let near = || only(&|column| is_titled(column.title, name));
    let found = match wanted {
        Wanted::Column(_) => exact,
        Wanted::Only(_) => exact.or_else(near).or_else(|| only(&|_| true)),
        Wanted::IfThere(_) => return Ok(exact.or_else(near)),
    };
    if found.is_none() {
        bail!(
            "{}: line 1: cannot tell which column is for `{name}`; set `column` in the policy to one of: {}",
            sheet.path().display(),
            text::listed(columns.iter().map(|column| format!("{} ({})", column.title, column.number)))
        );
    }
    Ok(found)
}
