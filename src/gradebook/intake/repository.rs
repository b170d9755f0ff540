//! A student's git repository. All that git tells of it is kept, so that an unchanged rerun never starts git.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::git::Git;
use super::history::{Commit, History};
use super::log;
use super::snapshot::Snapshot;
use super::store::{self, Store};
use base::digest;
use base::fault::{self, Blame};
use base::files::{self, MIB};
use engine::handin::{self, Handin, Scope, is_clutter};
use engine::program::Machine;
use engine::trial::Cache;

const LARGEST_SNAPSHOT_KEPT: u64 = 8 * MIB;
const MOST_BRANCHES_LISTED: usize = 30;

#[derive(Clone)]
pub struct Repository {
    store: Store,
    /// Where the hand-in lies in it.
    inside: String,
    /// Classmates have checkouts of it too, so its other branches are theirs.
    pub(super) is_shared: bool,
}

/// What git has told of one assignment's repositories.
pub struct GitCache {
    answers: Cache,
    snapshots: PathBuf,
}

/// Reads one repository, and opens it only when the cache lacks an answer.
pub struct Reader<'a> {
    repository: &'a Repository,
    machine: &'a Machine,
    cache: &'a GitCache,
    git: OnceCell<Git<'a>>,
}

/// A commit's files.
pub struct Version {
    /// `None` where it has none.
    pub handin: Option<Handin>,
    pub absent_submodule: Option<String>,
}

impl GitCache {
    pub fn open(folder: &Path) -> Result<Self> {
        let answers = Cache::open(folder, &format!("histories-{}", digest::of_grader()?))?;
        Ok(Self { answers, snapshots: folder.join("commits") })
    }
}

impl Repository {
    pub fn is_bare(folder: &Path) -> bool {
        store::is_git_folder(folder)
    }

    pub fn at(folder: &Path, inside: &str) -> Option<Self> {
        Some(Self { store: Store::of_folder(folder)?, inside: inside.into(), is_shared: false })
    }

    pub fn in_file(file: &Path, inside: &str) -> Option<Self> {
        Some(Self { store: Store::of_file(file)?, inside: inside.into(), is_shared: false })
    }

    /// The one that `path` holds with nothing beside it, in any wrapping of folders and then an archive or a bundle.
    pub fn within(path: &Path) -> Option<Self> {
        if path.is_file() {
            return Self::in_file(path, "");
        }
        Self::at(path, "").or_else(|| {
            let children = files::children(path).ok()?.into_iter();
            let only = children.filter(|child| !is_clutter(&files::name_of(child))).exactly_one().ok()?;
            Self::within(Some(&only).filter(|only| !only.is_symlink())?)
        })
    }

    pub fn has_checkout(&self) -> bool {
        self.store.has_checkout()
    }

    /// The folder that all its worktrees share.
    pub(super) fn common_folder(&self) -> Option<PathBuf> {
        if let Store::Folder(folder) = &self.store { Some(folder.common.clone()) } else { None }
    }

    pub fn reader<'a>(&'a self, machine: &'a Machine, cache: &'a GitCache) -> Reader<'a> {
        Reader { repository: self, machine, cache, git: OnceCell::new() }
    }
}

impl<'a> Reader<'a> {
    /// `folder` is the exercise's, if it names one.
    pub fn history(&self, folder: Option<&str>) -> Result<History> {
        let Repository { store, inside, is_shared } = self.repository;
        let key = digest::of_value(&("history", store.state()?, inside, is_shared, folder));
        if let Some(known) = self.cache.answers.get(|| Ok(key.clone()))? {
            return Ok(known);
        }
        let git = self.git()?;
        let tips = log::tips(git, *is_shared)?;
        let history = log::read(git, &tips, inside, folder.unwrap_or_default(), Timestamp::now())?;
        // What is the future today may not be at the next run.
        if !history.commits.iter().any(Commit::is_from_the_future) {
            self.cache.answers.put(|| Ok(key), &history)?;
        }
        Ok(history)
    }

    /// Those of the files on every branch, from the top of the repository.
    pub fn paths(&self) -> Result<Vec<String>> {
        let Repository { store, is_shared, .. } = self.repository;
        let key = digest::of_value(&("paths", store.state()?, is_shared));
        let list = || -> Result<Vec<String>> {
            let (git, mut paths) = (self.git()?, Vec::new());
            let tips = log::tips(git, *is_shared)?;
            for tip in tips.iter().map(|tip| &tip.id).unique().take(MOST_BRANCHES_LISTED) {
                paths.extend(git.files_in(tip)?.into_iter().map(|(node, _)| node.path));
            }
            Ok(paths.into_iter().filter(|path| !path.split('/').any(is_clutter)).unique().collect())
        };
        Ok(self.cache.answers.get_or(|| Ok(key.clone()), || list().blame_machine())?)
    }

    pub fn version(&self, commit: &Commit, scope: Scope) -> fault::Result<Version> {
        let Snapshot { tar, absent_submodule } = self.snapshot(commit)?;
        let handin = (!tar.is_empty()).then(|| handin::unpack(&commit.id, &tar, scope)).transpose()?;
        Ok(Version { handin, absent_submodule })
    }

    /// A kept one starts with its digest, since a power cut may leave a file short.
    fn snapshot(&self, commit: &Commit) -> fault::Result<Snapshot> {
        let path = self.cache.snapshots.join(digest::of_value(&commit.files));
        let seal = |tar: &[u8]| digest::of_parts([tar]).into_bytes();
        let kept = std::fs::read(&path).unwrap_or_default();
        if let Some((_, tar)) = kept.split_at_checked(seal(&[]).len()).filter(|(own, tar)| *own == seal(tar))
        {
            return Ok(Snapshot { tar: tar.into(), absent_submodule: None });
        }
        let snapshot = Snapshot::take(self.git().blame_machine()?, &commit.files)?;
        if snapshot.absent_submodule.is_none() && snapshot.tar.len() as u64 <= LARGEST_SNAPSHOT_KEPT {
            files::write(&path, [&seal(&snapshot.tar)[..], &snapshot.tar].concat()).blame_machine()?;
        }
        Ok(snapshot)
    }

    fn git(&self) -> Result<&Git<'a>> {
        if let Some(git) = self.git.get() {
            return Ok(git);
        }
        let git = Git::open(self.machine, &self.repository.store)?;
        Ok(self.git.get_or_init(|| git))
    }
}
