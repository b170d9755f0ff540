//! What was published on the page, and is not in the teacher's own files. Publishing those would undo it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::copying;
use super::repository::CourseRepository;
use base::text;
use engine::handin::File;

/// Three copies of the course.
pub struct Versions<'v> {
    /// The commit of the teacher's own files, as they were last published.
    pub base: &'v str,
    pub published: &'v Path,
    pub own: &'v Path,
}

impl Versions<'_> {
    /// `scratch` is a folder to work in.
    pub fn undone(&self, repository: &CourseRepository, scratch: &Path) -> Result<Vec<PathBuf>> {
        if repository.published.as_deref() == Some(self.base) || !repository.has(self.base) {
            return Ok(Vec::new());
        }
        let base = tempfile::tempdir_in(scratch)?;
        repository.check_out(self.base, base.path())?;
        let mut paths = copying::differing(self.published, self.own)?;
        paths.retain(|path| {
            let [base, published, own] = [base.path(), self.published, self.own].map(|top| top.join(path));
            !keeps_change(repository, &base, &published, &own)
        });
        Ok(paths)
    }
}

/// Whether `own` has all that changed from `base` to `published`.
fn keeps_change(repository: &CourseRepository, base: &Path, published: &Path, own: &Path) -> bool {
    let merged = || {
        let [own, base, published] = [own, base, published].map(Path::to_string_lossy);
        repository.git.run(&["merge-file", "--stdout", "--ours", &own, &base, &published], b"").ok()
    };
    match [base, published, own].map(|path| File::read(path).ok()) {
        [base, published, _] if base == published => true,
        [base, Some(published), Some(own)] => {
            let before = base.as_ref().map_or(&[][..], |base| &base.bytes);
            let keeps_mode = own.executable == published.executable
                || base.as_ref().is_some_and(|base| base.executable == published.executable);
            // Git alone would take any edit of the same lines for the change, and the lines alone any place for its place.
            keeps_mode
                && keeps_lines(before, &published.bytes, &own.bytes)
                && (base.is_none() || merged().is_some_and(|merged| merged == *own.bytes))
        }
        _ => false,
    }
}

/// Whether `own` adds each line that `published` adds, and removes each that it removes.
fn keeps_lines(base: &[u8], published: &[u8], own: &[u8]) -> bool {
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (version, bytes) in [base, published, own].into_iter().enumerate() {
        text::lines(bytes).for_each(|line| counts.entry(line.trim_ascii()).or_default()[version] += 1);
    }
    let is_kept = |&[base, published, own]: &[usize; 3]| {
        (published <= base || own >= published) && (published >= base || own <= published)
    };
    counts.values().all(is_kept)
}
