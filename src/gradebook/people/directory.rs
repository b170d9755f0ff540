//! Finding a person by anything that they are called.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::person::{Person, plain, rotations};
use base::text;

/// A weaker alias counts only where nobody has a stronger one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Strength {
    Own,
    Likely,
    Former,
}

/// The people who bear each label, by its [`plain`] form.
pub type Labels = HashMap<String, Vec<usize>>;

#[derive(Default)]
pub struct Directory {
    pub all: Vec<Person>,
    by_alias: HashMap<(Strength, String), BTreeSet<usize>>,
}

impl Directory {
    pub fn add(&mut self, person: Person) -> usize {
        self.all.push(person);
        self.learn(self.all.len() - 1);
        self.all.len() - 1
    }

    fn learn(&mut self, index: usize) {
        let person = &self.all[index];
        let reordered = rotations(&text::slug(&person.name)).into_iter().skip(1);
        let ids = person.ids.iter().chain(&person.shown_id);
        let logins = ids.flat_map(|id| [plain(id), plain(id.split('@').next().unwrap_or(id))]);
        let of_name = if person.chose_own_name { Strength::Likely } else { Strength::Own };
        let aliases = (reordered.map(|rotation| (Strength::Likely, rotation)))
            .chain(logins.map(|login| (Strength::Own, login)))
            .chain(person.former.iter().map(|former| (Strength::Former, plain(former))))
            .chain([(of_name, plain(&person.name))]);
        for alias in aliases {
            self.by_alias.entry(alias).or_default().insert(index);
        }
    }

    /// Unless someone goes by it already.
    pub fn add_alias(&mut self, person: usize, alias: &str) {
        self.by_alias.entry((Strength::Own, plain(alias))).or_insert_with(|| [person].into());
    }

    pub fn all_called(&self, alias: &str) -> Vec<usize> {
        let alias = plain(alias);
        let strengths = [Strength::Own, Strength::Likely, Strength::Former];
        let found = strengths.iter().find_map(|&strength| self.by_alias.get(&(strength, alias.clone())));
        found.into_iter().flatten().copied().collect()
    }

    pub fn members_by(&self, label_of: fn(&Person) -> Option<&str>) -> Labels {
        let labelled = |(index, person)| Some((plain(label_of(person)?), index));
        self.all.iter().enumerate().filter_map(labelled).into_group_map()
    }

    /// The one person who goes by this name or id, or by `Name (id)`.
    pub fn find(&self, alias: &str) -> Option<usize> {
        let among = |name: &str, fits: &dyn Fn(&Person) -> bool| {
            self.all_called(name).into_iter().filter(|&person| fits(&self.all[person])).exactly_one().ok()
        };
        let with_id = || {
            let (name, id) = alias.strip_suffix(')')?.rsplit_once(" (")?;
            among(name, &|person| person.has_id(id))
        };
        among(alias, &|_| true).or_else(|| among(alias, &|person| person.name == alias)).or_else(with_id)
    }

    /// An id that is only a number also needs a name that fits.
    fn find_by_id(&self, id: &str, name: &str) -> Option<usize> {
        let is_number = plain(id).bytes().all(|byte| byte.is_ascii_digit());
        self.find(id).filter(|&person| !is_number || self.all[person].could_be_called(name))
    }

    /// Lays another list over this one, and returns who each of its people is. Those who are new are added.
    pub fn overlay(&mut self, others: &[Person], are_expected: bool) -> Vec<usize> {
        let by_ids = |other: &Person| {
            let number = other.number.iter().map(|(_, number)| number);
            other.ids.iter().chain(number).find_map(|id| self.find_by_id(id, &other.name))
        };
        let by_ids: Vec<_> = others.iter().map(by_ids).collect();
        let taken: BTreeSet<_> =
            by_ids.iter().flatten().copied().filter(|&own| !self.all[own].is_merged).collect();
        let by_name = |other: &Person| self.find(&other.name).filter(|person| !taken.contains(person));
        let matches: Vec<_> =
            others.iter().zip(by_ids).map(|(other, found)| found.or_else(|| by_name(other))).collect();
        let claims = matches.iter().flatten().copied().counts();
        let place = |(other, found): (&Person, Option<usize>)| match found
            .filter(|&own| claims[&own] == 1 || self.all[own].is_merged)
        {
            Some(person) => self.add_details(person, other),
            None => self.add(Person { is_expected: other.is_expected && are_expected, ..other.clone() }),
        };
        others.iter().zip(matches).map(place).collect()
    }

    /// The teacher's own word on a time beats a platform's.
    fn add_details(&mut self, index: usize, more: &Person) -> usize {
        let (person, is_from_platform) = (&mut self.all[index], more.number.is_some());
        let new_ids: Vec<_> = more.ids.iter().filter(|id| !person.ids.contains(id)).cloned().collect();
        person.ids.extend(new_ids);
        person.number = more.number.clone().or(person.number.take());
        person.team = more.team.clone().or(person.team.take());
        person.group = more.group.clone().or(person.group.take());
        let (known, new) = (person.submitted, more.submitted);
        person.submitted = if is_from_platform { known.or(new) } else { new.or(known) };
        let (known, new) = (person.section.take(), more.section.clone());
        person.section = if is_from_platform { known.or(new) } else { new.or(known) };
        person.extension = person.extension.max(more.extension);
        self.learn(index);
        index
    }
}
