//! Reading a student's git history.
//!
//! A repository's settings, hooks and filters can make git run programs. So git never opens the student's
//! repository: it opens an empty one of ours that links to their objects and branches, and it is confined.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use base::fault::{self, Blame, Unusable};
use base::files::{self, MIB};
use base::{digest, paths, text};
use engine::handin::{self, CLUTTER, Handin, Scope};
use engine::program::Machine;
use engine::submission::{SubmissionTime, TimeSource};
use engine::trial::Cache;
use sandbox::{End, Job, Limits, Outcome};

const MOST_COMMITS: usize = 5000;
const BORROWED: [&str; 6] = ["HEAD", "objects", "refs", "packed-refs", "reftable", "shallow"];
/// They outrank the student's `.gitattributes`, so files come out as they were committed.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -text -ident -filter -working-tree-encoding\n";
const LIMITS: Limits = Limits { output: 2 * handin::MOST_BYTES, ..Limits::TOOL };

pub struct Repository {
    /// `.git`, or a bare repository.
    store: PathBuf,
    /// Where the hand-in lies in it.
    inside: String,
    /// The hand-in is one file, and not a folder.
    is_file: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub time: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct History {
    /// Those that changed the graded files, the latest first.
    pub commits: Vec<Commit>,
    /// Older ones may be missing, as in a shallow clone.
    pub is_cut: bool,
}

impl Commit {
    pub fn submitted(&self) -> SubmissionTime {
        SubmissionTime { at: self.time, source: TimeSource::GitCommit }
    }
}

impl History {
    pub fn last_by(&self, deadline: Timestamp) -> Option<&Commit> {
        self.commits.iter().find(|commit| commit.time <= deadline)
    }
}

impl Repository {
    pub fn is_bare(folder: &Path) -> bool {
        folder.join("HEAD").is_file() && folder.join("objects").is_dir() && folder.join("refs").is_dir()
    }

    pub fn at(folder: &Path, inside: &str) -> Option<Self> {
        let stores = [folder.join(".git"), folder.into()];
        let store = stores.iter().find(|store| Self::is_bare(store) && !folder.join(".git").is_symlink())?;
        let is_file = folder.join(inside).is_file();
        Some(Self { store: store.canonicalize().ok()?, inside: inside.into(), is_file })
    }

    pub fn inside(&self) -> &str {
        &self.inside
    }

    /// The commits that changed anything in `folder` but the `ignored` files. Both start where the hand-in does.
    pub fn log(&self, machine: &Machine, cache: &Cache, folder: &str, ignored: &[String]) -> Result<History> {
        let place = |path: &str| paths::join(&self.inside, path).trim_end_matches('/').to_owned();
        let mut arguments =
            Vec::from(["log", "--date-order", "--ignore-missing", "--format=%H %ct"].map(String::from));
        arguments.extend([format!("--max-count={MOST_COMMITS}"), "HEAD".into(), "--".into()]);
        arguments.push(literal(&place(folder)));
        arguments.extend(without_clutter());
        arguments.extend(ignored.iter().map(|path| format!(":(exclude,literal){}", place(path))));
        let key = || Ok(digest::of_value(&(&self.store, self.branches(), &arguments)));
        Ok(cache.get_or(key, || self.read_log(machine, &arguments).blame_machine())?)
    }

    fn read_log(&self, machine: &Machine, arguments: &[String]) -> Result<History> {
        let commit = |line: &str| {
            let (id, seconds) = line.split_once(' ')?;
            Some(Commit { id: id.into(), time: Timestamp::from_second(seconds.parse().ok()?).ok()? })
        };
        let log = output_of(self.git(machine, arguments)?)?;
        let commits = String::from_utf8_lossy(&log).lines().map(commit).collect::<Option<Vec<_>>>();
        let commits = commits.context("a commit has no date that can be read")?;
        let boundary = self.small_file("shallow");
        let is_cut =
            commits.len() == MOST_COMMITS || commits.iter().any(|commit| boundary.contains(&commit.id));
        Ok(History { commits, is_cut })
    }

    /// The hand-in as `commit` has it, or `None` if it has none.
    pub fn read(&self, machine: &Machine, commit: &str, scope: Scope) -> fault::Result<Option<Handin>> {
        let git = |words: &[&str], more: Vec<String>| {
            self.git(machine, &words.iter().map(|word| word.to_string()).chain(more).collect::<Vec<_>>())
        };
        let listing = git(&["ls-tree", commit, "--"], vec![literal(&self.inside)]).and_then(output_of);
        let listing = listing.blame_machine()?;
        if listing.is_empty() {
            return Ok(None);
        }
        let is_file = self.is_file || (!self.inside.is_empty() && !listing.starts_with(b"040000"));
        let (folder, only) = match is_file {
            true => (paths::folder_of(&self.inside), paths::name_of(&self.inside)),
            false => (&*self.inside, ""),
        };
        let wanted = [literal(only)].into_iter().chain(without_clutter()).collect();
        let archived =
            git(&["archive", "--format=tar", &format!("{commit}:{folder}"), "--"], wanted).blame_machine()?;
        if archived.end == End::OutputLimit {
            let limit = text::format_size(handin::MOST_BYTES);
            return Err(Unusable(say!("handin.too-large", limit = limit)).into());
        }
        match output_of(archived).blame_machine()? {
            tar if tar.iter().all(|&byte| byte == 0) => Ok(None),
            tar => handin::unpack(commit, &tar, scope).map(Some),
        }
    }

    /// Changes whenever `HEAD` comes to mean another commit.
    fn branches(&self) -> Vec<String> {
        let head = self.small_file("HEAD");
        let branch = head.trim().strip_prefix("ref: ").and_then(paths::contained).unwrap_or_default();
        let others =
            [&branch, "packed-refs", "reftable/tables.list", "shallow"].map(|name| self.small_file(name));
        [head].into_iter().chain(others).collect()
    }

    fn small_file(&self, name: &str) -> String {
        let path = self.store.join(name);
        let is_small = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= 16 * MIB);
        is_small.then(|| files::read_text(&path).ok()).flatten().unwrap_or_default()
    }

    fn git(&self, machine: &Machine, arguments: &[String]) -> Result<Outcome> {
        let ours = machine.runner.temporary_folder()?;
        self.stand_in(ours.path())?;
        let mut command = machine.tool("git")?.command();
        // Its output is the grader's own input, and where programs run as another user, that user is kept out.
        command.trusted = true;
        command.readable.extend([self.store.clone(), ours.path().into()]);
        let variables = [
            ("GIT_DIR", &*ours.path().to_string_lossy()),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
        ];
        command.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
        Ok(machine.run(&Job::new(&command.with_args(arguments), LIMITS))?)
    }

    fn stand_in(&self, folder: &Path) -> Result<()> {
        for name in BORROWED {
            match name {
                "HEAD" => std::fs::write(folder.join(name), self.small_file(name))?,
                _ if self.store.join(name).exists() => symlink(self.store.join(name), folder.join(name))?,
                _ => {}
            }
        }
        let ours = "[core]\nbare = true\ncommitGraph = false\nrepositoryFormatVersion = 1\n[extensions]\n";
        let theirs = self.small_file("config").to_lowercase();
        let formats = ["objectformat = sha256", "refstorage = reftable"].into_iter();
        let in_use = formats.filter(|line| theirs.contains(line)).map(|line| format!("{line}\n"));
        std::fs::write(folder.join("config"), ours.to_owned() + &String::from_iter(in_use))?;
        std::fs::create_dir(folder.join("info"))?;
        Ok(std::fs::write(folder.join("info/attributes"), ATTRIBUTES)?)
    }
}

fn output_of(outcome: Outcome) -> Result<Vec<u8>> {
    ensure!(outcome.succeeded(), "git: {}", outcome.complaint());
    Ok(outcome.stdout)
}

fn literal(path: &str) -> String {
    if path.is_empty() { ".".into() } else { format!(":(literal){path}") }
}

fn without_clutter() -> impl Iterator<Item = String> {
    let folders = CLUTTER.iter().chain(&[".*"]).map(|name| format!(":(exclude,glob)**/{name}/**"));
    folders.chain([":(exclude,glob)**/.*".into()])
}
