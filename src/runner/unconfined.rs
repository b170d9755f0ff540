//! `confine` for a Unix that is not Linux: the limits hold, and nothing is confined.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::path::Path;

use super::protection::Protection;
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

pub fn restrict_child(_: Option<RawFd>) -> io::Result<()> {
    Ok(())
}
