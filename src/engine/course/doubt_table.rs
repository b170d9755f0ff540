//! A `[[doubt]]` table: an open question about the exercise itself. It holds marks until the teacher deletes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::units::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DoubtTable {
    /// What you are asked. Students do not see it.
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
    /// Everyone's. The default.
    #[default]
    All,
    /// Those who earn any points.
    AboveZero,
    /// Those who earn some, and fail a case.
    PartMarks,
    /// Those who fail a case.
    Failure,
    /// Those who fail one by its output.
    WrongOutput,
    /// Those who run out of time.
    Timeout,
    /// Those who fail, and changed a provided file.
    ChangedProvided,
    /// Those who fail, and lack one of `sources`.
    MissingSource,
}
