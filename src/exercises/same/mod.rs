//! Same: remove groups of blocks until the board is empty.
//!
//! The solver and the replay share the parsed numbers and no board logic, so that one bug cannot
//! fool both.

mod domain;
mod replay;
mod solver;

use std::io::Write;

use super::input::{InputError, integer, numbered_lines, refuse};
use super::{Builtin, Rejection, SolveError, spaced};
use solver::{Answer, Budget};

pub static BUILTIN: Builtin = Builtin {
    name: "same",
    solve,
    validate: domain::validate,
    generate: domain::generate,
    shrink: domain::shrink,
    weight: None,
    check: Some(check),
};

const NO_SOLUTION: &str = "sem-solucao";
const LARGEST_SIDE: usize = 32;

/// Colours as the file gives them, bottom row first; 0 is empty.
type Rows = Vec<Vec<u64>>;

fn parse(input: &str) -> Result<Rows, InputError> {
    let mut rows = Rows::new();
    let mut colours = std::collections::BTreeSet::from([0]);
    let mut last_line = 1;
    for (number, line) in numbered_lines(input)? {
        let colour = |word| Ok(integer(number, word, "a colour", 0..=u64::MAX.into())? as u64);
        let row =
            line.split_whitespace().take(LARGEST_SIDE + 1).map(colour).collect::<Result<Vec<_>, _>>()?;
        if row.len() > LARGEST_SIDE || rows.len() == LARGEST_SIDE {
            return refuse(number, format!("the board is larger than {LARGEST_SIDE}×{LARGEST_SIDE}"));
        }
        if let Some(above) = rows.last() {
            if above.len() != row.len() {
                return refuse(
                    number,
                    format!("the row has {} cells, the one above {}", row.len(), above.len()),
                );
            }
            if above.iter().zip(&row).any(|(&upper, &lower)| upper != 0 && lower == 0) {
                return refuse(number, "a block floats above an empty cell; the board must be settled");
            }
        }
        colours.extend(&row);
        if colours.len() > 256 {
            return refuse(number, "the board has more than 255 colours");
        }
        rows.push(row);
        last_line = number;
    }
    rows.reverse();
    if rows[0].windows(2).any(|pair| pair[0] == 0 && pair[1] != 0) {
        return refuse(last_line, "an empty column lies left of a block; the board must be settled");
    }
    if rows[0][0] == 0 {
        return refuse(last_line, "the board has no block");
    }
    Ok(rows)
}

fn render(rows: &Rows) -> String {
    rows.iter().rev().map(|row| spaced(row)).collect()
}

fn solve(input: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    let rows = parse(input)?;
    let mut palette = [rows.concat(), vec![0]].concat();
    palette.sort_unstable();
    palette.dedup();
    let index = |colour: &u64| palette.partition_point(|known| known < colour) as u8;
    let dense: Vec<Vec<u8>> = rows.iter().map(|row| row.iter().map(index).collect()).collect();
    let budget = Budget::default();
    match solver::solve(&dense, &budget) {
        Answer::Undecided => return Err(SolveError::Undecided(budget.positions)),
        Answer::Unsolvable => writeln!(output, "{NO_SOLUTION}")?,
        Answer::Solved(steps) => {
            for (index, step) in steps.iter().enumerate() {
                let colours =
                    |row: &Vec<u8>| row.iter().map(|&colour| palette[usize::from(colour)]).collect();
                let board = render(&step.after.iter().map(colours).collect());
                let gap = if index == 0 { "" } else { "\n" };
                write!(output, "{gap}{} {}\n\n{board}", step.row, step.col)?;
            }
        }
    }
    Ok(())
}

fn check(input: &str, golden: &[u8], output: &[u8]) -> Result<Option<Rejection>, String> {
    let rows = parse(input)?;
    let solvable = !replay::claims_no_solution(golden);
    if solvable && let Err(rejection) = replay::replay(&rows, golden) {
        return Err(format!("the golden does not replay on this board ({})", rejection.message));
    }
    if replay::claims_no_solution(output) {
        return Ok(solvable.then(|| replay::false_no_solution(&rows, golden)));
    }
    match replay::replay(&rows, output) {
        Ok(()) if !solvable => Err(format!("the golden says {NO_SOLUTION}, but a valid solution was given")),
        outcome => Ok(outcome.err()),
    }
}

/// Judges an answer with no golden: the solver is asked only when the answer is `sem-solucao`.
pub fn judge_alone(board: &str, output: &[u8]) -> Result<Option<Rejection>, SolveError> {
    let rows = parse(board)?;
    if !replay::claims_no_solution(output) {
        return Ok(replay::replay(&rows, output).err());
    }
    let ours = BUILTIN.answer(board.as_bytes())?;
    Ok((!replay::claims_no_solution(&ours)).then(|| replay::false_no_solution(&rows, &ours)))
}

/// What it says of a board to be filed in a course's `com-solucao/` or `sem-solucao/`.
pub struct Label {
    pub builtin: &'static Builtin,
    /// The keys of `exercise.toml` that such a course needs, beyond naming the built-in tools.
    pub settings: &'static str,
    /// The golden, when the folder alone gives it. Otherwise it is anything but `opposite`.
    pub golden: Option<&'static str>,
    pub opposite: Option<&'static str>,
}

pub fn label_of_folder(name: &str) -> Option<Label> {
    let no_solution = Some("sem-solucao\n");
    let settings = "input = \"file\"\npoints = 5\ntime_limit = \"10s\"\nmemory_limit = \"512MiB\"\n";
    match name {
        "com-solucao" => Some(Label { builtin: &BUILTIN, settings, golden: None, opposite: no_solution }),
        "sem-solucao" => Some(Label { builtin: &BUILTIN, settings, golden: no_solution, opposite: None }),
        _ => None,
    }
}
