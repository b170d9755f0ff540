//! Whose name a hand-in bears.

use std::collections::HashMap;

use super::directory::{Directory, Labels};
use crate::person::{plain, without_copy_mark};
use crate::{GradedHandin, Platform};

pub enum Named {
    Person(usize),
    /// A team's or a group's members, as far as they are known.
    Group(Vec<usize>),
    Nobody,
}

pub struct Senders<'a> {
    directory: &'a Directory,
    by_label: &'a Labels,
    by_number: HashMap<(Platform, &'a str), usize>,
}

/// Course repositories are often named `assignment-login`, and Moodle once wrote `Group-Name`.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['-', '_']).map(|(at, _)| &name[at + 1..])
}

fn is_worded(ending: &str) -> bool {
    ending.contains(char::is_alphabetic)
}

/// The members of each team and group, by its plain label. A team's label wins.
pub fn labels(directory: &Directory) -> Labels {
    let mut labels = directory.members_by(|person| person.group.as_deref());
    labels.extend(directory.members_by(|person| person.team.as_deref()));
    labels
}

impl<'a> Senders<'a> {
    pub fn new(directory: &'a Directory, by_label: &'a Labels) -> Self {
        let numbered = directory.all.iter().enumerate().filter_map(|(index, person)| {
            let (platform, number) = person.number.as_ref()?;
            Some(((*platform, number.as_str()), index))
        });
        Self { directory, by_label, by_number: numbered.collect() }
    }

    pub fn of(&self, handin: &GradedHandin) -> Named {
        let (directory, sender) = (self.directory, &handin.sender);
        let by_name = directory.find(&handin.name);
        if let Some(members) = self.by_label.get(&plain(&sender.name)).filter(|_| by_name.is_none()) {
            return Named::Group(members.clone());
        }
        let fits = |person: &usize| directory.all[*person].could_be_called(&sender.name);
        let numbered =
            sender.platform.zip(sender.id.as_deref()).and_then(|number| self.by_number.get(&number).copied());
        let by_id = || directory.find(sender.id.as_deref()?).filter(fits);
        if let Some(person) = numbered.filter(fits).or(by_name).or_else(by_id) {
            return Named::Person(person);
        }
        let (name, platform) = (&sender.name, sender.platform);
        let original = without_copy_mark(name).filter(|_| platform.is_none());
        let as_a_copy = || {
            let original = original?;
            let members = || self.by_label.get(&plain(original)).cloned().map(Named::Group);
            let whole = directory.find(original).map(Named::Person).or_else(members);
            whole.or_else(|| self.by_ending(original, platform))
        };
        // A number alone comes last, since it may only count the copies.
        let by_number = || {
            let mut numbers = endings(name).filter(|ending| !is_worded(ending));
            numbers.find_map(|number| self.person_called(number, platform)).map(Named::Person)
        };
        // Canvas names a group's hand-in after the group, and gives it one member's id.
        let by_member = || Some(Named::Group(vec![numbered.filter(|_| platform == Some(Platform::Canvas))?]));
        self.by_ending(name, platform)
            .or_else(as_a_copy)
            .or_else(by_number)
            .or_else(by_member)
            .unwrap_or(Named::Nobody)
    }

    /// A person before a team.
    fn by_ending(&self, name: &str, platform: Option<Platform>) -> Option<Named> {
        let worded = || endings(name).filter(|ending| is_worded(ending));
        let members =
            || worded().find_map(|label| self.by_label.get(&plain(label))).cloned().map(Named::Group);
        worded().find_map(|ending| self.person_called(ending, platform)).map(Named::Person).or_else(members)
    }

    fn person_called(&self, ending: &str, platform: Option<Platform>) -> Option<usize> {
        self.directory.find(ending).filter(|&person| {
            let person = &self.directory.all[person];
            person.ids.iter().chain(&person.former).any(|id| id.eq_ignore_ascii_case(ending))
                || (platform == Some(Platform::Moodle) && plain(&person.name) == plain(ending))
        })
    }

    /// The old name or login by which alone the hand-in was found to be this person's.
    pub fn former_name_in(&self, handin: &GradedHandin, person: usize) -> Option<&'a String> {
        let (name, person) = (&handin.sender.name, &self.directory.all[person]);
        let is_used = |former: &&String| {
            [name.as_str()].into_iter().chain(endings(name)).any(|part| plain(part) == plain(former))
        };
        let has_their_id = handin.sender.id.as_ref().is_some_and(|id| person.has_id(id));
        person.former.iter().find(is_used).filter(|_| !has_their_id)
    }
}
