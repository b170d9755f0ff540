//! Two keys that a teacher found to be one person. Receipts and journals keep the key that they were written with, and
//! whoever reads them puts the one that stays in its place.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Register;
use crate::person::{Person, plain};
use base::files;

const FILE: &str = "merged.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// The key that goes, with the name and the ids that it had.
    pub from: String,
    pub name: String,
    pub ids: Vec<String>,
    pub into: String,
    pub author: String,
    pub time: Timestamp,
}

/// The oldest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Merges(pub Vec<Merge>);

impl Merges {
    /// `out` is the term's results folder.
    pub fn load(out: &Path) -> Result<Self> {
        Ok(files::read_json(&out.join(FILE))?.unwrap_or_default())
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        files::write_durably(&out.join(FILE), serde_json::to_string_pretty(self)? + "\n")
    }

    /// The key that stands for this one now.
    pub fn current<'k>(&'k self, key: &'k str) -> &'k str {
        self.0.iter().fold(key, |key, merge| if merge.from == key { &merge.into } else { key })
    }

    /// In order, and each once.
    pub fn team(&self, keys: &[String]) -> Vec<String> {
        keys.iter().map(|key| self.current(key).to_owned()).sorted().dedup().collect()
    }

    /// Leaves one row for each person, which also goes by the other's name and ids. The rows have their keys.
    pub(crate) fn fold(&self, roster: &mut Vec<Person>) {
        for merge in &self.0 {
            let place_of = |key: &str| roster.iter().position(|row| row.key == key);
            let gone = match (place_of(&merge.from), place_of(&merge.into)) {
                (Some(gone), Some(_)) => roster.remove(gone),
                // The teacher has since removed the other row of the two.
                (Some(gone), None) => {
                    (roster[gone].key, roster[gone].is_merged) = (merge.into.clone(), true);
                    continue;
                }
                (None, _) => Person::default(),
            };
            let taken: HashSet<_> = roster.iter().flat_map(|row| &row.ids).map(|id| plain(id)).collect();
            let Some(staying) = roster.iter_mut().find(|row| row.key == merge.into) else { continue };
            let ids = gone.ids.iter().chain(&merge.ids).unique_by(|id| plain(id));
            staying.ids.extend(ids.filter(|id| !taken.contains(&plain(id))).cloned());
            staying.is_merged = true;
            staying.former.extend(gone.former.into_iter().chain([merge.name.clone()]));
            staying.team = staying.team.take().or(gone.team);
            staying.group = staying.group.take().or(gone.group);
            staying.section = staying.section.take().or(gone.section);
            staying.extension = staying.extension.max(gone.extension);
        }
    }

    /// [`Self::fold`], for rows that are yet to be enrolled. Only those that stay get their keys now.
    pub(crate) fn fold_before_enrolment(&self, roster: &mut Vec<Person>, out: &Path) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let staying = self.0.iter().map(|merge| merge.into.clone());
        let fixed: HashSet<_> = roster.iter().map(|row| row.key.clone()).chain(staying).collect();
        Register::load(out)?.enrol(roster);
        self.fold(roster);
        roster.iter_mut().filter(|row| !fixed.contains(&row.key)).for_each(|row| row.key.clear());
        Ok(())
    }
}
