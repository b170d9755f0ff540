//! `enrolled.csv`, in a term's results folder: the students whom a server took from Moodle or Canvas. They join the
//! term's roster, so `gabarito term` marks the same class.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use crate::person::Person;
use crate::sheet::{Sheet, safe_cell, to_csv, yes_or_blank};
use base::files;

const FILE: &str = "enrolled.csv";
/// Of the key of each student who joined from a platform.
pub const KEY_PREFIX: &str = "lti-";

#[derive(Clone, PartialEq)]
pub struct Enrolment {
    /// It is written down, so that no likeness of names can give them another's work.
    pub key: String,
    pub name: String,
    pub id: Option<String>,
    pub email: Option<String>,
    pub section: Option<String>,
    /// A teacher took them out of the class.
    pub has_left: bool,
}

/// By key.
#[derive(Clone, Default, PartialEq)]
pub struct Enrolments(BTreeMap<String, Enrolment>);

impl Enrolment {
    fn ids(&self) -> impl Iterator<Item = &String> {
        self.id.iter().chain(&self.email).unique()
    }

    fn person(&self) -> Person {
        Person {
            key: self.key.clone(),
            name: self.name.clone(),
            chose_own_name: true,
            ids: self.ids().cloned().collect(),
            shown_id: self.ids().next().cloned(),
            is_expected: true,
            section: self.section.clone(),
            ..Person::default()
        }
    }
}

impl Enrolments {
    pub fn load(out: &Path) -> Result<Self> {
        let (path, mut all) = (out.join(FILE), BTreeMap::new());
        if !path.try_exists()? {
            return Ok(Self(all));
        }
        for row in Sheet::read(&path, "name")?.rows() {
            let cell = |header| row.get(header).map(String::from);
            let key = cell("key").filter(|key| base::text::file_stem(key) == *key);
            let (Some(key), Some(name)) = (key, cell("name")) else {
                return Err(
                    row.error("the row lacks its key or its name; restore the file, which the server writes")
                );
            };
            let (id, email, section, has_left) =
                (cell("id"), cell("email"), cell("section"), cell("left").is_some());
            all.insert(key.clone(), Enrolment { key, name, id, email, section, has_left });
        }
        Ok(Self(all))
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        let header = ["key", "name", "id", "email", "section", "left"].map(String::from).to_vec();
        let record = |own: &Enrolment| {
            let details = [&own.id, &own.email, &own.section].map(|cell| cell.as_deref().unwrap_or_default());
            let cells = [&*own.key, &own.name].into_iter().chain(details).map(safe_cell);
            cells.chain([yes_or_blank(own.has_left)]).collect()
        };
        files::write_durably(
            &out.join(FILE),
            to_csv([header].into_iter().chain(self.0.values().map(record)))?,
        )
    }

    pub fn get(&self, key: &str) -> Option<&Enrolment> {
        self.0.get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Enrolment> {
        self.0.get_mut(key)
    }

    /// Someone who had left comes back as they were.
    pub fn admit(&mut self, new: Enrolment) {
        self.0.entry(new.key.clone()).or_insert(new).has_left = false;
    }

    /// A row of the teacher's that is surely one of these takes their key, and may give them a team or a section.
    pub(crate) fn add_to(&self, roster: &mut Vec<Person>) {
        let rows = roster.iter().enumerate();
        let rows_with = rows
            .flat_map(|(row, own)| own.ids.iter().map(move |id| (id.to_lowercase(), row)))
            .into_group_map();
        for own in self.0.values().filter(|own| !own.has_left) {
            let rows = own.ids().filter_map(|id| rows_with.get(&id.to_lowercase())).flatten().unique();
            let person = own.person();
            let is_theirs = |row: &Person| row.key.is_empty() && row.is_surely(&person.name, &person.ids);
            match rows.exactly_one().ok().filter(|&&row| is_theirs(&roster[row])) {
                Some(&row) => {
                    roster[row].key.clone_from(&own.key);
                    roster[row].section = roster[row].section.take().or(own.section.clone());
                }
                None => roster.push(person),
            }
        }
    }
}
