//! Reading Canvas's gradebook.

use anyhow::{Result, bail};
use itertools::Itertools;
use regex::regex;

use super::lines::{Line, Range, Shown, Worksheet};
use crate::person::plain;
use crate::sheet::{Header, Sheet, SheetRow, number_in};
use crate::{Platform, roster};
use base::text;

/// A title with one of these words is of other work on the same subject, as "Lab 2 quiz" is.
const OTHER_WORK: Header = "quiz exam test midterm report essay survey presentation pre prelab peer review \
    reflection attendance bonus resubmission prova teste exame examen questionario cuestionario relatorio \
    informe apresentacao";

/// Which of the gradebook's assignments is ours.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// The teacher gave its title or its number.
    Column(&'a str),
    /// The one that is named after the exercise.
    Only(&'a str),
    /// The same, if there is one: a term may have work that Canvas has not yet.
    IfThere(&'a str),
}

/// An assignment's column is headed `Title (number)`.
struct GradeColumn<'a> {
    index: usize,
    title: &'a str,
    number: &'a str,
}

pub fn read(sheet: Sheet, wanted: Wanted) -> Result<Worksheet> {
    let possible = points_possible(&sheet);
    let grades = choose(&sheet, &assignments(&sheet, possible), wanted)?;
    let maximum = possible.zip(grades).map(|(row, column)| row.cell(column)).unwrap_or_default();
    let points = points_in(maximum).filter(|points| *points > 0.0);
    if let Some(title) = grades.filter(|_| points.is_none()).and_then(|column| sheet.headers().nth(column)) {
        let mend = "give the assignment its points in Canvas, and export the gradebook again";
        let title = text::visible(title);
        return Err(sheet.header_error(format!("`{title}` has no Points Possible to scale marks to; {mend}")));
    }
    let line = |(record, person)| Line::new(person, record, Range::Points(points));
    Ok(Worksheet {
        platform: Platform::Canvas,
        lines: roster::people_in(&sheet, None)?.into_iter().map(line).collect(),
        grades,
        comments: None,
        uses_decimal_comma: regex!(r",\d\d?$").is_match(maximum),
        saved: None,
        warnings: Vec::new(),
        sheet,
    })
}

/// Its label may be in any language. Of the rows that are no student's, it alone has numbers.
pub(super) fn points_possible(sheet: &Sheet) -> Option<SheetRow<'_>> {
    let has_number =
        |row: &SheetRow| (0..sheet.headers().count()).any(|at| points_in(row.cell(at)).is_some());
    sheet.rows().filter(|row| row.get("id").is_none()).find(has_number)
}

/// Canvas writes at most two decimals, so `1,000`, `1,000.00` and `1.000,00` are each a thousand.
pub(super) fn points_in(cell: &str) -> Option<f64> {
    let Some(found) = regex!(r"^(-?\d+(?:[.,'’\s]\d{3})*)(?:[.,](\d\d?))?$").captures(cell) else {
        return number_in(cell);
    };
    let whole = found[1].replace(|c: char| !c.is_ascii_digit() && c != '-', "");
    format!("{whole}.{}", found.get(2).map_or("0", |decimals| decimals.as_str())).parse().ok()
}

pub fn shown_in(Worksheet { sheet, lines, grades, .. }: &Worksheet) -> Vec<Shown> {
    let shown = |line: &Line| {
        let cell = sheet.row(line.record).filled(*grades).unwrap_or_default();
        let grade = points_in(cell).map_or_else(|| cell.to_uppercase(), |points| points.to_string());
        Shown { grade, decimals: 2, ..Shown::default() }
    };
    lines.iter().map(shown).collect()
}

fn assignments<'a>(sheet: &'a Sheet, possible: Option<SheetRow>) -> Vec<GradeColumn<'a>> {
    let column = |(index, header): (usize, &'a str)| {
        let (title, number) = roster::canvas_assignment(header)?;
        // A total has words there, such as "(read only)".
        let is_total = possible.is_some_and(|row| row.cell(index).contains(char::is_alphabetic));
        (!is_total).then_some(GradeColumn { index, title, number })
    };
    sheet.headers().enumerate().filter_map(column).collect()
}

/// "Lab 2: Lists" is `lab2`, and `lists` too.
fn is_titled(title: &str, name: &str) -> bool {
    let parts = title.split(" - ").flat_map(|part| part.split([':', '(', '–', '—']));
    let starts = title.match_indices(' ').map(|(at, _)| &title[..at]);
    parts.chain(starts).any(|part| plain(part) == plain(name))
}

/// Some of the title's words spell the name, and none of the rest tells of other work.
fn may_be(title: &str, name: &str) -> bool {
    let (slug, name) = (text::slug(title), plain(name));
    let words: Vec<_> = slug.split('-').collect();
    let spans = (0..=words.len()).array_combinations();
    spans.filter(|&[start, end]| plain(&words[start..end].concat()) == name).any(|[start, end]| {
        !words[..start].iter().chain(&words[end..]).any(|word| OTHER_WORK.split(' ').contains(word))
    })
}

fn choose(sheet: &Sheet, columns: &[GradeColumn], wanted: Wanted) -> Result<Option<usize>> {
    let (Wanted::Column(name) | Wanted::Only(name) | Wanted::IfThere(name)) = wanted;
    let only =
        |fits: &dyn Fn(&GradeColumn) -> bool| columns.iter().filter(|column| fits(column)).exactly_one().ok();
    let exact = only(&|column| {
        [column.title, column.number, &format!("{} {}", column.title, column.number)]
            .map(plain)
            .contains(&plain(name))
    });
    let near = || only(&|column| may_be(column.title, name)).filter(|column| is_titled(column.title, name));
    let found = if matches!(wanted, Wanted::Column(_)) { exact } else { exact.or_else(near) };
    if found.is_none() && !matches!(wanted, Wanted::IfThere(_)) {
        bail!(sheet.header_error(format!(
            "cannot tell which column is for `{name}`; set `column` in the policy to one of: {}",
            text::listed(columns.iter().map(|column| format!("{} ({})", column.title, column.number)))
        )));
    }
    Ok(found.map(|column| column.index))
}
