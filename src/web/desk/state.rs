//! What the desk holds between requests: what it has read of the folder, and nothing of any reviewer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use anyhow::{Context, Result, ensure};

use super::assignment::{Assignment, run_files};
use super::command::Gone;
use super::pages;
use super::stamp::Stamp;
use crate::pages::Pages;
use base::digest;
use base::messages::Lang;
use base::parallel::lock;
use gradebook::results::{self, APPLIED, AssignmentFolder, Remembered};

/// A run may replace the folder's files while they are being read.
const READINGS: usize = 3;

pub struct Desk {
    pub(super) root: PathBuf,
    pub(super) jobs: usize,
    contents: Mutex<Contents>,
    english: Pages,
    portuguese: Pages,
    /// Why the gradebook could not be brought up to date.
    pub(super) trouble: Mutex<Option<String>>,
    /// Each command holds it to read, so whoever holds it to write knows that none is under way.
    pub(super) commands: RwLock<()>,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    pub is_class: bool,
    pub lang: Option<Lang>,
    pub slots: Vec<Arc<Slot>>,
    stamp: Option<Arc<Stamp>>,
}

/// An assignment, which is read only when it is asked for.
pub(super) struct Slot {
    pub folder: AssignmentFolder,
    /// As it was last known, so that it is watched even while it cannot be read.
    marks_path: Mutex<PathBuf>,
    opened: Mutex<Option<Assignment>>,
}

impl Desk {
    /// The folder need not hold any results yet.
    pub fn open(root: &Path, jobs: usize) -> Result<Self> {
        Ok(Self {
            root: root.into(),
            jobs,
            contents: Mutex::default(),
            english: pages::templates_in(Lang::En)?,
            portuguese: pages::templates_in(Lang::Pt)?,
            trouble: Mutex::default(),
            commands: RwLock::default(),
        })
    }

    /// Reads every assignment now, so that what is wrong with the folder is told at the start.
    pub fn require_handins(&self) -> Result<()> {
        let mut has_handins = false;
        for slot in self.contents()?.slots {
            has_handins |= slot.with(self.jobs, |assignment| Ok(!assignment.stored.policy.is_typed))?;
        }
        ensure!(has_handins, "{} has no hand-ins that may be reviewed", self.root.display());
        Ok(())
    }

    pub(super) fn pages(&self, lang: Lang) -> &Pages {
        match lang {
            Lang::En => &self.english,
            Lang::Pt => &self.portuguese,
        }
    }

    /// That of the students' pages, whatever a reviewer's.
    pub(super) fn lang_of_results(&self) -> Lang {
        self.contents().ok().and_then(|contents| contents.lang).unwrap_or_else(Lang::of_locale)
    }

    fn stamp(&self) -> Stamp {
        Stamp::of(&[self.root.join(APPLIED)])
    }

    /// An assignment that is still there keeps what has been read of it.
    pub(super) fn contents(&self) -> Result<Contents> {
        let (mut contents, stamp) = (lock(&self.contents), self.stamp());
        if contents.stamp.as_deref() != Some(&stamp) {
            let run = Remembered::load(&self.root)?;
            let is_class = run.term.is_none() && run.exercise.is_some();
            let has_results = self.root.join(APPLIED).exists() || self.root.join(results::GRADES).exists();
            let folders = if has_results { results::assignments_in(&self.root)? } else { Vec::new() };
            let slot = |folder: AssignmentFolder| {
                let known = contents.slots.iter().find(|slot| slot.folder.name == folder.name);
                known.cloned().unwrap_or_else(|| Slot::new(folder).into())
            };
            let slots = folders.into_iter().map(slot).collect();
            // A run that is half way through its files has not said yet what they are of.
            let stamp = (is_class || run.term.is_some()).then(|| stamp.into());
            *contents = Contents { is_class, lang: run.lang, slots, stamp };
        }
        Ok(contents.clone())
    }

    /// A class has only one, which needs no name.
    pub(super) fn slot(&self, name: &str) -> Result<Arc<Slot>> {
        let Contents { is_class, slots, .. } = self.contents()?;
        slots.into_iter().find(|slot| is_class || slot.folder.name == name).context(Gone)
    }

    /// Changes whenever a page of that assignment may have, or with no name, any page. It opens no assignment.
    pub(super) fn version(&self, name: &str) -> String {
        let contents = self.contents().unwrap_or_default();
        let slots = contents.slots.iter().filter(|slot| name.is_empty() || slot.folder.name == name);
        let paths = slots.flat_map(|slot| run_files(&slot.folder).into_iter().chain(slot.review_paths()));
        digest::of_hashed(&(self.stamp(), Stamp::of(&Vec::from_iter(paths)), lock(&self.trouble).clone()))
    }

    /// Of the files and folders whose changes move marks.
    pub(super) fn stamp_of_reviews(&self) -> Stamp {
        let slots = self.contents().unwrap_or_default().slots;
        Stamp::of(&Vec::from_iter(slots.iter().flat_map(|slot| slot.review_paths())))
    }
}

impl Slot {
    fn new(folder: AssignmentFolder) -> Self {
        Self { marks_path: Mutex::new(folder.path.join("marks.csv")), opened: Mutex::default(), folder }
    }

    fn review_paths(&self) -> [PathBuf; 2] {
        [self.folder.reviews.clone(), lock(&self.marks_path).clone()]
    }

    /// The assignment has all that a run, git or another desk has changed.
    pub fn with<T>(&self, jobs: usize, work: impl FnOnce(&mut Assignment) -> Result<T>) -> Result<T> {
        let mut opened = lock(&self.opened);
        let current = match opened.take() {
            Some(assignment) if assignment.is_of_the_last_run() => assignment,
            stale => self.read(jobs)?.after(stale),
        };
        let assignment = opened.insert(current);
        assignment.catch_up_with_reviews()?;
        work(assignment)
    }

    fn read(&self, jobs: usize) -> Result<Assignment> {
        let mut reading = Assignment::open(self.folder.clone(), jobs);
        for _ in 1..READINGS {
            if !reading.as_ref().is_ok_and(Assignment::is_of_the_last_run) {
                reading = Assignment::open(self.folder.clone(), jobs);
            }
        }
        reading.inspect(|assignment| lock(&self.marks_path).clone_from(&assignment.stored.policy.marks_path))
    }
}
