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
    /// The name of the group that its tests form. Every suite needs one.
    pub name: String,
    /// The test framework. Without one, set `run` and `results`.
    pub(super) framework: Option<String>,
    /// The test files and folders, which are copied beside the student's. A path outside the exercise's
    /// folder keeps only its last part.
    pub files: Vec<String>,
    /// Its share of the points, 1 by default.
    pub(super) weight: Option<Amount>,
    /// Patterns for tests, each with what such a test is worth in place of 1. The most exact pattern counts.
    pub(super) points: TestPoints,
    /// The score from a Gradescope autograder that earns all the points. The default is the reference's.
    pub out_of: Option<Amount>,
    /// How its cases earn. Only a group can score by speed or quality.
    pub(super) scoring: Scoring,
    /// Students see the tests as numbers, with no message. A `hidden` pattern that matches one test has the
    /// same effect.
    pub(super) hidden: bool,
    /// The `[[program]]` that it tests, if there are several.
    pub(super) program: Option<String>,
    /// Who writes the tests. Students hand in `files`, and earn by the wrong programs that those catch.
    pub(super) written_by: Writer,
    /// Patterns for the programs in `wrong/` that students' tests must catch. The default is all.
    pub wrong: Globs,
    /// The line that builds `{sources}`, which include the tests.
    pub build: Option<String>,
    /// The line that runs all the tests. In it, `{run}` starts the student's whole program.
    pub(super) run: Option<String>,
    /// A line that runs only the test `{test}`.
    pub(super) run_one: Option<String>,
    /// `"tap"`, `"gradescope"`, or a pattern for the JUnit XML files that the run writes.
    pub(super) results: Option<Results>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Writer {
    #[default]
    Teacher,
    Student,
}
