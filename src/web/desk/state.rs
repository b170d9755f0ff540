//! What one desk holds between requests.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::assignment::Assignment;
use super::command::Refusal;
use super::queue::Reviewer;
use super::stamp::Stamp;
use crate::pages::Pages;
use base::messages::Lang;
use gradebook::results::{self, APPLIED, Remembered};

pub struct State {
    pub(super) root: PathBuf,
    pub(super) is_term: bool,
    pub(super) assignments: Vec<Assignment>,
    pub(super) reviewer: Reviewer,
    pub(super) pages: Pages,
    /// In the language of the results, whatever the reviewer's.
    pub(super) students_pages: Pages,
    /// Why the gradebook could not be brought up to date.
    pub(super) trouble: Option<String>,
    pub(super) jobs: usize,
    stamp: Stamp,
}

/// They use the static pages' `parts.html` too.
pub(super) fn templates_in(lang: Lang) -> Result<Pages> {
    let own = templates!("desk/" from "assets/": "frame.html", "forms.html", "term.html", "student.html", "rubric.html",
        "queue.html", "mistakes.html", "pairs.html", "disputes.html", "suggestions.html");
    Pages::with(&own, lang)
}

impl State {
    /// `lang` is the reviewer's alone.
    pub fn open(root: &Path, author: &str, lang: Option<Lang>, jobs: usize) -> Result<Self> {
        let run = Remembered::load(root)?;
        let of_results = run.lang.unwrap_or_else(Lang::of_locale);
        let lang = lang.unwrap_or(of_results);
        let mut desk = Self {
            root: root.into(),
            is_term: run.term.is_some(),
            assignments: Vec::new(),
            reviewer: Reviewer { name: author.into(), lang, hides_names: false, sees_everyone: false },
            pages: templates_in(lang)?,
            students_pages: Pages::new(of_results)?,
            trouble: None,
            jobs,
            stamp: Stamp::default(),
        };
        desk.open_assignments()?;
        Ok(desk)
    }

    fn open_assignments(&mut self) -> Result<()> {
        let stamp = Stamp::of(&[self.root.join(APPLIED)]);
        let folders = results::assignments_in(&self.root)?.into_iter();
        self.assignments =
            folders.map(|folder| Assignment::open(folder, self.jobs)).collect::<Result<_>>()?;
        self.assignments.retain(|assignment| !assignment.stored.policy.is_typed);
        self.stamp = stamp;
        Ok(())
    }

    /// Reads what a regrade, git or another desk has changed: in the assignment of that name, or else in all.
    pub(super) fn catch_up(&mut self, name: &str) -> Result<()> {
        if Stamp::of(&[self.root.join(APPLIED)]) != self.stamp {
            return self.open_assignments();
        }
        let mut wanted = self.assignments.iter_mut().filter(|own| name.is_empty() || own.folder.name == name);
        wanted.try_for_each(|assignment| assignment.catch_up(self.jobs))
    }

    /// A class has only one, which needs no name.
    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let is_meant = |own: &Assignment| own.folder.name == name || !self.is_term;
        self.assignments.iter().position(is_meant).with_context(|| Refusal(say!("desk.gone")))
    }

    /// The files and folders whose changes move marks.
    pub(super) fn review_paths(&self) -> Vec<PathBuf> {
        let paths = |own: &Assignment| [own.folder.reviews.clone(), own.stored.policy.marks_path.clone()];
        self.assignments.iter().flat_map(paths).collect()
    }
}
