//! Where a policy's keys are written, and which of several levels counts.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::keys::PolicyKeys;
use super::{HiddenResults, Policy};
use crate::term::Term;
use base::{files, text};
use engine::course::toml_file::TomlFile;

pub struct Source<'a> {
    pub file: Option<&'a TomlFile>,
    /// The top of the file, and in a term the assignment's table and perhaps a section's.
    pub levels: Vec<Level>,
    /// The assignment's, or else the exercise's.
    pub name: &'a str,
    /// Of all the term's assignments.
    pub all_names: &'a [String],
    /// Where a published term keeps its copies of the files that it names.
    pub copies: Option<&'a Path>,
}

pub struct Level {
    pub keys: PolicyKeys,
    /// Of its table.
    pub path: Vec<String>,
}

impl Source<'_> {
    pub(super) fn top(&self) -> &PolicyKeys {
        &self.levels[0].keys
    }

    /// The farthest first.
    pub(super) fn levels(&self) -> impl DoubleEndedIterator<Item = &PolicyKeys> {
        self.levels.iter().map(|level| &level.keys)
    }

    pub fn nearest<'k, T>(&'k self, key: impl Fn(&'k PolicyKeys) -> &'k Option<T>) -> Option<&'k T> {
        self.levels().rev().find_map(|keys| key(keys).as_ref())
    }

    /// The nearest file that `key` names below the top.
    pub(super) fn own_path(&self, key: fn(&PolicyKeys) -> &Option<PathBuf>) -> Option<PathBuf> {
        self.path(self.levels[1..].iter().rev().find_map(|level| key(&level.keys).as_ref()))
    }

    /// Whether the file that `key` names would serve several assignments.
    pub(super) fn is_shared(&self, key: fn(&PolicyKeys) -> &Option<PathBuf>) -> bool {
        self.all_names.len() > 1 && self.own_path(key).is_none()
    }

    /// That of the nearest level that has the key, or else of the nearest table.
    pub fn place(&self, key: &[&str]) -> String {
        let Some(file) = self.file else { return String::new() };
        let paths = self.levels.iter().rev().map(|level| level.path.iter().map(String::as_str));
        let paths: Vec<Vec<_>> = paths.map(|path| path.chain(key.iter().copied()).collect()).collect();
        file.place(paths.iter().find(|path| file.offset_of(path).is_some()).unwrap_or(&paths[0]))
    }

    pub fn error(&self, key: &[&str], cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: {}: {cause}", self.place(key), text::visible(key.join(".")))
    }

    pub fn path(&self, named: Option<&PathBuf>) -> Option<PathBuf> {
        match self.copies {
            Some(folder) => Some(folder.join(Term::copy_of(named?))),
            None => Some(files::beside(self.file?.path(), named?)),
        }
    }

    /// `rules` are those that it gives. A term's default may go unused.
    pub fn require_deadline(&self, rules: &Policy) -> Result<()> {
        let own = self.levels().next_back().filter(|_| rules.deadlines().is_empty());
        let Some(own) = own else { return Ok(()) };
        if own.hidden_results == Some(HiddenResults::AfterDeadline) {
            return Err(self.error(&["hidden_results"], "`after-deadline` needs a `deadline`"));
        }
        if own.late_penalty.is_some() || !own.extensions.is_empty() {
            return Err(self.error(&["deadline"], "a late penalty or an extension needs a `deadline`"));
        }
        Ok(())
    }
}
