//! The class, as far as one member of staff may see it.

use std::sync::Arc;

use super::summary::{Entry, Listed, Progress, Summary, Tally};
use crate::accounts::{Account, Role};
use crate::app::{App, Current};
use crate::http::Refusal;
use gradebook::term::Assignment;

pub struct Sight {
    pub current: Arc<Current>,
    /// For each of the summary's sections.
    oversees: Vec<bool>,
    pub is_held: bool,
    pub is_teacher: bool,
}

impl Sight {
    pub fn new(app: &App, account: &Account) -> Self {
        let current = app.current();
        let oversees = current.summary.sections.iter().map(|own| account.oversees(own.as_deref())).collect();
        Self {
            current,
            oversees,
            is_held: !account.oversees(None),
            is_teacher: account.role == Role::Teacher,
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.current.summary
    }

    /// In the order of their names.
    pub fn students(&self) -> impl Iterator<Item = &Listed> {
        self.summary().students.iter().filter(|listed| self.oversees[listed.section])
    }

    /// One of another section is as if they did not exist.
    pub fn student(&self, key: &str) -> Result<&Listed, Refusal> {
        self.summary()
            .student(key)
            .filter(|listed| self.oversees[listed.section])
            .ok_or_else(Refusal::not_found)
    }

    pub fn listed(&self, entry: &Entry) -> &Listed {
        &self.summary().students[entry.student]
    }

    pub fn sees(&self, entry: &Entry) -> bool {
        self.oversees[self.listed(entry).section]
    }

    pub fn assignment(&self, name: &str) -> Result<&Assignment, Refusal> {
        self.current.edition.term.named(name).ok_or_else(Refusal::not_found)
    }

    pub fn tally(&self, progress: &Progress) -> Tally {
        let theirs = progress.tallies.iter().zip(&self.oversees).filter(|(_, is_theirs)| **is_theirs);
        theirs.fold(Tally::default(), |sum, (tally, _)| sum.plus(tally))
    }
}
