//! Noticing that something was installed, removed or upgraded, since that can change a verdict.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use walkdir::{DirEntry, WalkDir};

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

/// Of the system, and of the runtimes' folders in `readable`. Of those in `declared`, every file counts.
pub fn fingerprint(readable: &[PathBuf], declared: &[PathBuf]) -> String {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, String>>> = LazyLock::new(Mutex::default);
    let paths = SYSTEM.iter().map(PathBuf::from).chain(readable.iter().cloned());
    let of_one = |path: PathBuf| {
        lock(&KNOWN).entry(path.clone()).or_insert_with(|| of_folder(&path, declared.contains(&path))).clone()
    };
    digest::of_parts(paths.map(of_one))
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
