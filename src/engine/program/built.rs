//! A program that is ready to run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::namesakes::SUFFIX;
use super::plan::Plan;
use super::prepare::Dependencies;
use super::shortcuts::QuickRun;
use super::unlisted::EXECUTABLE;
use super::with_appended::Seam;
use crate::course::Commands;
use base::fault::{Blame, Result};
use base::files::MIB;
use sandbox::{Command, InputFile, Limits};
use syntax::Language;

/// What a JVM needs beside its heap.
const RUNTIME_MEMORY: u64 = 48 * MIB;

#[derive(Clone, Default)]
pub struct Program {
    /// `{heap}` and `{stack}` in it are filled in for each run.
    pub command: Command,
    pub language: Arc<Language>,
    /// The line with which its author would start it.
    pub by_hand: String,
    /// The same beside a PostgreSQL, if it differs.
    pub(super) by_hand_on_postgresql: Option<String>,
    /// The compiler's, safe to show.
    pub warnings: String,
    /// All that the compiler said.
    pub said: Arc<str>,
    /// It is run cell by cell.
    pub(super) has_cells: bool,
    /// The student's server, where this is a suite's tests.
    pub served: Option<Arc<Program>>,
    /// What that server was built from.
    pub served_plan: Option<Arc<Plan>>,
    pub(super) own_commands: Commands,
    pub(super) dependencies: Dependencies,
    pub(super) provided: Arc<Vec<InputFile>>,
    /// Its sources, which only a case's shell line may want in the working folder.
    pub(super) sources: Vec<PathBuf>,
    /// Its main file, in full and from its folder, if it looks for its own place and may write there.
    pub(super) movable_entry: Option<(PathBuf, String)>,
    pub(super) folder: Option<Arc<TempDir>>,
    /// Paths of the grader's, each with what the author would see in its place.
    pub(super) aliases: Vec<(String, &'static str)>,
    pub(super) seam: Option<Seam>,
    pub(super) quick_run: Option<Arc<QuickRun>>,
}

impl Program {
    /// The grader's own executable, with these arguments.
    pub fn own(arguments: [&str; 2]) -> Result<Self> {
        let own = std::env::current_exe().blame_machine()?;
        let command = Command { readable: vec![own.clone()], trusted: true, ..Command::default() };
        let command = command.with_args([own]).with_args(arguments);
        Ok(Self::of_command(command, format!("gabarito {}", arguments.join(" "))))
    }

    pub fn of_command(command: Command, by_hand: String) -> Self {
        Self { command, by_hand, ..Self::default() }
    }

    /// The same files, started in another way.
    pub fn started_by(&self, command: Command) -> Self {
        Self { command, movable_entry: None, quick_run: None, ..self.clone() }
    }

    pub fn with_provided(self, provided: Arc<Vec<InputFile>>) -> Self {
        Self { provided, ..self }
    }

    pub fn is_executable(&self) -> bool {
        self.language.name == EXECUTABLE
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref().map(TempDir::path)
    }

    pub fn command_under(&self, limits: &Limits) -> Command {
        let heap = format!("{}k", limits.memory.saturating_sub(RUNTIME_MEMORY).max(32 * MIB) >> 10);
        let stack = format!("{}k", limits.stack.min(1024 * MIB) >> 10);
        let mut command = self.command.clone();
        for word in &mut command.argv {
            if let Some(text) = word.to_str().filter(|text| text.contains('{')) {
                *word = text.replace("{heap}", &heap).replace("{stack}", &stack).into();
            }
        }
        command
    }

    /// The same. Its own folder is read-only, so one that may write there starts from the working folder's copies.
    pub(super) fn command_in_copy(&self, limits: &Limits) -> Command {
        let mut command = self.command_under(limits);
        if let Some((in_full, name)) = &self.movable_entry {
            for word in command.argv.iter_mut().filter(|word| **word == *in_full) {
                *word = name.into();
            }
            command.beside.splice(0..0, self.sources.iter().cloned());
        }
        command
    }

    /// What a program or its compiler said, naming files as its author knows them.
    pub fn own_words(&self, said: Vec<u8>) -> Vec<u8> {
        let said = self.own_paths(said);
        if said.contains_str(SUFFIX) { said.replace(SUFFIX, "") } else { said }
    }

    /// The same, but with its functions and classes named as they were built.
    pub(super) fn own_paths(&self, said: Vec<u8>) -> Vec<u8> {
        let unalias = |said: Vec<u8>, (path, alias): &(String, &str)| {
            if said.contains_str(path) { said.replace(path, alias) } else { said }
        };
        let said = self.aliases.iter().fold(said, unalias);
        if let Some(seam) = &self.seam { seam.own_places(&said) } else { said }
    }
}
