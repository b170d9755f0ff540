//! Who hands in together now, in each assignment.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;

use crate::app::Current;
use base::parallel::lock;
use gradebook::received::{Inbox, teams_of, with_formed};
use gradebook::results::LiveAssignment;

pub struct Teams {
    inbox: Inbox,
    /// By the assignment's name.
    known: Mutex<HashMap<String, Known>>,
    changing: Mutex<()>,
}

/// Each teamed student's team, under one edition.
struct Known {
    edition: i64,
    /// Those that the roster sets.
    fixed: BTreeMap<String, Vec<String>>,
    all: BTreeMap<String, Vec<String>>,
}

impl Teams {
    pub fn new(inbox: Inbox) -> Self {
        Self { inbox, known: Mutex::default(), changing: Mutex::default() }
    }

    fn look<T>(
        &self,
        current: &Current,
        assignment: &LiveAssignment,
        look: impl FnOnce(&Known) -> T,
    ) -> Result<T> {
        let (mut known, name, edition) = (lock(&self.known), &assignment.folder.name, current.edition.number);
        if known.get(name).is_none_or(|known| known.edition != edition) {
            let fixed = teams_of(&assignment.policy, &current.register, &[]);
            let all = with_formed(fixed.clone(), &self.inbox.teams(name)?);
            known.insert(name.clone(), Known { edition, fixed, all });
        }
        Ok(look(&known[name]))
    }

    /// The keys of that student's team, in order. They are in it.
    pub fn of(&self, current: &Current, assignment: &LiveAssignment, key: &str) -> Result<Vec<String>> {
        let team = self.look(current, assignment, |known| known.all.get(key).cloned())?;
        Ok(team.unwrap_or_else(|| vec![key.into()]))
    }

    /// Whether the roster sets that student's team.
    pub fn is_fixed(&self, current: &Current, assignment: &LiveAssignment, key: &str) -> Result<bool> {
        self.look(current, assignment, |known| known.fixed.contains_key(key))
    }

    /// Each team once, and whether the roster sets it.
    pub fn all(&self, current: &Current, assignment: &LiveAssignment) -> Result<Vec<(Vec<String>, bool)>> {
        self.look(current, assignment, |Known { fixed, all, .. }| {
            let by_first_member = all.iter().filter(|(key, team)| team.first() == Some(key));
            by_first_member.map(|(key, team)| (team.clone(), fixed.contains_key(key))).collect()
        })
    }

    /// While it is held, no other change is decided.
    pub fn one_at_a_time(&self) -> MutexGuard<'_, ()> {
        lock(&self.changing)
    }

    /// After the roster of the edition in use was edited.
    pub fn forget(&self) {
        lock(&self.known).clear();
    }

    /// Edits the teams that students formed. Readers do not wait for the disk meanwhile.
    pub fn change(&self, assignment: &str, edit: impl FnOnce(&mut Vec<Vec<String>>)) -> Result<()> {
        let mut formed = self.inbox.teams(assignment)?;
        edit(&mut formed);
        // After an error the file may be the old one or the new, so it is read again.
        let saved = self.inbox.save_teams(assignment, &formed);
        saved.inspect_err(|_| drop(lock(&self.known).remove(assignment)))?;
        if let Some(known) = lock(&self.known).get_mut(assignment) {
            known.all = with_formed(known.fixed.clone(), &formed);
        }
        Ok(())
    }
}
