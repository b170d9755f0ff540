//! Who has a row in the gradebook.

use std::collections::{BTreeMap, HashSet};

use super::matching::People;
use crate::person::{Person, plain};
use crate::policy::Policy;
use base::text;

/// Without the number that tells two hand-ins of one name apart.
fn bare_name(person: &Person) -> String {
    let suffix = format!(" ({})", person.shown_id.as_deref().unwrap_or_default());
    plain(person.name.strip_suffix(&suffix).unwrap_or(&person.name))
}

impl People {
    /// In the order of their names. Someone whom only a refused team file names is not known to be in the class.
    pub fn students(&self, policy: &Policy) -> Vec<usize> {
        let everyone = &self.directory.all;
        let with_handin: HashSet<_> = self.teams_of_handins().into_iter().collect();
        let left_out: HashSet<_> =
            policy.leave_out.iter().filter_map(|name| self.all_named(name)).flatten().collect();
        let is_student = |&person: &usize| {
            (everyone[person].is_expected || with_handin.contains(&self.team_of(person)))
                && !left_out.contains(&person)
        };
        let mut students: Vec<_> = (0..everyone.len()).filter(is_student).collect();
        students.sort_by_cached_key(|&person| {
            let person = &everyone[person];
            (text::slug(&person.name), person.name.clone(), person.key.clone())
        });
        students
    }

    /// Adds those of a term's students whom this assignment's lists and hand-ins do not show.
    pub fn add_absent(&mut self, everyone: &BTreeMap<String, Person>) {
        let mut present = HashSet::new();
        for person in &mut self.directory.all {
            person.is_expected |= everyone.contains_key(&person.key);
            person.section = person.section.take().or_else(|| everyone.get(&person.key)?.section.clone());
            present.insert(person.key.clone());
        }
        let without_id = self.directory.all.iter().filter(|person| person.ids.is_empty());
        let names_without_id: HashSet<_> = without_id.map(bare_name).collect();
        for person in everyone.values().filter(|person| !present.contains(&person.key)) {
            let Person { key, name, ids, former, section, .. } = person.clone();
            let index = self.directory.add(Person {
                key,
                name,
                ids,
                former,
                section,
                is_expected: true,
                ..Person::default()
            });
            // Moodle numbers its participants anew for each assignment.
            if names_without_id.contains(&bare_name(person)) {
                self.indistinct.insert(index);
            }
        }
    }
}
