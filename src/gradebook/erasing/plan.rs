//! What one person has in each assignment, and who needs some of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Names;
use crate::marks::{Matter, Roll};
use crate::person::plain;
use crate::received::Inbox;
use crate::results::{self, AssignmentFolder, GRADED, GRADES, REVIEWS, Stored};
use crate::review::Reviews;
use crate::term::Term;
use crate::{Decision, Merge, Merges, Person, Register, Ruling};
use base::files;
use base::messages::Message;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub person: Person,
    /// Their other accounts, which a teacher merged into that one.
    pub merged: Vec<Person>,
    /// By the name of each folder, even of an assignment that the term no longer has.
    pub parts: BTreeMap<String, Part>,
    /// What the teacher must mend first, or else others' marks would move.
    #[serde(skip)]
    pub obstacles: Vec<Message>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    /// The keys of their teammates, in order.
    pub heirs: Vec<String>,
    /// Those that are theirs alone.
    pub own_receipts: Vec<String>,
    /// Those that count for someone else too.
    pub shared_receipts: Vec<String>,
    /// The names of the hand-ins that no server took, and that they sent.
    pub handins: Vec<String>,
    /// For each heir who had the use of their extension.
    pub(super) extensions: Vec<(String, Ruling)>,
    /// In the platform's worksheet.
    pub(super) number: Option<String>,
}

fn folder_names(out: &Path) -> BTreeSet<String> {
    let listed = |folder: &Path| files::children(folder).unwrap_or_default().into_iter();
    let marked = listed(out).filter(|folder| folder.join(GRADES).exists() || folder.join(GRADED).exists());
    let reviewed = listed(&out.join(REVIEWS)).filter(|folder| folder.is_dir());
    marked.chain(reviewed).map(files::name_of).chain(Inbox::of(out).assignments()).collect()
}

/// The path and text of each file of their team's hand-ins that no server took.
pub fn texts_handed_in(folder: &AssignmentFolder, key: &str) -> Result<Vec<(String, String)>> {
    if !folder.has_other_handins() {
        return Ok(Vec::new());
    }
    let (_lock, mut register) = (results::lock(&folder.root)?, Register::load(&folder.root)?);
    let (stored, reviews) = (Stored::load_even_frozen(folder)?, Reviews::load(&folder.reviews)?);
    let roll = Roll::new(stored.with(&reviews), &mut register)?;
    let theirs = roll.place_of(key).into_iter().flat_map(|place| roll.handins_of(place));
    let texts = theirs.flat_map(|&index| stored.batch.handins[index].latest.texts());
    Ok(texts.map(|(path, text)| (path.into(), text.into())).collect())
}

/// Given any account of theirs: the one that stayed, and the others.
fn with_merged(person: Person, register: &Register, merges: &Merges) -> (Person, Vec<Person>) {
    let key = merges.current(&person.key).to_owned();
    let gone = |Merge { from, name, ids, .. }: &Merge| Person {
        key: from.clone(),
        name: name.clone(),
        ids: ids.clone(),
        ..Person::default()
    };
    let merged = merges.0.iter().filter(|merge| merges.current(&merge.from) == key).map(gone).collect();
    (register.everyone().into_iter().find(|own| own.key == key).unwrap_or(person), merged)
}

impl Plan {
    /// The one that stayed comes first. It is carried out once for each.
    pub fn accounts(&self, out: &Path) -> Result<Vec<(&Person, Names)>> {
        let (theirs, mut others) =
            ([&self.person].into_iter().chain(&self.merged), Register::load(out)?.everyone());
        others.retain(|other| theirs.clone().all(|own| own.key != other.key));
        theirs.map(|own| Ok((own, Names::new(own, &others)?))).collect()
    }

    pub fn make(out: &Path, term: &Term, person: Person) -> Result<Self> {
        let (_lock, mut register) = (results::lock(out)?, Register::load(out)?);
        let (person, merged) = with_merged(person, &register, &Merges::load(out)?);
        let mut plan = Self { person, merged, parts: BTreeMap::new(), obstacles: Vec::new() };
        plan.require_others(term, &term.students(&mut register, out)?);
        for name in folder_names(out) {
            let (folder, mut part) = (AssignmentFolder::in_term(out, &name), Part::default());
            let is_marked = term.named(&name).is_some_and(|own| !own.is_frozen);
            match plan.read_marks(&folder, &mut register, &mut part) {
                Ok(lent) => plan.obstacles.extend(lent.into_iter().filter(|_| is_marked)),
                Err(error) if is_marked && folder.path.join(GRADED).exists() => {
                    return Err(error).context(name);
                }
                Err(_) => {}
            }
            part.read_receipts(&Inbox::of(out), &name, &plan.person.key)?;
            plan.parts.insert(name, part);
        }
        Ok(plan)
    }

    /// A term cannot be marked with no student, nor with rules for a section that has none.
    fn require_others(&mut self, term: &Term, students: &[Person]) {
        let (own, others): (Vec<_>, Vec<_>) = students.iter().partition(|own| own.key == self.person.key);
        self.obstacles.extend(others.is_empty().then(|| say!("erase.last-student")));
        let Some(section) = own.first().and_then(|own| own.section.as_ref()) else { return };
        let is_it = |other: &String| plain(other) == plain(section);
        let has_rules = term.keys.assignment.iter().any(|own| own.section.keys().any(is_it));
        if has_rules && !others.iter().flat_map(|other| &other.section).any(is_it) {
            self.obstacles.push(say!("erase.last-of-section", section = section));
        }
    }

    /// Returns an obstacle for each score that a teammate has only through a row with this person's name.
    fn read_marks(
        &self,
        folder: &AssignmentFolder,
        register: &mut Register,
        part: &mut Part,
    ) -> Result<Vec<Message>> {
        let (stored, reviews) = (Stored::load_even_frozen(folder)?, Reviews::load(&folder.reviews)?);
        let (roll, key) = (Roll::new(stored.with(&reviews), register)?, &self.person.key);
        let everyone = &roll.people.directory.all;
        let Some(person) = everyone.iter().position(|own| own.key == *key) else { return Ok(Vec::new()) };
        let team = roll.team_of(person);
        let teammates = team.members.iter().filter(|member| **member != person).map(|&own| &everyone[own]);
        part.heirs = teammates.clone().map(|own| own.key.clone()).sorted().collect();
        for &index in &team.handins {
            let (handin, owners) = (&stored.batch.handins[index], &roll.people.owners[index]);
            let is_sender = owners.senders.contains(&person) && !owners.is_from_group;
            if handin.received.is_none() && (is_sender || part.heirs.is_empty()) {
                part.handins.push(handin.name.clone());
            }
        }
        part.number = everyone[person].number.clone().map(|(_, number)| number);
        part.lend_extension(&roll, key, &reviews);
        let names = teammates.map(|own| &own.name).join(", ");
        let obstacle = |row: &Ruling| {
            say!("erase.lent-score", row = files::name_of(&row.author), name = folder.name, names = names)
        };
        Ok(team.scores_lent_by(person).iter().map(obstacle).collect())
    }
}

impl Part {
    /// A team has the latest of its members' extensions.
    fn lend_extension(&mut self, roll: &Roll, key: &str, reviews: &Reviews) {
        let said = |key: &str| roll.said(key, Matter::Deadline, reviews);
        let latest = |key: &str| said(key).standing().iter().filter_map(Ruling::extension).max();
        let of_heirs = self.heirs.iter().filter_map(|heir| latest(heir)).max();
        let Some(until) = latest(key).filter(|until| Some(*until) > of_heirs) else { return };
        for heir in &self.heirs {
            let overrules = said(heir).in_files.into_iter().map(|row| row.decision).collect();
            self.extensions
                .push((heir.clone(), Ruling { overrules, ..Ruling::by("", Decision::Extension(until)) }));
        }
    }

    fn read_receipts(&mut self, inbox: &Inbox, assignment: &str, key: &String) -> Result<()> {
        // It may have been formed since the folder was written.
        if let Some(team) = inbox.teams(assignment)?.into_iter().find(|team| team.contains(key))
            && self.heirs.is_empty()
        {
            self.heirs = team.into_iter().filter(|member| member != key).sorted().collect();
        }
        for id in inbox.ids(assignment)? {
            match inbox.receipt(assignment, &id)?.authors {
                authors if !authors.contains(key) => {}
                authors if authors.len() == 1 && self.heirs.is_empty() => self.own_receipts.push(id),
                _ => self.shared_receipts.push(id),
            }
        }
        Ok(())
    }
}
