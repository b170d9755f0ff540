//! A program that waits in a system call: its memory, and the files that it means.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use crate::os;
use crate::private::TemporaryFolder;

pub struct Caller<'a> {
    pub pid: u32,
    pub folder: &'a Path,
    pub temporary: &'a TemporaryFolder,
}

pub enum Decision {
    Done,
    LetThrough,
    /// The call returns a copy of this descriptor, closed on `exec` if so marked.
    Opened(OwnedFd, bool),
}

pub fn link_to(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

impl Caller<'_> {
    /// Up to `length` bytes of its memory.
    pub fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let filled = File::open(format!("/proc/{}/mem", self.pid))?.read_at(&mut bytes, address)?;
        bytes.truncate(filled);
        Ok(bytes)
    }

    pub fn path_at(&self, address: u64) -> io::Result<PathBuf> {
        let bytes = self.read(address, libc::PATH_MAX as usize)?;
        Ok(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into())
    }

    /// The file that the caller means, if it lies inside the working or the temporary folder. With no
    /// path, that is the descriptor itself.
    pub fn own_file(&self, descriptor: u64, path_address: u64, follow: bool) -> io::Result<OwnedFd> {
        let own_proc = PathBuf::from(format!("/proc/{}", self.pid));
        let mut path = match descriptor as i32 {
            libc::AT_FDCWD => own_proc.join("cwd"),
            descriptor => own_proc.join(format!("fd/{descriptor}")),
        };
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        if path_address != 0 {
            let given = self.path_at(path_address)?;
            path = given
                .strip_prefix("/proc/self")
                .map_or_else(|_| path.join(&given), |rest| own_proc.join(rest));
            flags.set(OFlags::NOFOLLOW, !follow);
        }
        let file = os::open(&path, flags.bits() as i32, 0)?;
        let place = fs::read_link(link_to(&file))?;
        let is_inside = |folder: &Path| place.starts_with(folder) && place != folder;
        if is_inside(self.folder) || self.temporary.names().any(is_inside) {
            return Ok(file);
        }
        Err(io::Error::from_raw_os_error(libc::EPERM))
    }
}
