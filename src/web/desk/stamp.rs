//! Noticing that files have changed, by their sizes and times.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use base::files;

/// Changes whenever one of some files does, or what one of some folders holds.
#[derive(Default, PartialEq, Hash)]
pub struct Stamp(BTreeMap<PathBuf, (u64, Option<SystemTime>)>);

impl Stamp {
    pub fn of(paths: &[PathBuf]) -> Self {
        let all = paths.iter().flat_map(|path| files::children(path).unwrap_or(vec![path.clone()]));
        let state =
            |path: PathBuf| path.metadata().ok().map(|file| (path, (file.len(), file.modified().ok())));
        Self(all.filter_map(state).collect())
    }

    /// Takes note of a change to some files, so that only others' changes show.
    pub fn accept(&mut self, files: &[PathBuf]) {
        self.0.retain(|path, _| !files.contains(path));
        self.0.append(&mut Self::of(files).0);
    }
}
