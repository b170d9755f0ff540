//! Where a policy's keys are written, and which of two levels counts.

use std::path::PathBuf;

use anyhow::anyhow;

use super::keys::PolicyKeys;
use base::{files, text};
use engine::course::toml_file::TomlFile;

/// A policy's own file, or an assignment's table and the top of the term's file.
pub struct Source<'a> {
    pub file: Option<&'a TomlFile>,
    pub top: PolicyKeys,
    /// Its keys, and its place among the term's assignments.
    pub assignment: Option<(PolicyKeys, usize)>,
    /// The assignment's, or else the exercise's.
    pub name: &'a str,
    /// Of all the term's assignments.
    pub all_names: &'a [String],
}

impl Source<'_> {
    pub(super) fn own(&self) -> Option<&PolicyKeys> {
        self.assignment.as_ref().map(|(keys, _)| keys)
    }

    /// The term's keys, then the assignment's.
    pub(super) fn levels(&self) -> impl DoubleEndedIterator<Item = &PolicyKeys> {
        [&self.top].into_iter().chain(self.own())
    }

    pub(super) fn nearest<'k, T>(&'k self, key: impl Fn(&'k PolicyKeys) -> &'k Option<T>) -> Option<&'k T> {
        self.levels().rev().find_map(|keys| key(keys).as_ref())
    }

    /// Whether the file that `key` names would serve several assignments.
    pub(super) fn is_shared(&self, key: fn(&PolicyKeys) -> &Option<PathBuf>) -> bool {
        self.all_names.len() > 1 && self.own().is_none_or(|keys| key(keys).is_none())
    }

    pub(super) fn place(&self, key: &[&str]) -> String {
        let Some(file) = self.file else { return String::new() };
        let index = self.assignment.as_ref().map(|(_, index)| index.to_string()).unwrap_or_default();
        let in_assignment = [&["assignment", index.as_str()], key].concat();
        let is_at_top =
            file.offset_of(&in_assignment).is_none() && (index.is_empty() || file.offset_of(key).is_some());
        file.place(if is_at_top { key } else { &in_assignment })
    }

    pub(super) fn error(&self, key: &[&str], cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: {}: {cause}", self.place(key), text::visible(key.join(".")))
    }

    pub(super) fn path(&self, named: Option<&PathBuf>) -> Option<PathBuf> {
        Some(files::beside(self.file?.path(), named?))
    }
}
