//! What one desk holds between requests.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::assignment::Assignment;
use super::queue::Reviewer;
use super::stamp::Stamp;
use super::templates::TEMPLATES;
use crate::pages::Pages;
use base::messages::Lang;
use gradebook::results::{self, APPLIED, Remembered};

pub struct Desk {
    pub root: PathBuf,
    pub(super) is_term: bool,
    pub(super) assignments: Vec<Assignment>,
    pub(super) reviewer: Reviewer,
    pub(super) pages: Pages,
    /// Why the gradebook could not be brought up to date.
    pub(super) trouble: Option<String>,
    pub(super) jobs: usize,
    stamp: Stamp,
}

impl Desk {
    pub fn open(root: &Path, author: &str, lang: Lang, jobs: usize) -> Result<Self> {
        let mut desk = Self {
            root: root.into(),
            is_term: Remembered::load(root)?.term.is_some(),
            assignments: Vec::new(),
            reviewer: Reviewer { name: author.into(), lang, hides_names: false, sees_everyone: false },
            pages: Pages::with(&TEMPLATES)?,
            trouble: None,
            jobs,
            stamp: Stamp::default(),
        };
        lang.during(|| desk.open_assignments())?;
        Ok(desk)
    }

    fn open_assignments(&mut self) -> Result<()> {
        let stamp = Stamp::of(&[self.root.join(APPLIED)]);
        let places = results::places_in(&self.root)?.into_iter();
        self.assignments = places.map(|place| Assignment::open(place, self.jobs)).collect::<Result<_>>()?;
        self.stamp = stamp;
        Ok(())
    }

    /// Reads what a regrade, git or another desk has changed: in the assignment of that name, or else in all.
    pub(super) fn catch_up(&mut self, name: &str) -> Result<()> {
        if Stamp::of(&[self.root.join(APPLIED)]) != self.stamp {
            return self.open_assignments();
        }
        let mut wanted = self.assignments.iter_mut().filter(|own| name.is_empty() || own.place.name == name);
        wanted.try_for_each(|assignment| assignment.catch_up(self.jobs))
    }

    /// A class has only one, which needs no name.
    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let is_meant = |own: &Assignment| own.place.name == name || !self.is_term;
        self.assignments.iter().position(is_meant).with_context(|| t!("desk.gone"))
    }

    /// The files and folders whose changes move marks.
    pub(super) fn review_paths(&self) -> Vec<PathBuf> {
        self.assignments
            .iter()
            .flat_map(|own| [own.place.reviews.clone(), own.stored.policy.marks_path.clone()])
            .collect()
    }
}
