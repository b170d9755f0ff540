//! `confine` for a Unix that is not Linux: the limits hold, and nothing is confined.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Protection;
use super::tree::Tree;
use super::wire::Access;

pub struct Confinement;

impl Confinement {
    pub fn enter(_: &Protection) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn prepare(&mut self, _: &Access, _: &Path) -> io::Result<Option<RawFd>> {
        Ok(None)
    }

    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn answer(&self, _: &Path, _: &Tree) {}
}

pub fn landlock_abi() -> u32 {
    0
}

pub fn has_seccomp() -> bool {
    false
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn restrict_child(_: Option<RawFd>) -> io::Result<()> {
    Ok(())
}

pub fn kill(target: i32) {
    // SAFETY: `kill` takes no pointer.
    unsafe { libc::kill(target, libc::SIGKILL) };
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode))
}
