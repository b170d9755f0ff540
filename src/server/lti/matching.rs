//! Which account a platform's person is. Only an id or an address says so. A name alone is a question for the teacher.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;

use super::members::{Known, Member};
use crate::accounts::account::{self, Entry};
use crate::accounts::finding::id_form;
use crate::accounts::identities;
use base::text;
use gradebook::Person;

pub enum Fit<'c> {
    One(&'c Entry),
    Nobody,
    /// They may be one of these.
    Unsure(Vec<&'c Entry>),
}

/// The accounts, and the people of one issuer.
pub struct Matcher {
    pub accounts: HashMap<String, Entry>,
    /// The keys of the accounts that have each id, and each form of a name.
    by_id: HashMap<String, Vec<String>>,
    by_name: HashMap<String, Vec<String>>,
    /// The subjects of whom the platform gives each id.
    claims: HashMap<String, Vec<String>>,
    /// The keys of the accounts that are somebody's on this platform.
    pub taken: HashSet<String>,
}

/// A platform and a roster may order a name's words differently, or leave out the middle ones.
fn forms_of(name: &str) -> Vec<String> {
    let slug = text::slug(name);
    let words = slug.split('-').filter(|word| !word.is_empty()).collect_vec();
    let ends = words.first().into_iter().chain(words.last()).copied().collect_vec();
    [words, ends]
        .iter()
        .filter(|form| !form.is_empty())
        .map(|form| form.iter().sorted().join(" "))
        .unique()
        .collect()
}

impl Matcher {
    pub fn new(db: &Connection, issuer: &str, people: &[Known]) -> Result<Self> {
        let all = account::all(db)?;
        let under = |labels_of: fn(&Entry) -> Vec<String>| {
            let pairs = |entry: &Entry| {
                labels_of(entry).into_iter().zip(std::iter::repeat(entry.account.key.clone()))
            };
            all.iter().filter(|entry| entry.is_active || entry.is_student()).flat_map(pairs).into_group_map()
        };
        let (by_id, by_name) =
            (under(|entry| entry.ids.clone()), under(|entry| forms_of(&entry.account.name)));
        let listed = people.iter().map(|known| &known.member).filter(|member| member.is_listed);
        let claims = listed
            .flat_map(|member| member.ids().map(|id| (id_form(id), member.subject.clone())))
            .into_group_map();
        let taken = identities::accounts_at(db, issuer)?.into_iter().collect();
        let accounts = all.into_iter().map(|entry| (entry.account.key.clone(), entry)).collect();
        Ok(Self { accounts, by_id, by_name, claims, taken })
    }

    pub fn fit(&self, member: &Member) -> Fit<'_> {
        let bearers = self.among(&self.by_id, member.ids().map(|id| id_form(id)));
        let mut namesakes = self.among(&self.by_name, forms_of(&member.name).into_iter());
        namesakes.retain(|entry| entry.is_active && !self.taken.contains(&entry.account.key));
        match bearers[..] {
            [] if namesakes.is_empty() => Fit::Nobody,
            [] => Fit::Unsure(namesakes),
            [only] if self.is_surely(member, only) => Fit::One(only),
            _ => Fit::Unsure(bearers),
        }
    }

    /// Whether nobody else here or on the platform has it.
    pub fn is_free(&self, id: &str, member: &Member) -> bool {
        !self.by_id.contains_key(&id_form(id)) && !self.is_anothers(&id_form(id), member)
    }

    fn among(
        &self,
        index: &HashMap<String, Vec<String>>,
        labels: impl Iterator<Item = String>,
    ) -> Vec<&Entry> {
        labels
            .filter_map(|label| index.get(&label))
            .flatten()
            .unique()
            .map(|key| &self.accounts[key])
            .collect()
    }

    fn is_anothers(&self, id: &str, member: &Member) -> bool {
        self.claims.get(id).is_some_and(|subjects| subjects.iter().any(|subject| *subject != member.subject))
    }

    /// The ids of two systems can collide, and Moodle may let people type their own. So one needs a name that fits.
    fn is_surely(&self, member: &Member, entry: &Entry) -> bool {
        let has_address = member.email.as_ref().is_some_and(|email| entry.ids.contains(&id_form(email)));
        let person = Person { name: entry.account.name.clone(), ..Person::default() };
        let name_fits = member.name.is_empty() || person.could_be_called(&member.name);
        let is_contested = entry.ids.iter().any(|id| self.is_anothers(id, member));
        (has_address || (name_fits && entry.is_student()))
            && !is_contested
            && !self.taken.contains(&entry.account.key)
    }
}
