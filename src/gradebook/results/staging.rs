//! Replacing all of an output folder's files together, or none.
//!
//! New files are first written aside. Then a list of them is saved, and from that moment they count: a process that a
//! kill of ours does not reach moves them into place, and if that dies too, the next to lock the folder finishes it.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use base::files;
use base::parallel::lock;

/// The name is one that the folder's `.gitignore` leaves out.
const FOLDER: &str = ".tmp-staged";
const LIST: &str = "renames.json";

/// From and to, within the output folder.
type Rename = (PathBuf, PathBuf);

pub struct Staging {
    root: PathBuf,
    renames: Mutex<Vec<Rename>>,
}

impl Staging {
    /// The caller holds the lock of `root`.
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), renames: Mutex::default() }
    }

    /// Does nothing if the file holds just that already.
    pub fn write(&self, path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
        if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
            return Ok(());
        }
        ensure!(!path.is_dir(), "cannot write {}, which is a folder; move it away", path.display());
        let target = path.strip_prefix(&self.root)?;
        let draft = self.root.join(self.add(|draft| (draft, target.into()))?);
        fs::write(draft, contents).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        let target = path.strip_prefix(&self.root)?;
        if path.exists() { self.add(|aside| (target.into(), aside)).map(drop) } else { Ok(()) }
    }

    /// Returns the new name that `rename` was given.
    fn add(&self, rename: impl FnOnce(PathBuf) -> Rename) -> Result<PathBuf> {
        let mut renames = lock(&self.renames);
        if renames.is_empty() {
            let folder = self.root.join(FOLDER);
            fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let name = Path::new(FOLDER).join(renames.len().to_string());
        renames.push(rename(name.clone()));
        Ok(name)
    }

    pub fn commit(self) -> Result<()> {
        let renames = std::mem::take(&mut *lock(&self.renames));
        if renames.is_empty() {
            return Ok(());
        }
        let in_full: Vec<_> =
            renames.iter().map(|(from, to)| (self.root.join(from), self.root.join(to))).collect();
        for (_, to) in &in_full {
            let folder = files::folder_of(to);
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        files::write(&self.root.join(FOLDER).join(LIST), serde_json::to_vec(&renames)?)?;
        // Whatever this leaves undone is done next, with an error that names the file.
        let _ = sandbox::rename_apart(&in_full);
        finish(&self.root)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let folder = self.root.join(FOLDER);
        if !folder.join(LIST).exists() {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// Moves into place what was committed, and throws away what was not.
pub fn finish(root: &Path) -> Result<()> {
    let folder = root.join(FOLDER);
    if !folder.exists() {
        return Ok(());
    }
    let is_inside = |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    for (from, to) in files::read_json::<Vec<Rename>>(&folder.join(LIST))?.unwrap_or_default() {
        ensure!(is_inside(&from) && is_inside(&to), "{} is damaged; remove it", folder.display());
        let (from, to) = (root.join(from), root.join(to));
        if from.exists() {
            fs::rename(&from, &to).with_context(|| format!("cannot write {}", to.display()))?;
        }
    }
    fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))
}
