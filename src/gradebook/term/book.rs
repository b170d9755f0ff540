//! The gradebook of a term, built up one assignment at a time so that only one is ever in memory.
//!
//! First every assignment's people are met, and then every assignment is marked.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use super::habits::Habits;
use super::{Assignment, Cell, Counts, Student, Term};
use crate::marks::{Setting, label_namesakes};
use crate::people::{People, Register};
use crate::person::Person;
use crate::results::Published;
use crate::{Batch, Policy, QuestionView};
use base::text;
use engine::grade::SCHEMA;

#[derive(Default, Serialize)]
pub struct TermBook {
    schema: u32,
    #[serde(flatten)]
    pub rules: TermRules,
    /// In the file's order.
    pub assignments: Vec<AssignmentFacts>,
    /// Empty until it is closed.
    pub students: Vec<Student>,
    pub doubts: Vec<QuestionView>,
    /// The doubts' questions, and the `other_warnings`.
    warnings: Vec<String>,
    #[serde(skip)]
    pub other_warnings: Vec<String>,
    #[serde(skip)]
    everyone: BTreeMap<String, Person>,
    #[serde(skip)]
    so_far: HashMap<String, (Student, Habits)>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct TermRules {
    pub drop_lowest: usize,
    pub slip_days: i64,
}

#[derive(Serialize)]
pub struct AssignmentFacts {
    pub name: String,
    pub exercise: String,
    pub weight: f64,
    pub deadline: Option<String>,
    pub due: bool,
    /// `None` if it is not graded yet.
    pub max_score: Option<f64>,
}

impl TermBook {
    pub(crate) fn new(term: &Term, now: Timestamp) -> Self {
        let assignments = term.assignments.iter().sorted_unstable_by_key(|assignment| assignment.index);
        let column = |Assignment { name, exercise, weight, rules, .. }: &Assignment| AssignmentFacts {
            name: name.clone(),
            exercise: exercise.clone(),
            weight: *weight,
            deadline: rules.deadline.map(|deadline| rules.show(deadline)),
            due: rules.is_due(now),
            max_score: None,
        };
        Self {
            schema: SCHEMA,
            rules: TermRules { drop_lowest: term.keys.drop_lowest, slip_days: term.keys.slip_days.into() },
            assignments: assignments.map(column).collect(),
            ..Self::default()
        }
    }

    /// A list knows a person better than a hand-in's name does.
    pub(crate) fn meet(&mut self, batch: &Batch, policy: &Policy, register: &mut Register) {
        let people = People::gather(&batch.handins, policy, register);
        for person in people.students(policy).into_iter().map(|index| &people.directory.all[index]) {
            if self.everyone.get(&person.key).is_none_or(|known| person.is_expected && !known.is_expected) {
                self.everyone.insert(person.key.clone(), person.clone());
            }
        }
    }

    fn position_of(&self, name: &str) -> usize {
        self.assignments.iter().position(|known| known.name == name).expect("an assignment of the term")
    }

    /// With the slip days that earlier assignments have left.
    pub(crate) fn setting(&self, name: &str) -> Setting {
        let (weight, all) = (self.assignments[self.position_of(name)].weight, self.rules.slip_days);
        let used_by = |key: &str| self.so_far.get(key).map_or(0, |(student, _)| student.slip_days);
        let entitled = self.everyone.keys().filter(|_| weight > 0.0 && all > 0);
        let slip_days_left = entitled.map(|key| (key.clone(), all - used_by(key))).collect();
        Setting { everyone: self.everyone.clone(), slip_days_left, ..Setting::default() }
    }

    pub(crate) fn add(&mut self, published: &Published) {
        let (name, gradebook, lang) = (&published.folder.name, &published.gradebook, published.lang);
        let position = self.position_of(name);
        self.assignments[position].max_score = Some(gradebook.batch.about.blank.max_score);
        self.doubts.extend_from_slice(&published.questions);
        self.warnings.extend(published.alerts().iter().map(|alert| format!("{name}: {alert}")));
        self.other_warnings
            .extend(gradebook.warnings.iter().map(|own| format!("{name}: {}", own.words(lang))));
        for row in gradebook.rows.iter().filter(|row| self.everyone.contains_key(&row.person)) {
            let new = || (blank_student(&self.everyone[&row.person], &self.assignments), Habits::default());
            let (student, habits) = self.so_far.entry(row.person.clone()).or_insert_with(new);
            student.marks[position].fill(&row.mark, &row.page, lang);
            student.slip_days += row.slip_days;
            habits.add(name, row, lang);
        }
    }

    /// Works out the final marks.
    pub(crate) fn close(&mut self) {
        for (mut student, habits) in std::mem::take(&mut self.so_far).into_values() {
            student.recurring = habits.recurring();
            student.add_up(self.rules.drop_lowest);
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
    }
}

/// A cell that no row fills is of an assignment that is yet to come, or that leaves this student out.
fn blank_student(person: &Person, columns: &[AssignmentFacts]) -> Student {
    let cell = |column: &AssignmentFacts| Cell {
        assignment: column.name.clone(),
        weight: column.weight,
        counts: if column.due { Counts::Excused } else { Counts::NotDue },
        ..Cell::default()
    };
    Student {
        student: text::visible(&person.name),
        id: text::visible(person.ids.first().unwrap_or(&person.key)),
        person: person.key.clone(),
        marks: columns.iter().map(cell).collect(),
        ..Student::default()
    }
}
