//! A bare repository on the server's disk.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::process::{self, Running};
use base::files::{self, MIB};

const LONGEST_ANSWER: u64 = MIB;

#[derive(Clone)]
pub struct Repository {
    /// Absolute.
    pub path: PathBuf,
}

/// While it exists, nothing else writes to the repository.
pub struct Held {
    pub usage: Usage,
    _lock: File,
}

#[derive(Default)]
pub struct Usage {
    pub bytes: u64,
    pub refs: usize,
    pub packs: usize,
}

/// What a git that was killed leaves behind. A lock would block the next push.
fn is_left_over(inner: &Path) -> bool {
    let (name, extension) = (files::name_of(inner), files::extension_of(inner));
    let is_temporary = name.starts_with("tmp_") || name.starts_with(".tmp") || extension == "keep";
    extension == "lock" || (inner.starts_with("objects") && is_temporary)
}

impl Repository {
    /// It is made, with no commit, if it does not exist. Its first branch is `main`.
    pub fn at(path: PathBuf) -> Result<Self> {
        if !path.join("HEAD").exists() {
            for folder in ["objects/info", "objects/pack", "refs/heads"] {
                files::create_durably(&path.join(folder))?;
            }
            let repository = Self { path: path.clone() };
            let _held = repository.hold()?;
            files::write_durably(&path.join("config"), "[core]\n\tbare = true\n")?;
            files::write_durably(&path.join("HEAD"), "ref: refs/heads/main\n")?;
        }
        Ok(Self { path })
    }

    /// Waits for any other writer, and then clears away what a killed one left.
    pub fn hold(&self) -> Result<Held> {
        let lock = File::open(&self.path).with_context(|| format!("cannot open {}", self.path.display()))?;
        lock.lock()?;
        let (mut usage, mut entries) = (Usage::default(), WalkDir::new(&self.path).into_iter());
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let inner = entry.path().strip_prefix(&self.path)?;
            match (is_left_over(inner), entry.file_type().is_dir()) {
                (true, true) => {
                    entries.skip_current_dir();
                    std::fs::remove_dir_all(entry.path())?;
                }
                (true, false) => std::fs::remove_file(entry.path())?,
                (false, true) => {}
                (false, false) => {
                    usage.bytes += entry.metadata().map_or(0, |about| about.len());
                    usage.refs += usize::from(inner.starts_with("refs"));
                    usage.packs += usize::from(files::extension_of(inner) == "pack");
                }
            }
        }
        Ok(Held { usage, _lock: lock })
    }

    /// The commit of a branch. Refs are never packed here, so each is a file.
    pub fn tip(&self, branch: &str) -> Option<String> {
        let written = std::fs::read_to_string(self.path.join("refs/heads").join(branch)).ok()?;
        Some(written.trim().to_owned())
    }

    pub fn git(&self) -> Command {
        process::git(&self.path)
    }

    /// The first MiB of what that command of git prints.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.run_as(self.git(), arguments, input)
    }

    pub(super) fn run_as(&self, mut git: Command, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let (mut stdin, mut stderr) = (self.scratch_file()?, self.scratch_file()?);
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        git.args(arguments).stdin(stdin).stderr(stderr.try_clone()?);
        let (mut running, mut output) = (Running::start(git)?, Vec::new());
        let mut stdout = running.child.stdout.take().context("git has no output")?;
        stdout.by_ref().take(LONGEST_ANSWER).read_to_end(&mut output)?;
        std::io::copy(&mut stdout, &mut std::io::sink())?;
        let (status, mut complaint) = (running.child.wait()?, Vec::new());
        stderr.rewind().and_then(|()| stderr.take(2000).read_to_end(&mut complaint))?;
        ensure!(status.success(), "git {}: {status}: {}", arguments[0], String::from_utf8_lossy(&complaint));
        Ok(output)
    }

    /// Joins its packs, without what no branch or tag leads to. The caller holds the repository.
    pub fn repack(&self) -> Result<()> {
        self.run(&["repack", "-a", "-d", "-l", "-n", "-q"], b"").map(drop)
    }

    /// It has no name, so nothing is left of it after a kill.
    pub(super) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.path).with_context(|| format!("cannot write in {}", self.path.display()))
    }
}
