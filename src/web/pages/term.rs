//! The term at a glance, shaped for its template.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::figures;
use gradebook::Status;
use gradebook::term::{Cell, Student, TermBook};

pub fn of(TermBook { rules, assignments, students, doubts, other_warnings, .. }: &TermBook) -> Value {
    let finals = students.iter().filter_map(|student| student.final_mark).collect();
    let assignments = assignments.iter().enumerate().map(|(index, facts)| {
        let cells = students.iter().map(|student| &student.marks[index]);
        let count = |counts: fn(&&Cell) -> bool| cells.clone().filter(counts).count();
        let is_missing = |cell: &&Cell| cell.status == Some(Status::Missing);
        let marks = cells.clone().filter(|cell| !is_missing(cell)).filter_map(|cell| cell.score).collect();
        context! {
            marks => figures::of(marks, facts.max_score.unwrap_or_default(), students.len()),
            counts => [count(|cell| cell.days_late > 0), count(is_missing), count(|cell| cell.provisional)],
            ..Serde(facts)
        }
    });
    context! {
        rules => Serde(rules),
        is_term => true,
        doubts => super::doubts(doubts, true),
        warnings => Serde(other_warnings),
        marks => figures::of(finals, 100.0, students.len()),
        habits => Serde(shared_habits(students)),
        assignments => Value::from_iter(assignments),
        students => Serde(students),
        labels => Value::from_iter(students.iter().map(|student| &student.label)),
    }
}

/// The most widespread first: each habit's title, and the rows of those who have it.
fn shared_habits(students: &[Student]) -> Vec<(&str, Vec<usize>)> {
    let mut by_kind = BTreeMap::new();
    for (row, student) in students.iter().enumerate() {
        for habit in &student.recurring {
            by_kind.entry(&habit.kind).or_insert((&*habit.title, Vec::new())).1.push(row);
        }
    }
    let mut habits: Vec<_> = by_kind.into_values().collect();
    habits.sort_by_key(|(_, rows)| Reverse(rows.len()));
    habits
}
