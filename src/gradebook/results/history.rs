//! The record of every mark that moved.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Staging;
use super::folder::HISTORY;
use crate::sheet::{Sheet, SheetRow, number_cell, number_in, safe_cell, to_csv};
use base::files;

const HEADER: &str = "time,student,id,exercise,from,to,why\n";
/// In place of an assignment's name.
pub const FINAL: &str = "final";

#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub student: String,
    pub id: String,
    /// The assignment, or [`FINAL`].
    pub exercise: String,
    /// `None` where there was, or is, no mark.
    pub from: Option<f64>,
    pub to: Option<f64>,
    /// In English, like the rest of what the command prints.
    pub why: String,
    /// The same, in the language of the folder.
    #[serde(skip)]
    pub reason: String,
}

/// The marks that one run moved.
pub struct Regrade {
    /// As the teacher reads it.
    pub time: String,
    pub moves: Vec<Move>,
}

impl Move {
    fn cells(&self) -> Vec<String> {
        let [student, id, exercise, why] =
            [&self.student, &self.id, &self.exercise, &self.reason].map(|cell| safe_cell(cell));
        vec![student, id, exercise, number_cell(self.from), number_cell(self.to), why]
    }

    fn in_row(row: &SheetRow) -> Self {
        let [student, id, exercise, why] =
            ["student", "id", "exercise", "why"].map(|header| unguarded(row.get(header).unwrap_or_default()));
        let [from, to] = ["from", "to"].map(|header| row.get(header).and_then(number_in));
        Self { student, id, exercise, from, to, reason: why.clone(), why }
    }
}

/// Without what [`safe_cell`] added.
fn unguarded(cell: &str) -> String {
    let bare = |part| str::strip_prefix(part, '\'').filter(|rest| safe_cell(rest) == part).unwrap_or(part);
    cell.split(';').map(bare).collect::<Vec<_>>().join(";")
}

/// Two runs may bear one time, but none moves a mark twice.
fn regrades_in(sheet: &Sheet) -> Vec<Regrade> {
    let (mut regrades, mut marks) = (Vec::<Regrade>::new(), HashSet::new());
    for row in sheet.rows() {
        let (time, moved) = (row.get("time").unwrap_or_default(), Move::in_row(&row));
        let mark = ["student", "id", "exercise"].map(|header| row.get(header));
        match regrades.last_mut().filter(|last| last.time == time && !marks.contains(&mark)) {
            Some(last) => last.moves.push(moved),
            None => {
                marks.clear();
                regrades.push(Regrade { time: time.into(), moves: vec![moved] });
            }
        }
        marks.insert(mark);
    }
    regrades
}

fn sheet_in(folder: &Path) -> Result<Option<Sheet>> {
    let path = folder.join(HISTORY);
    let saved = if path.exists() { files::read(&path)? } else { Vec::new() };
    (!saved.trim_ascii().is_empty()).then(|| Sheet::read(&path, "student")).transpose()
}

/// The oldest first.
pub fn history_in(folder: &Path) -> Result<Vec<Regrade>> {
    Ok(sheet_in(folder)?.as_ref().map(regrades_in).unwrap_or_default())
}

/// Adds the `latest` to the history in `folder`. Returns all of it, the newest first.
pub fn record(folder: &Path, latest: Regrade, staging: &Staging) -> Result<Vec<Regrade>> {
    let (path, sheet) = (folder.join(HISTORY), sheet_in(folder)?);
    let mut regrades = sheet.as_ref().map(regrades_in).unwrap_or_default();
    if !latest.moves.is_empty() {
        let records = latest.moves.iter().map(|moved| [vec![latest.time.clone()], moved.cells()].concat());
        let history = match sheet {
            Some(sheet) => sheet.extended(records.collect())?,
            None => (HEADER.to_owned() + &to_csv(records)?).into_bytes(),
        };
        staging.write(&path, history)?;
        regrades.push(latest);
    }
    regrades.reverse();
    Ok(regrades)
}
