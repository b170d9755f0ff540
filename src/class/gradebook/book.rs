//! The rows of one assignment.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::decisions::Decisions;
use super::marking::Marking;
use super::row::{Row, label_namesakes};
use super::timing::Due;
use crate::class::batch::Batch;
use crate::class::doubts;
use crate::class::people::{People, Register};
use crate::class::person::Person;
use crate::class::policy::Policy;
use crate::class::policy::marks::Blank;
use crate::class::scoring::Terms;
use crate::class::version::Status;
use crate::text;

pub struct Gradebook<'a> {
    pub batch: &'a Batch,
    pub rows: Vec<Row<'a>>,
    /// What is likely the course's fault, or the roster's.
    pub doubts: Vec<String>,
    pub(in crate::class) people: People,
    /// The row of each person who has one.
    pub(in crate::class) row_of: HashMap<usize, usize>,
}

/// What the marks depend on, beyond the assignment itself.
#[derive(Clone, Copy)]
pub struct Setting<'s> {
    pub now: Timestamp,
    /// The students of the whole term, by key. Each has a row.
    pub everyone: &'s BTreeMap<String, Person>,
    /// By key.
    pub slip_days_left: &'s dyn Fn(&str) -> i64,
}

impl Setting<'_> {
    pub fn outside_a_term() -> Self {
        static NOBODY: BTreeMap<String, Person> = BTreeMap::new();
        Self { now: Timestamp::now(), everyone: &NOBODY, slip_days_left: &|_| 0 }
    }
}

impl<'a> Gradebook<'a> {
    pub fn new(batch: &'a Batch, policy: &Policy, register: &mut Register, setting: Setting) -> Result<Self> {
        ensure!(
            !policy.is_due(setting.now)
                || batch.handins.iter().any(|handin| handin.latest.status != Status::Missing),
            "no student has a hand-in for {}, so no one is marked; check the path after the `*`",
            batch.exercise
        );
        let mut people = People::gather(&batch.handins, policy, register);
        people.add_absent(setting.everyone);
        let (decisions, students) = (Decisions::new(&people, policy)?, people.students(policy));
        let mut book = Self {
            batch,
            rows: Vec::new(),
            doubts: doubts::find(&batch.handins),
            people,
            row_of: HashMap::new(),
        };
        for (index, &person) in students.iter().enumerate() {
            book.rows.push(book.row_for(person, &decisions, policy, setting)?);
            book.row_of.insert(person, index);
        }
        let names: Vec<_> = book.rows.iter().map(|row| (&*row.student, &*row.person)).collect();
        for (row, (label, page)) in label_namesakes(&names).into_iter().enumerate() {
            (book.rows[row].label, book.rows[row].page) = (label, page);
        }
        book.doubt_the_missing(&decisions);
        Ok(book)
    }

    fn row_for(
        &self,
        index: usize,
        decisions: &Decisions,
        policy: &Policy,
        setting: Setting,
    ) -> Result<Row<'a>> {
        let (people, max_score) = (&self.people, self.batch.blank.max_score);
        let (person, team) = (&people.directory.all[index], &decisions.teams[&people.teams[index]]);
        let terms = Terms {
            max_score,
            cost_of_a_day: policy.late_penalty.map_or(0.0, |penalty| penalty.out_of(max_score)),
            cap: policy.late_cap.map_or(max_score, |cap| cap.out_of(max_score)),
            slip_days: 0,
        };
        let due = Due { policy, extension: team.extension };
        let mut marking =
            Marking { batch: self.batch, people, team, due, marks: team.marks_for(index), terms };
        let is_excused = decisions.excused.contains(&index);
        if !is_excused && !marking.sets_whole_mark() {
            marking.terms.slip_days = (setting.slip_days_left)(&person.key);
        }
        let teammates = team.members.iter().filter(|&&other| other != index);
        let mut row = Row {
            student: text::visible(&person.name),
            id: person.shown_id.as_ref().map(text::visible),
            person: person.key.clone(),
            max_score,
            status: Status::Missing,
            score: Some(0.0),
            is_due: marking.due.deadline().is_none_or(|deadline| deadline < setting.now),
            teammates: teammates.map(|&other| text::visible(&people.directory.all[other].name)).collect(),
            ..Row::default()
        };
        marking.mark_handins(&mut row)?;
        if row.status == Status::Missing && people.may_have_sent_one(index) {
            (row.status, row.score) = (Status::Error, None);
            row.notes.push(t!("class.namesakes"));
        }
        if team.handins.len() > 1 {
            row.notes.push(t!("class.several-handins", count = team.handins.len()));
        }
        if people.is_stranger(index) && row.handin.is_some() {
            row.notes.push(t!("class.not-in-roster"));
        }
        if is_excused && !marking.sets_whole_mark() {
            row = Row {
                status: Status::Excused,
                score: None,
                provisional: false,
                late_penalty: 0.0,
                days_late: 0,
                awaiting: Vec::new(),
                remarks: Vec::new(),
                ..row
            };
        }
        marking.apply_last_word(&mut row)?;
        row.provisional |= !row.awaiting.is_empty();
        Ok(row)
    }

    /// A hand-in under a name that nobody knows may be that of someone who seems to have none.
    fn doubt_the_missing(&mut self, decisions: &Decisions) {
        let has_row = |team: usize| {
            decisions.teams[&team].members.iter().any(|member| self.row_of.contains_key(member))
        };
        let handins = self.people.owners.iter().zip(&self.batch.handins);
        let unclaimed = handins.filter(|(owners, handin)| {
            owners.is_in_doubt && has_row(owners.team) && handin.latest.status != Status::Missing
        });
        let unclaimed: Vec<_> = unclaimed.map(|(_, handin)| &handin.name).collect();
        let mut missing: Vec<_> =
            self.rows.iter_mut().filter(|row| row.status == Status::Missing && !row.overridden).collect();
        if !unclaimed.is_empty() && !missing.is_empty() {
            missing.iter_mut().for_each(|row| row.provisional = true);
            let students = text::listed(missing.iter().map(|row| &row.label));
            self.doubts.push(t!("doubt.unclaimed", handins = text::listed(unclaimed), students = students));
        }
    }

    /// For each hand-in of the batch.
    pub fn teams(&self) -> Vec<usize> {
        self.people.owners.iter().map(|owners| owners.team).collect()
    }

    /// The row of the one student who sent a hand-in. A group's has none.
    pub fn row_of_sender(&self, handin: usize) -> Option<&Row<'a>> {
        let owners = Some(&self.people.owners[handin]).filter(|owners| !owners.is_groups)?;
        Some(&self.rows[*self.row_of.get(owners.senders.first()?)?])
    }

    /// What awaits review, once for each team.
    pub fn blanks(&self) -> Vec<Blank<'_>> {
        let mut blanks: Vec<Blank> = Vec::new();
        let mut places = HashMap::new();
        for (row, item) in self.rows.iter().flat_map(|row| row.awaiting.iter().map(move |item| (row, item))) {
            let place = *places.entry((row.handin_index, &item.name)).or_insert(blanks.len());
            if place == blanks.len() {
                blanks.push(Blank { students: Vec::new(), item: &item.name, out_of: item.max_penalty });
            }
            blanks[place].students.push(&row.label);
        }
        blanks
    }
}
