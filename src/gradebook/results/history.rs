//! The record of every mark that moved.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Staging;
use crate::sheet::{Sheet, number_cell, safe_cell, to_csv};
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

/// `time` is as the teacher reads it.
pub fn record(path: &Path, moves: &[Move], time: &str, staging: &Staging) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    let records: Vec<_> = moves.iter().map(|moved| [vec![time.to_owned()], moved.cells()].concat()).collect();
    let earlier = if path.exists() { files::read(path)? } else { Vec::new() };
    if earlier.trim_ascii().is_empty() {
        return staging.write(path, HEADER.to_owned() + &to_csv(records)?);
    }
    staging.write(path, Sheet::read(path, "student")?.extended(records)?)
}
