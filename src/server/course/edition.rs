//! One published copy of the course and the term.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::copying::Layout;
use super::history;
use super::origin::OwnFiles;
use crate::folder::Folder;
use crate::student::Downloads;
use crate::workers::Shipments;
use base::files;
use base::messages::Lang;
use engine::course::toml_file::TomlFile;
use engine::course::{Course, Exercise};
use gradebook::term::Term;
use gradebook::{Batch, Person, Register};
use sandbox::Runner;

pub(super) const ABOUT: &str = "edition.json";
/// The folder with its copy of the teacher's files.
pub(super) const SOURCE: &str = "source";
pub const ALL: &str = "published";

pub struct Edition {
    pub number: i64,
    pub term: Term,
    /// Of the results folder.
    pub lang: Lang,
    /// The folder in which the teacher keeps the course, or "embedded".
    pub course_label: String,
    pub downloads: Downloads,
    pub shipments: Shipments,
    pub(super) layout: Layout,
    pub(super) own_files: OwnFiles,
    pub(super) digests: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// By the assignment's name.
    exercises: HashMap<String, Exercise>,
    /// Its folder stays for as long as any process holds this.
    _in_use: File,
}

#[derive(Serialize, Deserialize)]
pub(super) struct About {
    pub layout: Layout,
    pub lang: Lang,
    /// For each assignment that is graded, a digest of its exercise. A result is tied to that.
    pub digests: BTreeMap<String, String>,
}

pub(super) fn folder_of(folder: &Folder, number: i64) -> PathBuf {
    folder.own(ALL).join(number.to_string())
}

pub(super) fn batch_file(edition: &Path, assignment: &str) -> PathBuf {
    edition.join("batches").join(format!("{assignment}.json"))
}

/// It goes by the name of the teacher's file, from which its `handins` start.
pub(super) fn term_in(source: &Path, layout: &Layout, own_files: &OwnFiles) -> Result<Term> {
    let copy = source.join(&layout.term_file);
    let file = TomlFile::of_text(&own_files.term_file, files::read_text(&copy)?);
    Term::with_copies(file, Some(files::folder_of(&copy).into()))
}

/// Those before the latest that nothing uses. One that cannot be removed now is tried again later.
pub fn remove_old(folder: &Folder) {
    let Ok(Some(latest)) = folder.db.read(history::latest_number) else { return };
    for place in files::children(&folder.own(ALL)).unwrap_or_default() {
        if files::name_of(&place).parse::<i64>().is_ok_and(|number| number < latest)
            && let Ok(unused) = File::open(&place)
            && unused.try_lock().is_ok()
        {
            let _ = std::fs::remove_dir_all(&place);
        }
    }
}

impl Edition {
    pub fn open(folder: &Folder, number: i64) -> Result<Self> {
        Self::open_for(folder, number, OwnFiles::remembered(folder)?.context("nothing is published yet")?)
    }

    pub(super) fn open_for(folder: &Folder, number: i64, own_files: OwnFiles) -> Result<Self> {
        let folder = folder_of(folder, number);
        let gone = || format!("{} is gone; restore it, or run `gabarito publish`", folder.display());
        let in_use = File::open(&folder).with_context(gone)?;
        in_use.lock_shared()?;
        let About { layout, lang, digests } = files::read_json(&folder.join(ABOUT))?.with_context(gone)?;
        let term = term_in(&folder.join(SOURCE), &layout, &own_files)?;
        let (course, mut exercises) =
            (Course::open(&folder.join(SOURCE).join(&layout.cases))?, HashMap::new());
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
            course_label: own_files.course_label(),
            downloads: Downloads::default(),
            shipments: Shipments::default(),
            layout,
            own_files,
            digests,
            folder,
            exercises,
            _in_use: in_use,
        })
    }

    pub fn source(&self) -> PathBuf {
        self.folder.join(SOURCE)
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
        let read = |_| {
            let mut batch = Batch::from_json(&files::read(&batch_file(&self.folder, assignment))?)?;
            batch.about.course.clone_from(&self.course_label);
            Ok(batch)
        };
        self.digest_of(assignment).map(read).transpose()
    }

    /// Those of its roster. `out` is the results folder.
    pub(super) fn students(&self, out: &Path) -> Result<Vec<Person>> {
        self.term.students(&mut Register::load(out)?, out)
    }

    /// Keeps students' programs out of the teacher's own copies too.
    pub fn hide_from(&self, runner: &Runner) -> Result<()> {
        self.own_files.hide_from(runner, &self.term)
    }
}
