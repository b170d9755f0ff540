//! The gradebook of a term, built up one assignment at a time so that only one is ever in memory.
//!
//! First every assignment's people are met, and then every assignment is marked.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::habits::Habits;
use super::scheme::{Category, Scheme, Step};
use super::{Assignment, Cell, Column, Counts, Student, Term};
use crate::marks::{Setting, label_namesakes};
use crate::people::{People, Register};
use crate::person::Person;
use crate::results::Published;
use crate::{Awaited, Batch, Policy, QuestionView, Row, Status};
use base::messages::Lang;
use base::text;
use engine::grade::SCHEMA;

#[derive(Default, Serialize)]
pub struct TermBook {
    schema: u32,
    #[serde(flatten)]
    pub rules: TermRules,
    /// In the file's order.
    pub assignments: Vec<Column>,
    /// Empty until it is closed.
    pub students: Vec<Student>,
    pub doubts: Vec<QuestionView>,
    /// The doubts' questions, and the `other_warnings`.
    warnings: Vec<String>,
    #[serde(skip)]
    pub other_warnings: Vec<String>,
    #[serde(skip)]
    everyone: BTreeMap<String, Person>,
    /// Where sections are marked apart: a column, a folder of it, and the key of someone who handed in there.
    #[serde(skip)]
    handed_in: Vec<(usize, String, String)>,
    /// The folders that have something to be marked by.
    #[serde(skip)]
    pub(crate) met: HashSet<String>,
    #[serde(skip)]
    so_far: HashMap<String, (Student, Habits)>,
}

#[derive(Default, Serialize)]
pub struct TermRules {
    pub drop_lowest: usize,
    pub slip_days: i64,
    #[serde(rename = "final")]
    pub formula: Option<String>,
    pub categories: Vec<Category>,
    pub scale: Vec<Step>,
}

impl TermBook {
    pub(crate) fn new(term: &Term, now: Timestamp) -> Self {
        let mut assignments = term.columns.clone();
        for Assignment { column, rules, is_frozen, .. } in
            term.assignments.iter().filter(|own| own.section.is_none())
        {
            let column = &mut assignments[*column];
            column.deadline = rules.deadline.map(|deadline| rules.show(deadline));
            (column.due, column.frozen) = (rules.is_due(now), *is_frozen);
        }
        for (index, column) in assignments.iter_mut().enumerate() {
            for section in column.sections.keys() {
                let rules = term.assignment_of(index, Some(section)).rules.of_section(Some(section));
                let own = rules.deadline.map(|deadline| rules.show(deadline));
                let differing = own.filter(|own| Some(own) != column.deadline.as_ref());
                column.section_deadlines.extend(differing.map(|own| (section.clone(), own)));
            }
        }
        let Scheme { categories, formula, scale, drop_lowest, .. } = &term.scheme;
        let rules = TermRules {
            drop_lowest: *drop_lowest,
            slip_days: term.keys.slip_days.into(),
            formula: formula.as_ref().map(|formula| formula.text.clone()),
            categories: categories.clone(),
            scale: scale.clone(),
        };
        Self { schema: SCHEMA, rules, assignments, ..Self::default() }
    }

    /// With that one student in it.
    pub(crate) fn of_one(term: &Term, person: &Person, now: Timestamp) -> Self {
        Self { everyone: [(person.key.clone(), person.clone())].into(), ..Self::new(term, now) }
    }

    pub(crate) fn everyone(&self) -> &BTreeMap<String, Person> {
        &self.everyone
    }

    /// A list knows a person better than a hand-in's name does.
    pub(crate) fn meet(
        &mut self,
        assignment: &Assignment,
        batch: &Batch,
        policy: &Policy,
        register: &mut Register,
    ) {
        self.met.insert(assignment.name.clone());
        let people = People::gather(&batch.handins, policy, register);
        let with_work = people.teams_with_work(&batch.handins);
        for index in people.students(policy) {
            let (person, has_work) =
                (&people.directory.all[index], with_work.contains(&people.team_of(index)));
            if has_work
                && policy.audience.is_split()
                && policy.audience.includes(person.section.as_deref(), true)
            {
                self.handed_in.push((assignment.column, assignment.name.clone(), person.key.clone()));
            }
            let known = self.everyone.entry(person.key.clone()).or_insert_with(|| person.clone());
            if person.is_expected && !known.is_expected {
                *known = person.clone();
            }
            known.section = known.section.take().or(person.section.clone());
        }
    }

    /// Those with work in a frozen assignment stay in the term, and all do if nothing else is graded.
    pub(crate) fn meet_frozen(&mut self, frozen: &[&Student]) {
        let is_alone = self.everyone.is_empty();
        let has_work = |cell: &Cell| {
            matches!(cell.status, Some(Status::Graded | Status::BuildFailed | Status::Unusable))
        };
        for student in frozen.iter().filter(|student| is_alone || student.marks.iter().any(has_work)) {
            self.everyone.entry(student.person.clone()).or_insert_with(|| Person {
                key: student.person.clone(),
                name: student.student.clone(),
                ids: vec![student.id.clone()],
                section: student.section.clone(),
                ..Person::default()
            });
        }
    }

    /// Once everyone is met.
    pub(crate) fn require_sections(&self, term: &Term) -> Result<()> {
        // A platform's courses are linked one by one, and the server's page tells of a section that is still empty.
        if !term.has_roster() && term.assignments.iter().any(Assignment::is_served) {
            return Ok(());
        }
        term.require_sections_among(self.everyone.values())?;
        let sections =
            self.everyone.values().filter_map(|person| person.section.as_deref()).unique().collect_vec();
        let listed = self.everyone.values().filter(|person| person.is_expected && person.section.is_none());
        let names = text::listed(listed.map(|person| &person.name));
        ensure!(
            names.is_empty() || !term.sets_every_section(&sections),
            "each section has rules of its own in {}, and the roster gives no `section` to: {names}; fill it in",
            term.path().display()
        );
        Ok(())
    }

    /// Those that earlier assignments have left. `None` if this one takes none.
    fn slip_days_of(&self, assignment: &Assignment, person: &Person) -> Option<i64> {
        let (column, all) = (&self.assignments[assignment.column], self.rules.slip_days);
        let used = self.so_far.get(&person.key).map_or(0, |(student, _)| student.slip_days);
        (all > 0 && column.share_of(person.section.as_deref()).weight > 0.0).then_some((all - used).max(0))
    }

    pub(crate) fn slip_days_left(&self, assignment: &Assignment, person: &Person) -> i64 {
        self.slip_days_of(assignment, person).unwrap_or(0)
    }

    pub(crate) fn setting(&self, assignment: &Assignment) -> Setting {
        let left = |person: &Person| Some((person.key.clone(), self.slip_days_of(assignment, person)?));
        let slip_days_left = self.everyone.values().filter_map(left).collect();
        let others = self
            .handed_in
            .iter()
            .filter(|(column, folder, _)| *column == assignment.column && *folder != assignment.name);
        let elsewhere = others.map(|(_, _, key)| key.clone()).collect();
        Setting { everyone: self.everyone.clone(), slip_days_left, elsewhere, ..Setting::default() }
    }

    pub(crate) fn add(&mut self, assignment: &Assignment, published: &Published) {
        let (name, gradebook, lang) = (&assignment.name, &published.gradebook, published.lang);
        self.doubts.extend_from_slice(&published.questions);
        self.warnings.extend(published.alerts().iter().map(|alert| format!("{name}: {alert}")));
        self.other_warnings
            .extend(gradebook.warnings.iter().map(|own| format!("{name}: {}", own.words(lang))));
        self.set_maximum(assignment, Some(gradebook.batch.about.blank.max_score));
        gradebook.rows.iter().for_each(|row| self.add_row(assignment, row, lang));
    }

    pub(crate) fn add_row(&mut self, assignment: &Assignment, row: &Row, lang: Lang) {
        if let Some(habits) = self.put(&row.person, assignment, Cell::of(row, &assignment.name, lang)) {
            habits.add(&assignment.name, row, lang);
        }
    }

    /// Each of `frozen` has the one cell that they had when the assignment was frozen.
    pub(crate) fn add_frozen(&mut self, assignment: &Assignment, frozen: &[Student]) {
        for Student { person, marks, recurring, .. } in frozen {
            for cell in marks {
                self.set_maximum(assignment, cell.max_score);
                if let Some(habits) = self.put(person, assignment, cell.clone()) {
                    recurring.iter().for_each(|habit| habits.note(&assignment.name, habit.clone()));
                }
            }
        }
    }

    fn set_maximum(&mut self, assignment: &Assignment, most: Option<f64>) {
        let known = &mut self.assignments[assignment.column].max_score;
        *known = if assignment.section.is_none() { most } else { known.or(most) };
    }

    pub(crate) fn put(&mut self, key: &str, assignment: &Assignment, cell: Cell) -> Option<&mut Habits> {
        let person = self.everyone.get(key)?;
        let new = || (blank_student(person, &self.assignments), Habits::default());
        let (student, habits) = self.so_far.entry(key.into()).or_insert_with(new);
        student.marks[assignment.column].take(cell);
        student.slip_days = student.marks.iter().map(|cell| cell.slip_days).sum();
        Some(habits)
    }

    /// The folders in which someone has a mark.
    pub(crate) fn begun(&self) -> HashSet<String> {
        let marked =
            self.so_far.values().flat_map(|(student, _)| &student.marks).filter(|cell| cell.score.is_some());
        marked.filter_map(Cell::folder).map(String::from).collect()
    }

    /// Works out the final marks.
    pub(crate) fn close_given(&mut self, term: &Term, now: Timestamp, begun: &HashSet<String>) -> Result<()> {
        for (key, person) in &self.everyone {
            let new = || (blank_student(person, &self.assignments), Habits::default());
            let (mut student, habits) = self.so_far.remove(key).unwrap_or_else(new);
            for (column, cell) in
                student.marks.iter_mut().enumerate().filter(|(_, cell)| cell.status.is_none())
            {
                let assignment = term.assignment_of(column, person.section.as_deref());
                explain_blank(cell, assignment, self.met.contains(&assignment.name), person, now);
            }
            student.recurring = habits.recurring();
            student.add_up(&term.scheme, begun)?;
            self.students.push(student);
        }
        self.students.sort_by_cached_key(|student| {
            (text::slug(&student.student), student.student.clone(), student.person.clone())
        });
        let names: Vec<_> =
            self.students.iter().map(|student| (&*student.student, &*student.person)).collect();
        for (index, (label, page)) in label_namesakes(&names).into_iter().enumerate() {
            (self.students[index].label, self.students[index].page) = (label, page);
        }
        Ok(())
    }
}

/// A cell that no row fills is of an assignment that is yet to come, that leaves this student out, that was frozen
/// before they came, or that a server has nothing to mark by.
fn explain_blank(cell: &mut Cell, assignment: &Assignment, is_met: bool, person: &Person, now: Timestamp) {
    let rules = assignment.rules.of_section(person.section.as_deref());
    let is_left_out = person.ids_and_name().any(|name| assignment.rules.leaves_out(name));
    if rules.deadline.is_some_and(|deadline| deadline >= now) || !rules.serving.has_opened(now) {
        cell.counts = Counts::NotDue;
    } else if !is_met && !is_left_out {
        let (status, awaits) = (Some(Status::NotEntered), vec![Awaited::Mark]);
        cell.take(Cell { status, awaits, counts: Counts::Yes, provisional: true, ..Cell::default() });
    } else {
        cell.counts = Counts::Excused;
    }
}

fn blank_student(person: &Person, columns: &[Column]) -> Student {
    let cell = |column: &Column| {
        let share = column.share_of(person.section.as_deref()).clone();
        Cell {
            assignment: column.name.clone(),
            category: share.category,
            weight: share.weight,
            ..Cell::default()
        }
    };
    Student {
        student: text::visible(&person.name),
        id: text::visible(person.ids.first().unwrap_or(&person.key)),
        person: person.key.clone(),
        section: person.section.as_ref().map(text::visible),
        marks: columns.iter().map(cell).collect(),
        ..Student::default()
    }
}
