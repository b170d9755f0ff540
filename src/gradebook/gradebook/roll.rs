//! Who has a row in one assignment, so that any one row can be worked out by itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::decisions::{Decisions, Team};
use super::marking::Marking;
use super::row::{Row, label_namesakes};
use super::timing::Due;
use crate::batch::Batch;
use crate::people::{People, Register};
use crate::person::Person;
use crate::policy::Policy;
use crate::review::Reviews;
use crate::scoring::Terms;
use crate::version::Status;
use base::text;

pub struct Roll {
    pub(super) people: People,
    pub(super) decisions: Decisions,
    rows: Vec<Enrolled>,
    /// The row of each person who has one.
    pub(super) row_of: HashMap<usize, usize>,
}

#[derive(Clone)]
struct Enrolled {
    person: usize,
    label: String,
    page: String,
}

/// What the marks depend on, beyond the assignment itself.
#[derive(Default, Serialize, Deserialize)]
pub struct Setting {
    /// Deadlines before it have passed.
    pub as_of: Timestamp,
    /// The students of the whole term, by key. Each has a row.
    pub everyone: BTreeMap<String, Person>,
    /// By key.
    pub slip_days_left: BTreeMap<String, i64>,
}

/// All that marks are worked out from.
#[derive(Clone, Copy)]
pub struct Inputs<'a, 'p> {
    pub batch: &'a Batch,
    pub policy: &'p Policy,
    pub setting: &'p Setting,
    pub reviews: &'p Reviews,
}

impl Roll {
    pub fn new(Inputs { batch, policy, setting, .. }: Inputs, register: &mut Register) -> Result<Self> {
        let mut people = People::gather(&batch.handins, policy, register);
        people.add_absent(&setting.everyone);
        let (decisions, students) = (Decisions::new(&people, policy)?, people.students(policy));
        let everyone = students.iter().map(|&index| &people.directory.all[index]);
        let names: Vec<_> = everyone.map(|person| (text::visible(&person.name), &*person.key)).collect();
        let labels = label_namesakes(&names.iter().map(|(name, key)| (&**name, *key)).collect::<Vec<_>>());
        let row_of = students.iter().enumerate().map(|(row, &person)| (person, row)).collect();
        let enrolled = |(person, (label, page))| Enrolled { person, label, page };
        Ok(Self { rows: students.into_iter().zip(labels).map(enrolled).collect(), people, decisions, row_of })
    }

    pub fn rows<'a>(&self, inputs: Inputs<'a, '_>) -> Result<Vec<Row<'a>>> {
        (0..self.rows.len()).map(|place| self.row(place, inputs)).collect()
    }

    /// What the reviews of a hand-in are stored under: its sender's key, or its group's name. So they stay with the
    /// work when teams change.
    pub fn owner_of(&self, handin: usize, batch: &Batch) -> String {
        let owners = &self.people.owners[handin];
        let sender = owners.senders.iter().map(|&person| &self.people.directory.all[person].key).min();
        let group = || format!("group-{}", text::file_stem(&batch.handins[handin].sender.name));
        sender.filter(|_| !owners.is_from_group).map_or_else(group, String::clone)
    }

    /// [`Self::owner_of`] each of the team's hand-ins that has files, in order.
    fn owners_in(&self, team: &Team, batch: &Batch) -> Vec<String> {
        let has_files = |&index: &usize| {
            let handin = &batch.handins[index];
            handin.latest.report.is_some() || !handin.earlier.is_empty()
        };
        let handins = team.handins.iter().copied().filter(has_files);
        let keys: BTreeSet<_> = handins.map(|handin| self.owner_of(handin, batch)).collect();
        keys.into_iter().collect()
    }

    /// Every name and id of the row's team.
    pub fn names_in_team(&self, place: usize) -> Vec<&str> {
        let team = &self.decisions.teams[&self.people.teams[self.rows[place].person]];
        let members = team.members.iter().map(|&member| &self.people.directory.all[member]);
        members
            .flat_map(|person| person.ids.iter().chain(&person.former).chain([&person.name]))
            .map(String::as_str)
            .collect()
    }

    pub fn row<'a>(&self, place: usize, inputs: Inputs<'a, '_>) -> Result<Row<'a>> {
        let Inputs { batch, policy, setting, reviews } = inputs;
        let Enrolled { person: index, label, page } = self.rows[place].clone();
        let (people, decisions, max_score) = (&self.people, &self.decisions, batch.blank.max_score);
        let (person, team) = (&people.directory.all[index], &decisions.teams[&people.teams[index]]);
        let terms = Terms {
            max_score,
            cost_of_a_day: policy.late_penalty.map_or(0.0, |penalty| penalty.out_of(max_score)),
            cap: policy.late_cap.map_or(max_score, |cap| cap.out_of(max_score)),
            slip_days: 0,
        };
        let due = Due { policy, extension: team.extension };
        let keys = self.owners_in(team, batch);
        let (marks, assessment) = (team.marks_for(index, &policy.marks), reviews.assessment(&keys));
        let mut marking = Marking { batch, people, team, due, marks, assessment, terms };
        let is_excused = decisions.excused.contains(&index);
        if !is_excused && !marking.sets_whole_mark() {
            marking.terms.slip_days = setting.slip_days_left.get(&person.key).copied().unwrap_or(0);
        }
        let teammates = team.members.iter().filter(|&&other| other != index);
        let mut row = Row {
            student: text::visible(&person.name),
            id: person.shown_id.as_ref().map(text::visible),
            person: person.key.clone(),
            label,
            page,
            max_score,
            status: Status::Missing,
            score: Some(0.0),
            is_due: marking.due.deadline().is_none_or(|deadline| deadline < setting.as_of),
            teammates: teammates.map(|&other| text::visible(&people.directory.all[other].name)).collect(),
            ..Row::default()
        };
        marking.mark_handins(&mut row)?;
        row.comments = row.version.map(|version| reviews.comments(&keys, version)).unwrap_or_default();
        row.owners = keys;
        if row.status == Status::Missing {
            self.explain_missing(&mut row, index, team);
        }
        if team.handins.len() > 1 {
            row.notes.push(t!("class.several-handins", count = team.handins.len()));
        }
        if people.is_stranger(index) && row.handin.is_some() {
            row.notes.push(t!("class.not-in-roster"));
        }
        if is_excused && !marking.sets_whole_mark() {
            row = row.excused();
        }
        marking.apply_last_word(&mut row)?;
        row.provisional |= !row.awaiting.is_empty();
        Ok(row)
    }

    fn explain_missing(&self, row: &mut Row, person: usize, team: &Team) {
        if self.people.may_have_sent_one(person) {
            (row.status, row.score) = (Status::Error, None);
            row.notes.push(t!("class.namesakes"));
        } else if !row.is_due {
            row.remarks.push(t!("class.not-due"));
            row.provisional = true;
        } else if !team.handins.is_empty() && !self.decisions.excused.contains(&person) {
            row.remarks.push(t!("class.not-in-its-place"));
            row.notes.push(t!("class.look-elsewhere"));
        }
    }
}
