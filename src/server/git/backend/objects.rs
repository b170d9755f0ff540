//! Reading a repository's trees and files, all through one process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::process::Running;
use crate::http::Refusal;
use base::files::MIB;

const ID_BYTES: usize = 20;
/// Room for tens of thousands of entries.
const LARGEST_TREE: u64 = 2 * MIB;

pub struct Objects {
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
    _git: Running,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub name: Vec<u8>,
    pub mode: Mode,
    pub id: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Folder,
    File,
    Executable,
    Link,
    Submodule,
}

impl Objects {
    pub fn open(mut git: Command) -> Result<Self> {
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped());
        let mut git = Running::start(git)?;
        let (questions, answers) = git.child.stdin.take().zip(git.child.stdout.take()).context("no pipes")?;
        Ok(Self { questions, answers: BufReader::new(answers), _git: git })
    }

    /// One of more than `most` bytes is refused as too large, and never held in memory.
    pub fn read(&mut self, name: &str, most: u64) -> Result<Vec<u8>> {
        self.questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.with_context(|| format!("git cannot read {name}: {}", header.trim()))?;
        let (mut with_newline, mut bytes) = (self.answers.by_ref().take(size + 1), Vec::new());
        if size > most {
            std::io::copy(&mut with_newline, &mut std::io::sink())?;
            return Err(Refusal::too_large().into_error());
        }
        ensure!(with_newline.read_to_end(&mut bytes)? as u64 == size + 1, "git stopped within {name}");
        bytes.pop();
        Ok(bytes)
    }

    /// What lies directly in a tree, or at the top of a commit.
    pub fn list(&mut self, id: &str) -> Result<Vec<Entry>> {
        let tree = self.read(&format!("{id}^{{tree}}"), LARGEST_TREE)?;
        let (mut rest, mut entries) = (&tree[..], Vec::new());
        while !rest.is_empty() {
            entries.push(take_entry(&mut rest).with_context(|| format!("the tree of {id} is damaged"))?);
        }
        Ok(entries)
    }
}

/// Each is `MODE NAME`, a zero and the id.
fn take_entry(rest: &mut &[u8]) -> Option<Entry> {
    let (space, zero) =
        (rest.iter().position(|byte| *byte == b' ')?, rest.iter().position(|byte| *byte == 0)?);
    let mode = match &rest[..space] {
        b"40000" | b"040000" => Mode::Folder,
        b"100755" => Mode::Executable,
        b"120000" => Mode::Link,
        b"160000" => Mode::Submodule,
        _ => Mode::File,
    };
    let name = rest.get(space + 1..zero)?.to_vec();
    let (id, after) = rest[zero + 1..].split_at_checked(ID_BYTES)?;
    *rest = after;
    Some(Entry { name, mode, id: id.iter().map(|byte| format!("{byte:02x}")).collect() })
}
