//! A notebook's code cells as one text, and the way from its lines to theirs and back.

use regex::regex;
use serde::{Deserialize, Serialize};

use super::file::{CellKind, Notebook};
use super::magics;

/// Then come the cell's number, a bracket, its labels, and any `In[n]`. `gabarito_cells.py` reads it too.
const MARKER: &str = "# %% [cell ";

/// Both count from 1, and cells of every kind count.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CellLine {
    pub number: usize,
    pub line: usize,
}

impl<Stored> Notebook<Stored> {
    /// No line of a cell moves.
    pub fn script(&self) -> String {
        let mut script = String::new();
        // Where nothing reads the counts, running a notebook again must not make it another program.
        let reads_counts =
            self.cells.iter().any(|cell| regex!(r"\b(?:Out|_oh|_\d+)\b").is_match(&cell.source));
        for (number, cell) in (1..).zip(&self.cells).filter(|(_, cell)| cell.kind == CellKind::Code) {
            let labels: String = cell.labels().iter().map(|label| format!(" {label}")).collect();
            let count = cell.execution_count.as_u64().filter(|_| reads_counts);
            let count = count.map(|count| format!(" In[{count}]")).unwrap_or_default();
            script += &format!("{MARKER}{number}]{labels}{count}\n");
            for line in magics::of_cell(&cell.source).lines() {
                script += &if is_marker(line) { format!("#{line}\n") } else { format!("{line}\n") };
            }
        }
        script
    }
}

pub fn is_script(text: &str) -> bool {
    is_marker(text)
}

pub fn is_marker(line: &str) -> bool {
    line.starts_with(MARKER)
}

/// Each cell's number, with the line of its marker.
fn markers(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let lines = (1..).zip(text.lines()).take_while(move |_| is_script(text));
    lines.filter_map(|(at, line)| Some((line.strip_prefix(MARKER)?.split_once(']')?.0.parse().ok()?, at)))
}

/// `None` unless `text` is a script.
pub fn cell_at(text: &str, line: usize) -> Option<CellLine> {
    let (number, start) = markers(text).take_while(|(_, start)| *start <= line).last()?;
    Some(CellLine { number, line: (line - start).max(1) })
}

/// The script's line for that of a cell.
pub fn line_of(text: &str, place: CellLine) -> Option<usize> {
    markers(text).find(|(number, _)| *number == place.number)?.1.checked_add(place.line)
}
