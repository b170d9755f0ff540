//! The judge: plays an answer move by move, in plain code.

use super::board::{LARGEST_SIDE, NO_SOLUTION, Rows, render};
use super::words::words;
use base::finding::{Cause, Finding, Panel};
use base::messages::Message;
use base::text;

/// Columns from the left, each from the bottom, holding no empty cell and no empty column.
#[derive(Clone)]
pub struct Board(Vec<Vec<u64>>);

/// A row and a column.
pub type Cell = (usize, usize);

impl Board {
    pub fn new(rows: &Rows) -> Self {
        let column = |index: usize| rows.iter().map(|row| row[index]).filter(|&colour| colour != 0).collect();
        Self((0..rows[0].len()).map(column).filter(|column: &Vec<u64>| !column.is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn colour(&self, (row, column): Cell) -> Option<u64> {
        self.0.get(column)?.get(row).copied()
    }

    /// The blocks joined to `start`, with itself; none if it is empty.
    pub fn group(&self, start: Cell) -> Vec<Cell> {
        let Some(colour) = self.colour(start) else { return Vec::new() };
        let mut group = vec![start];
        let mut visited = 0;
        while let Some(&(row, column)) = group.get(visited) {
            visited += 1;
            let (below, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
            for next in [(row + 1, column), (below, column), (row, column + 1), (row, left)] {
                if self.colour(next) == Some(colour) && !group.contains(&next) {
                    group.push(next);
                }
            }
        }
        group
    }

    pub fn without(&self, group: &[Cell]) -> Self {
        let kept = |(column, blocks): (usize, &Vec<u64>)| -> Vec<u64> {
            (0..blocks.len()).filter(|&row| !group.contains(&(row, column))).map(|row| blocks[row]).collect()
        };
        Self(self.0.iter().enumerate().map(kept).filter(|blocks| !blocks.is_empty()).collect())
    }

    fn rows(&self, (height, width): Cell) -> Rows {
        let row = |row| (0..width).map(|column| self.colour((row, column)).unwrap_or(0)).collect();
        (0..height).map(row).collect()
    }
}

/// How a printed `row col` is read. Only the first is the statement's.
#[derive(Clone, Copy)]
enum Reading {
    AsStated,
    RowsFromTop,
    ColumnFirst,
}

fn filled_lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    text::lines(output).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

fn numbers(line: &[u8]) -> Option<Vec<i128>> {
    let parts = str::from_utf8(line).ok()?.split_ascii_whitespace();
    parts.take(LARGEST_SIDE + 1).map(|word| word.parse().ok()).collect()
}

pub fn claims_no_solution(output: &[u8]) -> bool {
    filled_lines(output).eq([NO_SOLUTION.as_bytes()])
}

pub fn false_no_solution(rows: &Rows, solution: &[u8]) -> Finding {
    let moves: Vec<_> = filled_lines(solution).step_by(rows.len() + 1).map(text::visible).collect();
    rejection("false-no-solution", words("false-no-solution", &[]), vec![("a-solution", moves.join(", "))])
}

/// Each drawing comes with the key of its title.
fn rejection(cause: &str, message: Message, drawings: Vec<(&str, String)>) -> Finding {
    let mut finding = Finding::new(Cause::named(cause), message);
    finding.evidence().panels =
        drawings.into_iter().map(|(title, text)| Panel { title: words(title, &[]), text }).collect();
    finding
}

pub fn replay(rows: &Rows, output: &[u8]) -> Result<(), Finding> {
    let Err(mut rejection) = play(rows, output, Reading::AsStated) else { return Ok(()) };
    // A misreading is named only when the whole answer is right under it.
    let misreadings = [(Reading::RowsFromTop, "rows-from-top"), (Reading::ColumnFirst, "column-first")];
    if let Some((_, cause)) =
        misreadings.into_iter().find(|(reading, _)| play(rows, output, *reading).is_ok())
    {
        (rejection.cause, rejection.message) =
            (Cause::named(cause), words(cause, &[]).then(rejection.message));
    }
    Err(rejection)
}

fn play(rows: &Rows, output: &[u8], reading: Reading) -> Result<(), Finding> {
    let size = (rows.len(), rows[0].len());
    let mut lines = filled_lines(output).peekable();
    let mut board = Board::new(rows);
    let reject = |cause, message, drawings| Err(rejection(cause, message, drawings));
    if lines.peek().is_none() {
        return reject("no-output", words("no-output", &[]), Vec::new());
    }
    let mut number = 0;
    while !board.is_empty() {
        let drawn = |title| (title, render(&board.rows(size)).trim_end().to_owned());
        let Some(line) = lines.next() else {
            return reject("blocks-left", words("blocks-left", &[("number", &number)]), vec![drawn("left")]);
        };
        number += 1;
        let Some(&[first, second]) = numbers(line).as_deref() else {
            let message = words("not-a-move", &[("number", &number), ("line", &text::brief(line, 60))]);
            return reject("not-a-move", message, Vec::new());
        };
        let (row, column) = match reading {
            Reading::AsStated => (first, second),
            Reading::RowsFromTop => ((size.0 as i128 - 1).saturating_sub(first), second),
            Reading::ColumnFirst => (second, first),
        };
        let name = words("move", &[("number", &number), ("row", &first), ("column", &second)]);
        let before = drawn("before");
        if !(0..size.0 as i128).contains(&row) || !(0..size.1 as i128).contains(&column) {
            let message = name.then(words("off-board", &[("rows", &size.0), ("columns", &size.1)]));
            return reject("off-board", message, vec![before]);
        }
        let group = board.group((row as usize, column as usize));
        match group.len() {
            0 => return reject("empty-cell", name.then(words("empty-cell", &[])), vec![before]),
            1 => return reject("lone-block", name.then(words("lone-block", &[])), vec![before]),
            _ => board = board.without(&group),
        }
        let expected = board.rows(size);
        let printed: Vec<_> = lines.by_ref().take(size.0).collect();
        let wanted = expected.iter().rev().map(|row| Some(row.iter().map(|&colour| colour.into()).collect()));
        if !printed.iter().map(|line| numbers(line)).eq(wanted) {
            let printed: Vec<_> = printed.iter().map(|line| text::brief(line, 100)).collect();
            let expected = ("expected", render(&expected).trim_end().to_owned());
            let drawings = vec![before, expected, ("printed", printed.join("\n"))];
            return reject("wrong-board", name.then(words("wrong-board", &[])), drawings);
        }
    }
    match lines.next() {
        Some(line) => {
            let message = words("after-the-end", &[("number", &number), ("line", &text::brief(line, 60))]);
            reject("extra-text", message, Vec::new())
        }
        None => Ok(()),
    }
}
