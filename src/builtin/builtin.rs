//! What a bundled exercise offers. The rest of the grader knows no more of it than this.

use std::io::{self, BufRead, Write};

use fastrand::Rng;

use super::input::InputError;
use base::finding::Finding;

/// Generators take a size from 1 to this.
pub const LARGEST_SIZE: u32 = 100;

/// What `builtin:NAME` offers to an `exercise.toml`. Inputs are clean text.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub solve: fn(&str, &mut dyn Write) -> Result<(), SolveError>,
    /// In place of `solve` at a terminal, for one that asks a question before it has all its input.
    pub converse: Option<Converse>,
    /// Says why an input lies outside the graded domain.
    pub validate: fn(&str) -> Result<(), String>,
    pub generate: fn(&mut Rng, u32) -> String,
    /// Simpler inputs, boldest first. They may lie outside the domain.
    pub shrink: fn(&str) -> Vec<String>,
    /// How large an input is to a person, where its length does not tell.
    pub weight: Option<fn(&str) -> u64>,
    pub check: Option<CheckAnswer>,
}

pub type Converse = fn(&mut dyn BufRead, &mut dyn Write) -> Result<(), SolveError>;

/// Judges `(input, golden, output)`. An `Err` is a fault of the course.
pub type CheckAnswer = fn(&str, &[u8], &[u8]) -> Result<Option<Finding>, String>;

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("could not decide within the budget of {0} positions whether a solution exists")]
    Undecided(u64),
    #[error(transparent)]
    Output(#[from] io::Error),
}

impl Builtin {
    pub fn answer(&self, input: &[u8]) -> Result<Vec<u8>, SolveError> {
        let mut output = Vec::new();
        (self.solve)(&base::text::clean(input), &mut output)?;
        Ok(output)
    }
}
