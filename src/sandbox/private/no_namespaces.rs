//! `namespaces` for a Unix that is not Linux, which has none.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::protection::Protection;
use crate::wire::Sharing;

pub fn holder() -> Option<PathBuf> {
    None
}

pub enum Namespaces {}

impl Namespaces {
    pub fn enter(_: &Path, _: &Path, _: Sharing) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn show_at(&self, _: &Path, _: &Path) -> io::Result<()> {
        match *self {}
    }

    pub fn set_apart(&self, _: Sharing, _: &Protection) -> io::Result<()> {
        match *self {}
    }

    pub fn real_place(&self, _: &Path) -> PathBuf {
        match *self {}
    }

    pub fn links_to<'a>(&self, _: impl Iterator<Item = &'a Path>) -> BTreeMap<OsString, PathBuf> {
        match *self {}
    }

    pub fn shared_memory(&self) -> u64 {
        match *self {}
    }

    pub fn remove_shared_objects(&self) -> io::Result<()> {
        match *self {}
    }
}
