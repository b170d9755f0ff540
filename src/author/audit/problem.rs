//! What an audit finds.

use serde::Serialize;

use engine::course::Lint;

#[derive(Serialize)]
pub struct Problem {
    pub check: Lint,
    pub subject: String,
    pub message: String,
}

/// A known-wrong program, and the cases and rules that it fails.
#[derive(Serialize)]
pub struct Catch {
    pub program: String,
    pub caught_by: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Audit {
    pub exercise: String,
    pub cases: Vec<String>,
    pub rules: Vec<String>,
    /// The right examples that pass.
    pub right: Vec<String>,
    pub wrong: Vec<Catch>,
    pub points: f64,
    /// What a hand-in with no work in it earns, and what the untouched starter does.
    pub empty_earns: Option<f64>,
    pub starter_earns: Option<f64>,
    pub problems: Vec<Problem>,
    /// What may be a mistake, and fails nothing.
    pub remarks: Vec<String>,
    /// What could not be checked.
    pub skipped: Vec<String>,
}

pub fn problem(check: Lint, subject: &str, message: impl Into<String>) -> Problem {
    Problem { check, subject: subject.into(), message: message.into() }
}
