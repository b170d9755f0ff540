//! Asking git about a student's repository.
//!
//! A repository's settings, hooks and filters can make git run programs. So git never opens the student's
//! repository: it opens an empty one of ours that links to their objects and branches, and it is confined.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::store::{BUNDLES_PACK, GitFolder, Store, small_file};
use base::encoding;
use engine::handin;
use engine::program::Machine;
use sandbox::{Job, Limits, Outcome};

const LINKED: [&str; 4] = ["refs", "packed-refs", "reftable", "shallow"];
const LIMITS: Limits = Limits { output: 2 * handin::MOST_BYTES, ..Limits::TOOL };

pub struct Git<'a> {
    machine: &'a Machine,
    ours: TempDir,
    /// What was packed.
    scratch: TempDir,
    readable: Vec<PathBuf>,
    shallow: String,
}

/// A file, a folder or a submodule in some commit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub id: String,
    pub kind: Kind,
    pub path: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Folder,
    Submodule,
    File,
    Executable,
    Link,
}

impl Kind {
    fn of_mode(mode: &[u8]) -> Self {
        match mode {
            b"40000" | b"040000" => Self::Folder,
            b"160000" => Self::Submodule,
            b"120000" => Self::Link,
            b"100755" => Self::Executable,
            _ => Self::File,
        }
    }

    pub fn holds_files(self) -> bool {
        matches!(self, Self::Folder | Self::Submodule)
    }
}

impl<'a> Git<'a> {
    pub fn open(machine: &'a Machine, store: &Store) -> Result<Self> {
        let (ours, scratch) = (machine.runner.temporary_folder()?, machine.runner.temporary_folder()?);
        let theirs = store.open(scratch.path())?;
        let objects = theirs.object_folders();
        stand_in(ours.path(), &theirs, &objects)?;
        let shallow = small_file(&theirs.common.join("shallow"));
        let mut git = Self { machine, readable: vec![ours.path().into()], ours, scratch, shallow };
        if matches!(store, Store::Bundle(_)) {
            output_of(git.run(&["index-pack", BUNDLES_PACK], "", Some(git.scratch.path()))?)?;
        }
        git.readable.extend(objects.into_iter().chain([theirs.common]));
        Ok(git)
    }

    /// Whether the clone was cut off before this commit.
    pub fn lacks_parents_of(&self, commit: &str) -> bool {
        !self.shallow.is_empty() && self.shallow.contains(commit)
    }

    /// The full name and the object of `HEAD`, and of each branch and tag.
    pub fn references(&self) -> Result<Vec<(String, String)>> {
        let outcome = self.run(&["show-ref", "--head", "--dereference"], "", None)?;
        // It also fails, in silence, where nothing has been committed.
        if outcome.end == sandbox::End::Exited(1) && outcome.stderr.is_empty() {
            return Ok(Vec::new());
        }
        let listed = String::from_utf8_lossy(&output_of(outcome)?).into_owned();
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, name)| (name.into(), id.into()))
            .collect())
    }

    pub fn ask(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
        output_of(self.run(arguments, input, None)?)
    }

    /// The content of each, unless the repository lacks it.
    pub fn objects(&self, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let answer = self.ask(&["cat-file", "--batch"], &(names.join("\n") + "\n"))?;
        let mut rest = &answer[..];
        let mut next = || {
            let (header, after) = split_at_byte(rest, b'\n')?;
            rest = after;
            let size = String::from_utf8_lossy(header).rsplit(' ').next()?.parse::<usize>();
            let Ok(size) = size else { return Some(None) };
            rest = after.get(size + 1..)?;
            Some(Some(after[..size].to_vec()))
        };
        names.iter().map(|_| next().context("git's answer is cut short")).collect()
    }

    /// All that lies in a folder or a commit, at any depth, each with its size. Submodules are not entered.
    pub fn files_in(&self, tree: &str) -> Result<Vec<(Node, u64)>> {
        let listed = self.ask(&["ls-tree", "-r", "-l", "-z", tree], "")?;
        let entry = |line: &[u8]| {
            let (facts, path) = split_at_byte(line, b'\t')?;
            let facts = String::from_utf8_lossy(facts);
            let [mode, _, id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            let (kind, path) = (Kind::of_mode(mode.as_bytes()), encoding::decode_name(path));
            Some((Node { id: id.into(), kind, path }, size.parse().unwrap_or(0)))
        };
        Ok(listed.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    /// It may write in `folder`.
    fn run(&self, arguments: &[&str], input: &str, folder: Option<&Path>) -> Result<Outcome> {
        let mut command = self.machine.tool("git")?.command().with_args(arguments);
        // Its output is the grader's own input, and where programs run as another user, that user is kept out.
        command.trusted = true;
        command.readable.extend_from_slice(&self.readable);
        let variables = [
            ("GIT_DIR", &*self.ours.path().to_string_lossy()),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
        ];
        command.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
        Ok(self.machine.run(&Job { stdin: input.as_bytes(), folder, ..Job::new(&command, LIMITS) })?)
    }
}

/// The entries of a tree object, whose ids have `digits` in hexadecimal.
pub fn children(mut tree: &[u8], digits: usize) -> Vec<Node> {
    let next = || {
        let (mode, rest) = split_at_byte(tree, b' ')?;
        let (name, rest) = split_at_byte(rest, 0)?;
        let (id, rest) = rest.split_at_checked(digits / 2)?;
        tree = rest;
        let id = id.iter().map(|byte| format!("{byte:02x}")).collect();
        Some(Node { id, kind: Kind::of_mode(mode), path: encoding::decode_name(name) })
    };
    std::iter::from_fn(next).collect()
}

fn split_at_byte(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|byte| *byte == separator)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

fn stand_in(ours: &Path, theirs: &GitFolder, objects: &[PathBuf]) -> Result<()> {
    fs::write(ours.join("HEAD"), small_file(&theirs.own.join("HEAD")))?;
    for name in LINKED.into_iter().filter(|name| theirs.common.join(name).exists()) {
        symlink(theirs.common.join(name), ours.join(name))?;
    }
    fs::create_dir_all(ours.join("refs"))?;
    fs::create_dir_all(ours.join("objects/info"))?;
    // By links, since the list cannot hold every path.
    let mut alternates = String::new();
    for (index, folder) in objects.iter().enumerate() {
        symlink(folder, ours.join(format!("objects-{index}")))?;
        alternates += &format!("../objects-{index}\n");
    }
    fs::write(ours.join("objects/info/alternates"), alternates)?;
    let config = "[core]\nbare = true\ncommitGraph = false\nrepositoryFormatVersion = 1\n[extensions]\n";
    let their_config = small_file(&theirs.common.join("config")).to_lowercase();
    let formats = ["objectformat = sha256", "refstorage = reftable"].into_iter();
    let in_use = formats.filter(|line| their_config.contains(line)).map(|line| format!("{line}\n"));
    Ok(fs::write(ours.join("config"), config.to_owned() + &String::from_iter(in_use))?)
}

fn output_of(outcome: Outcome) -> Result<Vec<u8>> {
    ensure!(outcome.succeeded(), "git: {}", outcome.complaint());
    Ok(outcome.stdout)
}
