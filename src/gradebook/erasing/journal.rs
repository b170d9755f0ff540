//! Taking a person out of an assignment's journal. Each action keeps its id and its time, so the rest stands as it did.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::{ERASED, Names, Part, remove};
use crate::Merges;
use crate::review::{Action, Change, Journal, Reviews, SubjectPath, Topic, Value, actions_in, file_of};
use base::{files, text};

/// As the author of what a teammate inherits.
const AUTHOR: &str = "gabarito erase";

struct Erasing<'e> {
    names: &'e Names,
    /// Of their own accounts.
    merges: &'e Merges,
    heir: Option<&'e str>,
    /// Those that were placed on their own work, and on no other.
    own_comments: BTreeSet<SubjectPath>,
}

pub fn erase(folder: &Path, part: &Part, names: &Names, merges: &Merges) -> Result<()> {
    let mut reviews = Reviews::load(folder)?;
    for (heir, ruling) in &part.extensions {
        let (subject, value) = (Topic::Extension.of(heir), Some(Value::Ruling(ruling.clone().into())));
        if !reviews.stands(&subject, value.as_ref()) {
            Journal::new(folder).save(&mut reviews, AUTHOR, vec![(subject, value)], None)?;
        }
    }
    let heir = part.heirs.first().map(String::as_str);
    let own_comments = if heir.is_none() { own_comments(&reviews, &names.key) } else { BTreeSet::new() };
    let erasing = Erasing { names, merges, heir, own_comments };
    let paths = files::children(folder).unwrap_or_default();
    paths
        .iter()
        .filter(|path| files::extension_of(path) == "toml")
        .try_for_each(|path| erasing.edit_file(path))
}

fn own_comments(reviews: &Reviews, key: &str) -> BTreeSet<SubjectPath> {
    let entries =
        reviews.subjects().flat_map(|own| reviews.history(own).iter().map(move |entry| (own, entry)));
    let uses = entries.filter_map(|(subject, entry)| match &entry.value {
        Some(Value::Placement(placed)) => Some((SubjectPath::comment(&placed.comment), subject.person())),
        _ => None,
    });
    let (theirs, others): (Vec<_>, Vec<_>) = uses.partition(|(_, person)| *person == Some(key));
    let [theirs, others] = [theirs, others].map(|all| BTreeSet::from_iter(all.into_iter().map(|own| own.0)));
    &theirs - &others
}

impl Erasing<'_> {
    fn edit_file(&self, path: &Path) -> Result<()> {
        let mut actions = actions_in(path)?;
        let (before, author) = (file_of(&actions)?, actions.first().map(|first| first.author.clone()));
        actions.iter_mut().for_each(|action| self.edit(action));
        let is_renamed = actions.first().is_some_and(|first| Some(&first.author) != author.as_ref());
        actions.retain(|action| !action.changes.is_empty() || action.undoes.is_some());
        let after = file_of(&actions)?;
        if after == before {
            return Ok(());
        }
        let stem = format!("-{}-", text::file_stem(&author.unwrap_or_default()));
        let name = files::name_of(path).replacen(&stem, if is_renamed { "-erased-" } else { &stem }, 1);
        let new_path = path.with_file_name(name);
        if !actions.is_empty() {
            files::write_durably(&new_path, after)?;
        }
        if actions.is_empty() || new_path != path { remove(path) } else { Ok(()) }
    }

    fn is_theirs(&self, subject: &SubjectPath) -> bool {
        subject.people().any(|key| key == self.names.key)
    }

    /// Where a subject of theirs goes on, if it is about their team's work.
    fn inherited(&self, subject: &SubjectPath) -> Option<SubjectPath> {
        let (heir, key) = (self.heir?, &self.names.key);
        match subject.kind() {
            "score" => Some(SubjectPath::score(heir)),
            "placement" => Some(SubjectPath::placement(heir, subject.id())),
            "pair" => Some(SubjectPath::pair(heir, subject.people().find(|own| own != key)?)),
            _ => (*subject == Topic::Request.of(key)).then(|| Topic::Request.of(heir)),
        }
    }

    fn edit(&self, action: &mut Action) {
        action.changes.iter_mut().for_each(|change| change.follow(self.merges));
        let (theirs, mut kept): (Vec<_>, Vec<_>) =
            action.changes.drain(..).partition(|change| self.is_theirs(&change.subject));
        // A namesake, even on the staff, stays the author of what is about others.
        let is_by_them = (!theirs.is_empty() && action.author == self.names.own_name())
            || (self.names.is_called(&action.author) && self.names.are_in(&action.author));
        kept.retain(|change| !self.own_comments.contains(&change.subject));
        for change in theirs {
            let Some(subject) = self.inherited(&change.subject) else { continue };
            match kept.iter_mut().find(|twin| twin.subject == subject) {
                Some(twin) => {
                    twin.replaces = twin.replaces.drain(..).chain(change.replaces).unique().collect();
                }
                None => kept.push(Change { subject, ..change }),
            }
        }
        kept.iter_mut()
            .flat_map(|change| &mut change.to)
            .for_each(|value| self.edit_value(value, is_by_them));
        action.changes = kept;
        if is_by_them {
            action.author = ERASED.into();
        }
    }

    fn edit_value(&self, value: &mut Value, is_by_them: bool) {
        let key = &self.names.key;
        match value {
            Value::Ruling(ruling) if is_by_them => ruling.note.clear(),
            Value::Ruling(ruling) => ruling.note = self.names.masked(&ruling.note),
            Value::Comment(comment) => comment.text = self.names.masked(&comment.text),
            Value::Item(item) => item.text = self.names.masked(&item.text),
            Value::Shares(shares) => {
                for people in shares.values_mut().filter(|people| people.contains(key)) {
                    let others = people.iter().map(String::as_str).filter(|own| own != key).chain(self.heir);
                    *people = others.unique().map(String::from).collect();
                }
            }
            _ => {}
        }
    }
}
