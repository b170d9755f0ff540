//! The file in which a reviewer scores by-eye items, waives a case or a rule, or sets a mark.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::Awaited;
use crate::person::plain;
use crate::roster;
use crate::ruling::{Decision, NamedRuling, Ruling};
use crate::sheet::{Header, Sheet, SheetRow, is_among, number_cell, number_in, safe_cell};
use base::{files, text};

pub const FILE: &str = "marks.csv";
const ID: Header = "id";
const ASSIGNMENT: Header = "assignment exercise tarefa exercicio";
const ITEM: Header = "item rule regra";
const SCORE: Header = "score mark points nota pontos";
const OUT_OF: Header = "out-of";
pub(super) const NOTE: Header = "note comment observacao comentario";
/// As an item, these mean the whole mark.
const WHOLE_MARK: Header = "mark total final override nota";
/// As a score.
const WAIVED: Header = "waived waive dispensado dispensada";

const DONE: Header = "done ok yes feito feita sim";
const MISSED: Header = "missed absent faltou ausente";
const DUTIES: [(Awaited, Header); 2] =
    [(Awaited::Presentation, "presentation apresentacao"), (Awaited::Declaration, "declaration declaracao")];

/// Whose rows are wanted.
#[derive(Default, Serialize, Deserialize)]
pub struct Scope {
    pub name: String,
    /// Empty outside a term.
    pub all_names: Vec<String>,
    /// The file serves several assignments, so each row must name one.
    pub is_shared: bool,
}

/// A row with neither a score nor a note is still to be reviewed.
pub fn read(path: &Path, scope: &Scope) -> Result<Vec<NamedRuling>> {
    let sheet = Sheet::read(path, roster::NAME)?;
    sheet.require(SCORE)?;
    let mut rulings = Vec::new();
    for row in sheet.rows().filter(|row| row.get(SCORE).or(row.get(NOTE)).is_some()) {
        if is_in(scope, &row)? {
            rulings.push(ruling_in(&row)?);
        }
    }
    Ok(rulings)
}

fn is_in(scope: &Scope, row: &SheetRow) -> Result<bool> {
    match row.get(ASSIGNMENT).filter(|_| !scope.all_names.is_empty()) {
        Some(name) if scope.all_names.iter().any(|known| plain(known) == plain(name)) => {
            Ok(plain(name) == plain(&scope.name))
        }
        Some(name) => {
            let (name, known) = (text::visible(name), scope.all_names.join(", "));
            Err(row.error(format!("the term has no assignment `{name}`; it has {known}")))
        }
        None if scope.is_shared => Err(row.error(
            "the file serves the whole term, so the row needs an `assignment` column that says which",
        )),
        None => Ok(true),
    }
}

/// `ana,mark,7,5` would otherwise give 7, with the note "5".
pub(super) fn require_whole_number(row: &SheetRow, column: usize) -> Result<()> {
    let (whole, rest) = (row.cell(column), row.cell(column + 1));
    let is_next = |header| row.sheet().columns(header).any(|next| next == column + 1);
    let is_out_of_place = row.is_longer_than_header() || number_in(whole) > number_in(rest);
    if row.may_split_a_number(column) && (is_next(NOTE) || (is_next(OUT_OF) && is_out_of_place)) {
        return Err(row.error(format!(
            "is the score {whole}.{rest}? Commas part this file's cells, so write it with a point; if it is {whole}, write {whole}.0"
        )));
    }
    Ok(())
}

fn decision_in(row: &SheetRow) -> Result<Decision> {
    let Some(score) = row.get(SCORE) else { return Ok(Decision::Note) };
    let duty = DUTIES.iter().find(|(_, names)| row.get(ITEM).is_some_and(|item| is_among(names, item)));
    match duty {
        Some((duty, _)) if is_among(DONE, score) => return Ok(Decision::Done(*duty)),
        Some((duty, _)) if is_among(MISSED, score) => return Ok(Decision::Missed(*duty)),
        // A rule may have that name too, and takes a number.
        Some(_) if row.number(SCORE).is_err() && !is_among(WAIVED, score) => {
            return Err(row.error("write `done` or `missed`, or leave it empty"));
        }
        _ => {}
    }
    row.sheet().columns(SCORE).try_for_each(|column| require_whole_number(row, column))?;
    let points = if is_among(WAIVED, score) { None } else { row.number(SCORE)? };
    // In a file with no such column, every score is a whole mark.
    if row.get(ITEM).is_none() && row.sheet().columns(ITEM).next().is_some() {
        return Err(row
            .error("the row has a score but no item; write a rule's name, or `mark` to set the whole mark"));
    }
    let item = row.get(ITEM).filter(|item| !is_among(WHOLE_MARK, item)).map(String::from);
    match (item, points) {
        (Some(item), Some(points)) => Ok(Decision::Score { item, points }),
        (Some(item), None) => Ok(Decision::Waiver { item }),
        (None, Some(points)) => Ok(Decision::Mark(points)),
        (None, None) => Err(row.error("only a case or a rule can be waived; to excuse the whole work, list the student in the policy's `excused`")),
    }
}

pub(super) fn note_in(row: &SheetRow) -> String {
    text::visible(row.get(NOTE).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Whether it is a marks file, and no plain list of marks.
pub(super) fn has_items(sheet: &Sheet) -> bool {
    sheet.columns(ITEM).chain(sheet.columns(ASSIGNMENT)).next().is_some()
}

fn ruling_in(row: &SheetRow) -> Result<NamedRuling> {
    let ruling = Ruling { note: note_in(row), ..Ruling::by(&row.place(), decision_in(row)?) };
    let student =
        row.get(roster::NAME).or(row.get(ID)).ok_or_else(|| row.error("the row names no student"))?;
    Ok(NamedRuling { id: row.get(ID).map(String::from), ..ruling.about(student) })
}

/// An item that somebody is yet to score.
pub struct Blank {
    /// Each member of the team, by a name that is theirs alone.
    pub students: Vec<String>,
    pub item: String,
    /// `None` where it takes no number.
    pub out_of: Option<f64>,
}

/// Adds a row for each blank that has none. It appends, so that it cannot undo what a reviewer saves, unless a name
/// needs a letter that the file's encoding lacks.
pub fn add_rows(path: &Path, blanks: &[Blank]) -> Result<()> {
    if blanks.is_empty() {
        return Ok(());
    }
    if !path.exists() {
        files::write(path, "student,item,score,out_of,note\n")?;
    }
    let sheet = Sheet::read(path, roster::NAME)?;
    let (students, Some(items)) = (sheet.require(roster::NAME)?, sheet.columns(ITEM).next()) else {
        return Ok(());
    };
    let named_in = |row: SheetRow<'_>| {
        let item = plain(row.cell(items));
        row.cell(students).split(" & ").map(|student| (plain(student), item.clone())).collect::<Vec<_>>()
    };
    let present: HashSet<_> = sheet.rows().flat_map(named_in).collect();
    let lacks_row = |blank: &&Blank| {
        !blank.students.iter().any(|student| present.contains(&(plain(student), plain(&blank.item))))
    };
    let record = |blank: &Blank| {
        let mut cells = vec![String::new(); sheet.headers().count()];
        (cells[students], cells[items]) = (safe_cell(&blank.students.join(" & ")), safe_cell(&blank.item));
        sheet.columns(OUT_OF).for_each(|column| cells[column] = number_cell(blank.out_of));
        cells
    };
    let records: Vec<_> = blanks.iter().filter(lacks_row).map(record).collect();
    if records.is_empty() {
        return Ok(());
    }
    let whole = sheet.extended(records)?;
    let Some(bytes) = whole.strip_prefix(sheet.saved()) else { return files::write(path, whole) };
    let appended =
        std::fs::File::options().append(true).open(path).and_then(|mut file| file.write_all(bytes));
    appended.with_context(|| format!("cannot write {}", path.display()))
}
