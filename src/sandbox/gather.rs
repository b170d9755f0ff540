//! Files that a run writes under names which are not known beforehand.

use std::fs;
use std::io;
use std::path::Path;

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::job::{Limits, Written};
use super::workspace::read_back;

/// Which files to read back. Those that the command brings, and that would count, stay out of the run.
#[derive(Clone, Copy)]
pub struct Gather<'a> {
    /// They all lie under it.
    pub folder: &'a str,
    /// Takes a path from the working folder.
    pub is_named: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Each has this text, which tells it from a program's own data of a like name.
    pub holding: &'a str,
}

impl Gather<'_> {
    pub(crate) fn may_lead_through(&self, path: &Path) -> bool {
        Path::new(self.folder).starts_with(path) || path.starts_with(self.folder)
    }

    /// Whether `original` would count, were it at `path`.
    pub(crate) fn would_take(&self, path: &Path, original: &Path) -> bool {
        (self.is_named)(path)
            && original.is_file()
            && fs::read(original).is_ok_and(|bytes| bytes.contains_str(self.holding))
    }

    /// In the order of their names. Each is within the limit on output, and all together within that on disk.
    pub(crate) fn read(&self, folder: &Path, limits: &Limits) -> io::Result<Vec<Written>> {
        let within = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| self.may_lead_through(&within(entry.path()))).flatten();
        let named = entries.map(|entry| within(entry.path())).filter(|path| (self.is_named)(path));
        let (mut found, mut room) = (Vec::new(), limits.disk);
        for path in named {
            if let Written::File(bytes) = read_back(folder, &path.to_string_lossy(), limits.output.min(room))?
            {
                room -= bytes.len() as u64;
                found.extend(bytes.contains_str(self.holding).then_some(Written::File(bytes)));
            }
        }
        Ok(found)
    }
}
