//! The record of every mark that moved.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::sheet::{Sheet, number_cell, safe_cell};
use base::files;

const HEADER: &str = "time,student,id,exercise,from,to,why\n";

#[derive(Clone, Serialize)]
pub struct Move {
    pub student: String,
    pub id: String,
    /// The assignment, or `final`.
    pub exercise: String,
    /// `None` where there was, or is, no mark.
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub why: String,
}

impl Move {
    fn cells(&self) -> Vec<String> {
        let [student, id, exercise, why] =
            [&self.student, &self.id, &self.exercise, &self.why].map(|cell| safe_cell(cell));
        vec![student, id, exercise, number_cell(self.from), number_cell(self.to), why]
    }
}

/// It is written before the marks, so a run that was killed between the two has recorded these already.
pub fn record(path: &Path, moves: &[Move], time: &str) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    if !path.exists() {
        files::write(path, HEADER)?;
    }
    let sheet = Sheet::read(path, "student")?;
    let earlier: Vec<_> = sheet.rows().collect();
    let last = &earlier[earlier.len().saturating_sub(moves.len())..];
    // The first column is the time.
    let is_recorded = |(row, moved): (usize, &Move)| {
        (1..).zip(moved.cells()).all(|(column, cell)| last[row].cell(column) == cell)
    };
    if last.len() == moves.len() && moves.iter().enumerate().all(is_recorded) {
        return Ok(());
    }
    let records = moves.iter().map(|moved| [vec![time.to_owned()], moved.cells()].concat()).collect();
    files::write(path, [files::read(path)?, sheet.continuation(records)?].concat())
}
