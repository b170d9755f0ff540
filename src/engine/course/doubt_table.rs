//! A `[[doubt]]` table: an open question about the exercise itself. It holds marks until the teacher deletes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::units::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DoubtTable {
    /// For the teacher.
    pub question: String,
    /// Whose marks are held.
    #[serde(default)]
    pub holds: Holds,
    /// Only the failures of these cases count.
    #[serde(default)]
    pub cases: Globs,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Holds {
    #[default]
    All,
    AboveZero,
    PartMarks,
    Failure,
    WrongOutput,
    Timeout,
    /// The hand-in failed, and has its own version of a provided file.
    ChangedProvided,
    /// The hand-in failed, and lacks one of `sources`.
    MissingSource,
}
