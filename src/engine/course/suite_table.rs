//! A `[[suite]]` table, as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::choices::Scoring;
use super::framework::Results;
use super::test_points::TestPoints;
use super::units::{Amount, Globs};

/// Beside the limits.
pub const SUITE_KEYS: [&str; 17] = [
    "name",
    "framework",
    "files",
    "weight",
    "points",
    "out_of",
    "scoring",
    "hidden",
    "program",
    "written_by",
    "wrong",
    "build",
    "run",
    "run_one",
    "results",
    "env",
    "setup",
];

/// `layers` checks its keys, and its limits are read as those of a case are.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SuiteTable {
    pub name: String,
    pub(super) framework: Option<String>,
    pub files: Vec<String>,
    pub(super) weight: Option<Amount>,
    pub(super) points: TestPoints,
    /// The score from a Gradescope autograder that earns all of the suite's points.
    pub out_of: Option<Amount>,
    pub(super) scoring: Scoring,
    pub(super) hidden: bool,
    pub(super) program: Option<String>,
    pub(super) written_by: Writer,
    pub wrong: Globs,
    pub build: Option<String>,
    pub(super) run: Option<String>,
    pub(super) run_one: Option<String>,
    pub(super) results: Option<Results>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Writer {
    #[default]
    Teacher,
    Student,
}
