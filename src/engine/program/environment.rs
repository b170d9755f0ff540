//! Noticing that something was installed, removed or upgraded, since that can change a verdict.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::machine::Machine;
use super::toolchain::Toolchain;
use base::fault::{Blame, Result};
use base::parallel::lock;
use base::{digest, files};

/// Where the system keeps what programs load, include and call, and its lists of packages.
const SYSTEM: [&str; 11] = [
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/include",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/include",
    "/usr/local/share",
    "/usr/share/racket",
    "/var/lib/dpkg/status",
    "/etc/ld.so.cache",
];
/// As deep as `lib/python3.12/site-packages`.
const PACKAGES_DEPTH: usize = 2;
const MOST_ENTRIES: usize = 50_000;

impl Machine {
    /// Of the grader, and of the confinement that it runs programs in.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(digest::of_hashed(&(digest::of_grader().blame_machine()?, self.runner.protection())))
    }

    /// Of `tools`, the system, and the folders that they and `readable` add. Of those in `declared`, every file counts.
    pub(super) fn fingerprint_of(
        &self,
        tools: &[Toolchain],
        readable: &[PathBuf],
        declared: &[PathBuf],
    ) -> String {
        let of_tools = tools.iter().flat_map(|tool| &tool.readable).chain(readable).cloned();
        let paths: BTreeSet<_> = SYSTEM.iter().map(PathBuf::from).chain(of_tools).collect();
        let of_path = |path: PathBuf| {
            let is_watched_whole = declared.contains(&path);
            let key = (path.clone(), is_watched_whole);
            lock(&self.folders).entry(key).or_insert_with(|| of_folder(&path, is_watched_whole)).clone()
        };
        digest::of_parts(tools.iter().map(Toolchain::fingerprint).chain(paths.into_iter().map(of_path)))
    }
}

/// A folder's time changes with its entries, so only folders are looked at, and the packages themselves.
fn of_folder(folder: &Path, is_watched_whole: bool) -> String {
    let is_package = |entry: &DirEntry| {
        entry.path().parent().is_some_and(|above| files::name_of(above).ends_with("-packages"))
    };
    let counts = |entry: &DirEntry| {
        let is_shallow_folder = entry.file_type().is_dir() && entry.depth() <= PACKAGES_DEPTH;
        entry.file_name() != "__pycache__"
            && (entry.depth() == 0 || is_watched_whole || is_shallow_folder || is_package(entry))
    };
    let walk = WalkDir::new(folder).max_depth(if is_watched_whole { usize::MAX } else { PACKAGES_DEPTH + 1 });
    let stamp = |entry: DirEntry| {
        let file = entry.path().metadata().ok()?;
        Some(format!("{} {} {}.{}", entry.path().display(), file.len(), file.mtime(), file.mtime_nsec()))
    };
    let mut stamps: Vec<_> =
        walk.into_iter().filter_entry(counts).flatten().take(MOST_ENTRIES).filter_map(stamp).collect();
    stamps.sort();
    digest::of_parts(stamps)
}
