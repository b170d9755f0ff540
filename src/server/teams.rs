//! Who hands in together now, in each assignment.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::Result;

use crate::app::Current;
use base::parallel::lock;
use gradebook::received::{Inbox, teams_of};
use gradebook::results::LiveAssignment;

/// By the assignment's name: the number of the edition that they are of, and each teamed student's team.
#[derive(Default)]
pub struct Teams(Mutex<HashMap<String, (i64, BTreeMap<String, Vec<String>>)>>);

impl Teams {
    /// The keys of that student's team, in order. They are in it.
    pub fn of(
        &self,
        inbox: &Inbox,
        current: &Current,
        assignment: &LiveAssignment,
        key: &str,
    ) -> Result<Vec<String>> {
        let (mut known, name) = (lock(&self.0), &assignment.folder.name);
        if known.get(name).is_none_or(|(edition, _)| *edition != current.edition.number) {
            let teams = teams_of(&assignment.policy, &current.register, &inbox.teams(name)?);
            known.insert(name.clone(), (current.edition.number, teams));
        }
        Ok(known[name].1.get(key).cloned().unwrap_or_else(|| vec![key.into()]))
    }

    /// Edits the teams that students formed.
    pub fn change(
        &self,
        inbox: &Inbox,
        assignment: &str,
        edit: impl FnOnce(&mut Vec<Vec<String>>) -> Result<()>,
    ) -> Result<()> {
        let mut known = lock(&self.0);
        let mut formed = inbox.teams(assignment)?;
        edit(&mut formed)?;
        known.remove(assignment);
        inbox.save_teams(assignment, &formed)
    }
}
