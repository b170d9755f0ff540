//! One published copy of the course and the term.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::student::Downloads;
use base::files;
use base::messages::Lang;
use engine::course::toml_file::TomlFile;
use engine::course::{Course, Exercise};
use gradebook::Batch;
use gradebook::term::Term;
use sandbox::Runner;

pub(super) const ABOUT: &str = "edition.json";
pub(super) const CASES: &str = "cases";
pub(super) const FILES: &str = "files";

pub struct Edition {
    pub number: i64,
    pub term: Term,
    /// Of the results folder.
    pub lang: Lang,
    /// The folder that its course was copied from, or "embedded".
    pub course_label: String,
    pub downloads: Downloads,
    folder: PathBuf,
    /// By the assignment's name.
    exercises: HashMap<String, Exercise>,
    digests: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct About {
    /// Where the teacher keeps it.
    pub term_file: PathBuf,
    pub term_text: String,
    pub course_label: String,
    pub lang: Lang,
    /// For each assignment that is graded, a digest of its exercise. A result is tied to that.
    pub digests: BTreeMap<String, String>,
}

pub(super) fn folder_of(folder: &Folder, number: i64) -> PathBuf {
    folder.own("published").join(number.to_string())
}

pub(super) fn batch_file(edition: &Path, assignment: &str) -> PathBuf {
    edition.join("batches").join(format!("{assignment}.json"))
}

impl Edition {
    pub fn open(folder: &Folder, number: i64) -> Result<Self> {
        let folder = folder_of(folder, number);
        let gone = || format!("{} is gone; restore it, or run `gabarito publish`", folder.display());
        let About { term_file, term_text, course_label, lang, digests } =
            files::read_json(&folder.join(ABOUT))?.with_context(gone)?;
        let term = Term::with_copies(TomlFile::of_text(&term_file, term_text), Some(folder.join(FILES)))?;
        let (course, mut exercises) = (Course::open(&folder.join(CASES))?, HashMap::new());
        for assignment in &term.assignments {
            // A frozen assignment keeps its statement for as long as its exercise still loads.
            match course.exercise(assignment.exercise()) {
                Ok(exercise) if assignment.is_graded() => exercises.insert(assignment.name.clone(), exercise),
                Err(error) if digests.contains_key(&assignment.name) => return Err(error),
                _ => None,
            };
        }
        Ok(Self {
            number,
            term,
            lang,
            course_label,
            downloads: Downloads::default(),
            folder,
            exercises,
            digests,
        })
    }

    pub fn exercise_of(&self, assignment: &str) -> Option<&Exercise> {
        self.exercises.get(assignment)
    }

    /// `None` unless the assignment is graded under this edition.
    pub fn digest_of(&self, assignment: &str) -> Option<&str> {
        self.digests.get(assignment).map(String::as_str)
    }

    /// With the hand-ins that came another way than through the server, as they were graded when it was published.
    pub fn batch_of(&self, assignment: &str) -> Result<Option<Batch>> {
        let read = |_| Ok(Batch::from_json(&std::fs::read(batch_file(&self.folder, assignment))?)?);
        self.digest_of(assignment).map(read).transpose()
    }

    /// Keeps students' programs out of the teacher's own copies too.
    pub fn hide_from(&self, runner: &Runner) -> Result<()> {
        runner.hide(files::folder_of(self.term.path()));
        runner.close(self.course_label.as_ref())
    }
}
