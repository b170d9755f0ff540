//! `confine` for a Unix that is not Linux: the limits hold, and nothing is confined.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::path::Path;

use rustix::process::{Resource, Rlimit};

use super::private::TemporaryFolder;
use super::protection::Protection;
use super::tree::Tree;
use super::wire::Access;

pub struct Confinement {
    pub has_filter: bool,
    pub has_fixed_addresses: bool,
}

impl Confinement {
    pub fn enter(_: &Protection) -> io::Result<Self> {
        Ok(Self { has_filter: false, has_fixed_addresses: false })
    }

    pub fn prepare(&mut self, _: &Access, _: [&Path; 2], _: Option<&Path>) -> io::Result<Option<RawFd>> {
        Ok(None)
    }

    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn equip_fork(&self, _: &[(RawFd, RawFd)], _: &[(Resource, Rlimit)]) -> io::Result<i32> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn answer(&self, _: &Path, _: &TemporaryFolder, _: &Tree) {}
}

pub fn landlock_abi() -> u32 {
    0
}

pub fn has_seccomp() -> bool {
    false
}

pub fn restrict_child(_: Option<RawFd>, _: bool) -> io::Result<()> {
    Ok(())
}

pub fn fix_addresses(_: bool) -> bool {
    false
}
