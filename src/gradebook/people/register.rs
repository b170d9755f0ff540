//! The key that stands for a person in every assignment and every run, whatever they come to be called.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::person::{Person, first_free, plain, rotations};
use crate::results::Staging;
use base::{files, text};

pub const FILE: &str = "people.json";

/// By key.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Register(BTreeMap<String, Known>);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Known {
    name: String,
    ids: Vec<String>,
    former: BTreeSet<String>,
    /// If they have an account on the server, their ids in the roster that it last served them by.
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<Vec<String>>,
}

/// What two entries have in common if they are one person.
type Clues = fn(&str, &[String]) -> Vec<String>;

/// The surest first. A name comes before an id alone, since a list may be numbered anew.
const CLUES: [Clues; 5] = [
    |name, ids| ids.iter().map(|id| format!("{} {}", plain(name), plain(id))).collect(),
    |name, _| vec![plain(name)],
    |name, ids| ids.iter().map(|id| plain(id)).chain([plain(name)]).collect(),
    // `Ana Lima` and `ana_lima` share every clue above, so only their spelling tells them apart.
    |name, ids| vec![format!("{name} {ids:?}")],
    |name, _| in_other_orders(name),
];

/// `Ana Lima` is also `Lima, Ana`, and Canvas's `limaana`. Numbers keep their order.
fn in_other_orders(name: &str) -> Vec<String> {
    let slug = text::slug(name);
    if slug.is_empty() || slug.contains(char::is_numeric) { Vec::new() } else { rotations(&slug) }
}

impl Register {
    pub fn load(out: &Path) -> Result<Self> {
        Ok(files::read_json(&out.join(FILE))?.unwrap_or_default())
    }

    pub(crate) fn save(&self, out: &Path, staging: &Staging) -> Result<()> {
        staging.write(&out.join(FILE), serde_json::to_string_pretty(self)? + "\n")
    }

    /// Someone who is in no list now.
    pub fn recall(&self, key: &str) -> Person {
        let Known { name, ids, .. } =
            self.0.get(key).cloned().unwrap_or(Known { name: key.into(), ..Known::default() });
        Person { key: key.into(), shown_id: ids.first().cloned(), name, ids, ..Person::default() }
    }

    /// All whom any run has met.
    pub fn everyone(&self) -> Vec<Person> {
        let with_former = |(key, known): (&String, &Known)| Person {
            former: Vec::from_iter(known.former.clone()),
            ..self.recall(key)
        };
        self.0.iter().map(with_former).collect()
    }

    /// Gives a key to each of `people` who has none, and tells them their former names.
    pub fn enrol(&mut self, people: &mut [Person]) {
        // Those whom a platform enrolled come with their keys.
        for person in people.iter().filter(|person| !person.key.is_empty() && person.is_expected) {
            if !self.0.contains_key(&person.key) {
                self.0.entry(person.key.clone()).or_default().update(person);
            }
        }
        let mut waiting: Vec<_> = (0..people.len()).filter(|&person| people[person].key.is_empty()).collect();
        waiting.sort_by_key(|&person| (&people[person].name, &people[person].ids));
        for clues_of in CLUES {
            self.recognise(people, clues_of);
        }
        for index in waiting {
            let person = &mut people[index];
            if person.key.is_empty() {
                person.key = self.free_key(person);
            }
            let known = self.0.entry(person.key.clone()).or_default();
            known.update(person);
            person.former = known.former.iter().cloned().collect();
        }
    }

    /// From now on their keys open accounts, so no guess gives one to a roster's row.
    pub(crate) fn note_accounts(&mut self, students: &[Person]) {
        for student in students {
            self.0.entry(student.key.clone()).or_default().account = Some(student.ids.clone());
        }
    }

    /// Pairs those who share a clue with one another and with nobody else.
    fn recognise(&self, people: &mut [Person], clues_of: Clues) {
        if people.iter().all(|person| !person.key.is_empty()) {
            return;
        }
        let mut taken: HashSet<_> = people.iter().map(|person| person.key.clone()).collect();
        let mut bearers: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (index, person) in people.iter().enumerate().filter(|(_, person)| person.key.is_empty()) {
            for clue in clues_of(&person.name, &person.ids) {
                bearers.entry(clue).or_default().insert(index);
            }
        }
        let mut keys: HashMap<String, BTreeSet<&String>> = HashMap::new();
        for (key, known) in self.0.iter().filter(|(key, _)| !taken.contains(*key)) {
            for clue in clues_of(&known.name, &known.ids) {
                keys.entry(clue).or_default().insert(key);
            }
        }
        for (clue, bearers) in bearers.iter().filter(|(_, bearers)| bearers.len() == 1) {
            let key = keys.get(clue).filter(|keys| keys.len() == 1).and_then(BTreeSet::first);
            if let Some((&person, &key)) = bearers.first().zip(key)
                && people[person].key.is_empty()
                && !self.0[key].is_surely_not(&people[person])
                && !self.0[key].keeps_account_from(&people[person])
                && taken.insert(key.clone())
            {
                people[person].key.clone_from(key);
            }
        }
    }

    fn free_key(&self, person: &Person) -> String {
        let stem = text::file_stem(person.ids.first().unwrap_or(&person.name));
        first_free(&stem, |key| !self.0.contains_key(key))
    }
}

impl Known {
    fn keeps_account_from(&self, person: &Person) -> bool {
        person.is_expected && self.account.as_ref().is_some_and(|ids| !person.is_surely(&self.name, ids))
    }

    /// The id on a hand-in is a platform's, which is never numbered anew.
    fn is_surely_not(&self, person: &Person) -> bool {
        let has_both_ids = !person.is_expected && !person.ids.is_empty() && !self.ids.is_empty();
        has_both_ids && !self.ids.iter().any(|id| person.has_id(id))
    }

    /// Someone who is known only by a hand-in's name says nothing of their ids.
    fn update(&mut self, person: &Person) {
        if !person.is_expected && !self.name.is_empty() {
            return;
        }
        self.former.extend(std::mem::replace(&mut self.ids, person.ids.clone()));
        self.former.insert(std::mem::replace(&mut self.name, person.name.clone()));
        let current: Vec<_> = person.ids_and_name().map(|name| plain(name)).collect();
        self.former.retain(|former| !former.is_empty() && !current.contains(&plain(former)));
    }
}
