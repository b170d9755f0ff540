//! The names in an output folder.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::migrations;
use super::pages::GENERATOR;
use super::staging::{self, Staging};
use base::files;

/// The policy as the last run applied it, with the files that it names.
pub const APPLIED: &str = "applied.json";
pub const CACHE: &str = ".cache";
/// For Moodle, where a teacher's own comment keeps ours out of the worksheet.
pub const COMMENTS_WORKSHEET: &str = "worksheet-comments.csv";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
/// An assignment's marks, for as long as it is frozen.
pub const FROZEN: &str = "frozen.json";
pub const GITIGNORE: &str = ".gitignore";
/// The hand-ins of the last run, each with the names of its records.
pub const GRADED: &str = "graded.json";
pub const GRADES: &str = "grades.csv";
pub const HISTORY: &str = "history.csv";
pub const INDEX: &str = "index.html";
pub const MOVED: &str = "moved.html";
pub const RECORDS: &str = "records";
pub const RESULTS: &str = "results.json";
pub const REVIEWS: &str = "reviews";
pub const RUN: &str = "run.toml";
/// What the runs so far saw of the marks file.
pub const SEEN: &str = "marks-seen.json";
pub const WORKSHEET: &str = "worksheet.csv";

const NOT_FOR_GIT: &str = "\
# Each review changes these, so two reviewers' copies would conflict in them. `gabarito review`, `class` and
# `term` write them from the rest. This file is yours to edit.
grades.csv
results.json
index.html
moved.html
feedback/
feedback.zip
worksheet.csv
worksheet-comments.csv
worksheet-written.json
history.csv
.cache/
.tmp*
";

/// Where one assignment's results are.
#[derive(Clone)]
pub struct AssignmentFolder {
    pub name: String,
    pub path: PathBuf,
    pub reviews: PathBuf,
    /// The term's folder, or else its own.
    pub root: PathBuf,
}

impl AssignmentFolder {
    pub fn is_in_term(&self) -> bool {
        self.path != self.root
    }

    pub fn of_class(out: &Path, exercise: &str) -> Self {
        Self { name: exercise.into(), path: out.into(), reviews: out.join(REVIEWS), root: out.into() }
    }

    pub fn in_term(out: &Path, name: &str) -> Self {
        let reviews = out.join(REVIEWS).join(name);
        Self { name: name.into(), path: out.join(name), reviews, root: out.into() }
    }
}

/// The term's folder, if these are the reviews of one of its assignments.
pub fn term_of_reviews(reviews: &Path) -> Option<&Path> {
    reviews.parent().filter(|all| all.ends_with(REVIEWS))?.parent()
}

/// Keeps a run and a desk from writing the folder at once, until it is dropped. Some network file systems have
/// no locks.
pub fn lock(out: &Path) -> Result<Option<File>> {
    let lock = File::open(out).ok().filter(|folder| folder.lock().is_ok());
    staging::finish(out).map(|()| lock)
}

pub fn prepare_for_git(out: &Path, staging: &Staging) -> Result<()> {
    let path = out.join(GITIGNORE);
    let lines = if path.exists() { migrations::gitignore_with_moved(out) } else { Some(NOT_FOR_GIT.into()) };
    lines.map_or(Ok(()), |lines| staging.write(&path, lines))
}

/// The page of a student who is no longer in the class would show an outdated mark.
pub fn remove_pages_but<'a>(
    current: impl Iterator<Item = &'a String>,
    out: &Path,
    staging: &Staging,
) -> Result<()> {
    let current: HashSet<_> = current.map(|page| out.join(page)).collect();
    for page in files::children(&out.join("feedback")).unwrap_or_default() {
        let is_ours = || std::fs::read_to_string(&page).is_ok_and(|html| html.contains(GENERATOR));
        if !current.contains(&page) && is_ours() {
            staging.remove(&page)?;
        }
    }
    Ok(())
}
