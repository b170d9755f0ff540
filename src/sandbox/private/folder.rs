//! A run's temporary folder: its `TMPDIR` and, in namespaces, its `/tmp` and `/dev/shm` too.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::{os, scratch};

/// Where programs put temporary files by name.
pub const SHARED_FOLDERS: [&str; 3] = ["/tmp", "/dev/shm", "/var/tmp"];

pub struct TemporaryFolder {
    pub path: PathBuf,
    /// It is mounted over the shared folders.
    is_mounted: bool,
    /// The links that it holds between runs, by name.
    links: BTreeMap<OsString, PathBuf>,
}

impl TemporaryFolder {
    pub fn new(path: PathBuf, is_mounted: bool) -> Self {
        Self { path, is_mounted, links: BTreeMap::new() }
    }

    /// The paths by which a program knows it.
    pub fn names(&self) -> impl Iterator<Item = &Path> {
        SHARED_FOLDERS.iter().filter(|_| self.is_mounted).map(Path::new).chain([&*self.path])
    }

    /// Its time of change is set to zero whenever it is clean, so one `stat` spares a plain case the cleaning.
    /// Another user who was lent it could have set that time too.
    fn is_untouched(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|folder| folder.mtime() == 0 && folder.uid() == rustix::process::geteuid().as_raw())
    }

    /// Leaves it holding just `links`.
    pub fn prepare(&mut self, links: BTreeMap<OsString, PathBuf>) -> io::Result<()> {
        if self.links == links && self.is_untouched() {
            return Ok(());
        }
        scratch::empty(&self.path)?;
        links
            .iter()
            .try_for_each(|(name, target)| std::os::unix::fs::symlink(target, self.path.join(name)))?;
        self.links = links;
        os::set_times_to_zero(&self.path)
    }

    /// The space that the run's files take, counting no further than past `enough`.
    pub fn size(&self, enough: u64) -> u64 {
        let of_links = self.links.len() as u64 * scratch::BLOCK;
        if self.is_untouched() {
            0
        } else {
            scratch::size(&self.path, enough + of_links).saturating_sub(of_links)
        }
    }

    pub fn clean(&mut self) -> io::Result<()> {
        self.prepare(self.links.clone())
    }

    /// Where a path directly inside one of the shared folders is kept, when there are no namespaces.
    pub fn stand_in_for(&self, path: &Path) -> Option<PathBuf> {
        let is_shared = SHARED_FOLDERS.iter().any(|shared| path.parent() == Some(Path::new(shared)));
        path.file_name().filter(|_| is_shared).map(|name| self.path.join(name))
    }
}
