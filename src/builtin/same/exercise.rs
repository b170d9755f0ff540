//! Same as a reference, a checker and a layout to import.

use std::io::Write;

use itertools::Itertools;

use super::board::{NO_SOLUTION, parse, render};
use super::{domain, replay};
use crate::builtin::{Builtin, SolveError};
use crate::solver::{Answer, Budget};
use base::finding::Finding;
use base::messages::Lang;

pub const REPLAY_ABOUT: &str = "Check an answer to a Same board";
pub const REPLAY_EXAMPLE: &str = "Example:\n  racket resame.rkt board.txt | gabarito replay board.txt";

pub static BUILTIN: Builtin = Builtin {
    name: "same",
    solve,
    converse: None,
    validate: domain::validate,
    generate: domain::generate,
    shrink: domain::shrink,
    weight: None,
    check: Some(check),
};

fn solve(input: &str, output: &mut dyn Write) -> Result<(), SolveError> {
    let rows = parse(input)?;
    let palette: Vec<_> = rows.concat().into_iter().chain([0]).sorted_unstable().dedup().collect();
    let index = |colour: &u64| palette.partition_point(|known| known < colour) as u8;
    let dense: Vec<Vec<u8>> = rows.iter().map(|row| row.iter().map(index).collect()).collect();
    let budget = Budget::default();
    match crate::solver::solve(&dense, &budget) {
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

fn check(input: &str, golden: &[u8], output: &[u8]) -> Result<Option<Finding>, String> {
    let rows = parse(input)?;
    let solvable = !replay::claims_no_solution(golden);
    if solvable && let Err(rejection) = replay::replay(&rows, golden) {
        let why = rejection.message.words(Lang::En);
        return Err(format!("the golden does not replay on this board ({why})"));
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
pub fn judge_alone(board: &str, output: &[u8]) -> Result<Option<Finding>, SolveError> {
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

pub const LABELLED_FOLDERS: &str = "com-solucao/ and sem-solucao/";

pub fn label_of_folder(name: &str) -> Option<Label> {
    let no_solution = Some("sem-solucao\n");
    let settings = "input = \"file\"\npoints = 5\ntime_limit = \"10s\"\nmemory_limit = \"512MiB\"\n";
    match name {
        "com-solucao" => Some(Label { builtin: &BUILTIN, settings, golden: None, opposite: no_solution }),
        "sem-solucao" => Some(Label { builtin: &BUILTIN, settings, golden: no_solution, opposite: None }),
        _ => None,
    }
}
