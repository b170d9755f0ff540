//! The judge: plays an answer move by move, in plain code.

use super::board::{LARGEST_SIDE, NO_SOLUTION, Rows, render};
use base::finding::{Cause, Finding, Panel};
use base::messages::{Lang, Message};
use base::text;

/// A message in English and in Portuguese, each written as for `format!`.
macro_rules! both {
    ($en:literal, $pt:literal) => {
        Message::ByLanguage([(Lang::En, format!($en)), (Lang::Pt, format!($pt))].into())
    };
}

/// Columns from the left, each from the bottom, holding no empty cell and no empty column.
#[derive(Clone)]
pub struct Stacks(Vec<Vec<u64>>);

/// A row and a column.
pub type Cell = (usize, usize);

impl Stacks {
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
    let message = both!(
        "The program printed sem-solucao, but this board has a solution.",
        "O programa imprimiu sem-solucao, mas este tabuleiro tem solução."
    );
    let title = both!("one solution (row col)", "uma solução (linha coluna)");
    rejection("false-no-solution", message, vec![Panel { title, text: moves.join(", ") }])
}

fn rejection(cause: &str, message: Message, drawings: Vec<Panel>) -> Finding {
    let mut finding = Finding::new(Cause::named(cause), message);
    finding.evidence().panels = drawings;
    finding
}

pub fn replay(rows: &Rows, output: &[u8]) -> Result<(), Finding> {
    let Err(rejection) = play(rows, output, Reading::AsStated) else { return Ok(()) };
    // A misreading is named only when the whole answer is right under it.
    let (cause, misreading) = if play(rows, output, Reading::RowsFromTop).is_ok() {
        let message = both!(
            "Rows are counted from the top, but row 0 is the bottom row.",
            "As linhas foram contadas de cima, mas a linha 0 é a de baixo."
        );
        ("rows-from-top", message)
    } else if play(rows, output, Reading::ColumnFirst).is_ok() {
        let message = both!(
            "Moves are printed as `col row`, but the row comes first.",
            "As jogadas saem como `coluna linha`, mas a linha vem primeiro."
        );
        ("column-first", message)
    } else {
        return Err(rejection);
    };
    Err(Finding { cause: Cause::named(cause), message: misreading.then(rejection.message), ..rejection })
}

fn play(rows: &Rows, output: &[u8], reading: Reading) -> Result<(), Finding> {
    let (height, width) = (rows.len(), rows[0].len());
    let mut lines = filled_lines(output).peekable();
    let mut board = Stacks::new(rows);
    let reject = |cause, message, drawings| Err(rejection(cause, message, drawings));
    let drawn =
        |title, board: &Stacks| Panel { title, text: render(&board.rows((height, width))).trim_end().into() };
    if lines.peek().is_none() {
        let message = both!(
            "The program printed nothing: print the moves, or sem-solucao.",
            "O programa não imprimiu nada: imprima as jogadas, ou sem-solucao."
        );
        return reject("no-output", message, Vec::new());
    }
    let mut number = 0;
    while !board.is_empty() {
        let Some(line) = lines.next() else {
            let message = both!(
                "The answer ends after move {number}, but blocks are left on the board.",
                "A resposta termina após a jogada {number}, mas ainda há blocos no tabuleiro."
            );
            let left = drawn(both!("what is left", "o que sobrou"), &board);
            return reject("blocks-left", message, vec![left]);
        };
        number += 1;
        let Some(&[first, second]) = numbers(line).as_deref() else {
            let line = text::brief(line, 60);
            let message = both!(
                "Move {number} should be `row col` (or the whole answer just sem-solucao), but the line is `{line}`.",
                "A jogada {number} deveria ser `linha coluna` (ou a resposta toda só sem-solucao), mas a linha é `{line}`."
            );
            return reject("not-a-move", message, Vec::new());
        };
        let (row, column) = match reading {
            Reading::AsStated => (first, second),
            Reading::RowsFromTop => ((height as i128 - 1).saturating_sub(first), second),
            Reading::ColumnFirst => (second, first),
        };
        let reject_move = |cause, why, mut drawings: Vec<Panel>| {
            let title = both!(
                "board before the move (row 0 at the bottom)",
                "tabuleiro antes da jogada (linha 0 embaixo)"
            );
            drawings.insert(0, drawn(title, &board));
            let subject = both!("Move {number} ({first} {second})", "A jogada {number} ({first} {second})");
            reject(cause, subject.then(why), drawings)
        };
        if !(0..height as i128).contains(&row) || !(0..width as i128).contains(&column) {
            let why = both!(
                "is off the board, which has {height} rows and {width} columns, counted from 0.",
                "está fora do tabuleiro, que tem {height} linhas e {width} colunas, contadas a partir de 0."
            );
            return reject_move("off-board", why, Vec::new());
        }
        let group = board.group((row as usize, column as usize));
        if group.is_empty() {
            let why = both!("names an empty cell.", "aponta uma casa vazia.");
            return reject_move("empty-cell", why, Vec::new());
        }
        if group.len() == 1 {
            let why = both!(
                "names a lone block; a group needs two or more.",
                "aponta um bloco isolado; um grupo precisa de dois ou mais."
            );
            return reject_move("lone-block", why, Vec::new());
        }
        let after = board.without(&group);
        let printed: Vec<_> = lines.by_ref().take(height).collect();
        let expected = after.rows((height, width)).into_iter().rev();
        let wanted = expected.map(|row| Some(row.into_iter().map(i128::from).collect()));
        if !printed.iter().map(|line| numbers(line)).eq(wanted) {
            let printed: Vec<_> = printed.iter().map(|line| text::brief(line, 100)).collect();
            let printed =
                Panel { title: both!("printed board", "tabuleiro impresso"), text: printed.join("\n") };
            let why = both!(
                "is legal, but the board printed after it is wrong.",
                "é válida, mas o tabuleiro impresso depois dela está errado."
            );
            let expected = drawn(both!("expected board", "tabuleiro esperado"), &after);
            return reject_move("wrong-board", why, vec![expected, printed]);
        }
        board = after;
    }
    let Some(line) = lines.next().map(|line| text::brief(line, 60)) else { return Ok(()) };
    let message = both!(
        "Move {number} empties the board, but the output goes on with `{line}`.",
        "A jogada {number} esvazia o tabuleiro, mas a saída continua com `{line}`."
    );
    reject("extra-text", message, Vec::new())
}
