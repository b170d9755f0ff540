//! Where root has no Landlock, programs run as a user who owns nothing but their working folder.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};

use base::files;
use walkdir::WalkDir;

/// Ids that neither Debian, Red Hat nor systemd gives to anyone.
const UNUSED_IDS: std::ops::Range<u32> = 60_600..61_100;

/// Each supervisor has its own, so that programs that run at once cannot touch each other.
#[derive(Clone, Copy)]
pub struct OtherUser {
    pub id: u32,
}

impl OtherUser {
    pub fn for_this_process() -> Self {
        Self { id: UNUSED_IDS.start + std::process::id() % UNUSED_IDS.len() as u32 }
    }

    /// Whether this process can hand `folder` to another user.
    pub fn is_possible(folder: &Path) -> bool {
        let (user, own_group) =
            (Some(Self::for_this_process().id), Some(rustix::process::getegid().as_raw()));
        rustix::process::geteuid().is_root()
            && lchown(folder, user, user).and_then(|()| lchown(folder, Some(0), own_group)).is_ok()
    }

    /// A file with another name elsewhere may be one that a program linked there to be given it.
    pub fn lend(self, folder: &Path) -> io::Result<()> {
        let mut entries = entries_of(folder).filter(|(_, entry)| entry.is_dir() || entry.nlink() == 1);
        entries.try_for_each(|(path, _)| lchown(path, Some(self.id), Some(self.id)))
    }

    /// What was built stays as it is, whoever runs it.
    pub fn take_back(self, folder: &Path) -> io::Result<()> {
        for (path, entry) in entries_of(folder).filter(|(_, entry)| entry.uid() == self.id) {
            lchown(&path, Some(0), Some(0))?;
            let_read(&path, &entry)?;
        }
        Ok(())
    }

    /// For files that the grader wrote, whatever its umask.
    pub fn show(path: &Path) -> io::Result<()> {
        entries_of(path).try_for_each(|(path, entry)| let_read(&path, &entry))
    }

    /// Runs between `fork` and `exec`. Leaving root also drops every capability.
    pub fn become_it(self) -> io::Result<()> {
        // SAFETY: an empty list of groups is not read, and the other calls take no pointer.
        let failed = unsafe {
            libc::setgroups(0, std::ptr::null()) != 0
                || libc::setgid(self.id) != 0
                || libc::setuid(self.id) != 0
        };
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

fn entries_of(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    let paths =
        WalkDir::new(folder).follow_root_links(false).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter_map(|path| path.symlink_metadata().ok().map(|entry| (path, entry)))
}

/// It also drops the set-user-id bit, which must never be on a file of root's that a program made.
fn let_read(path: &Path, entry: &Metadata) -> io::Result<()> {
    let mode = if entry.is_dir() || files::has_run_bit(entry.mode()) { 0o755 } else { 0o644 };
    if entry.is_symlink() { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(mode)) }
}

/// Whether every folder on the way to `path` lets other users through.
pub fn is_reachable_by_others(path: &Path) -> bool {
    let lets_through = |folder: &Path| folder.metadata().is_ok_and(|folder| folder.mode() & 0o001 != 0);
    path.canonicalize().is_ok_and(|real| real.ancestors().chain(path.ancestors()).all(lets_through))
}

/// A folder that other users cannot enter until this is dropped.
pub struct ClosedFolder {
    pub path: PathBuf,
    mode: u32,
}

impl ClosedFolder {
    pub fn new(path: PathBuf) -> io::Result<Self> {
        let folder = Self { mode: path.metadata()?.mode(), path };
        folder.keep_closed().map(|()| folder)
    }

    /// Another grader that ends may have opened it again.
    pub fn keep_closed(&self) -> io::Result<()> {
        match self.path.metadata()?.mode() {
            mode if mode & 0o007 == 0 => Ok(()),
            mode => fs::set_permissions(&self.path, Permissions::from_mode(mode & !0o007)),
        }
    }
}

impl Drop for ClosedFolder {
    fn drop(&mut self) {
        if self.mode & 0o007 != 0 {
            let _ = fs::set_permissions(&self.path, Permissions::from_mode(self.mode));
        }
    }
}
