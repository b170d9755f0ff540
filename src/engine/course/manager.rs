//! A package manager, such as npm, as `managers.toml` describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Deserialize;

use super::units::Globs;

pub const MANAGERS_TEXT: &str = include_str!("managers.toml");

pub static MANAGERS: LazyLock<BTreeMap<String, Manager>> =
    LazyLock::new(|| toml::from_str(MANAGERS_TEXT).expect("checked by the tests of each"));

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Manager {
    /// A `prepare` line with one of these words uses it.
    pub commands: Vec<String>,
    /// Tools, each with the Debian package that has it.
    pub needs: BTreeMap<String, String>,
    /// The names of the files that list dependencies.
    pub lists: Globs,
    /// Those of a project's other settings.
    pub files: Globs,
    /// The machine's files that say where its registry is, and how to get in.
    pub settings: Vec<String>,
    /// The starts of the names of the machine's variables that do.
    pub variables: Vec<String>,
    /// Shell lines around the teacher's.
    pub before: String,
    pub after: String,
    /// Folders of installed commands, from the prepared folder.
    pub tools: Vec<String>,
    /// Results that a build writes into.
    pub written: Vec<String>,
    /// For builds and runs, as are the rest.
    pub reads: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// By a variable that lists places: a pattern for more of them, from the prepared folder.
    pub paths: BTreeMap<String, String>,
}

impl Manager {
    /// Whether a file of this name is for the teacher alone to write.
    pub fn is_steered_by(&self, name: &str) -> bool {
        self.lists.matches(name) || self.files.matches(name)
    }

    pub fn is_called_by(&self, line: &str) -> bool {
        let mut words = line.split(|letter: char| !letter.is_alphanumeric());
        words.any(|word| self.commands.iter().any(|command| command == word))
    }
}
