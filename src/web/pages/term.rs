//! The term at a glance, shaped for its template.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::figures;
use super::filters::{self, Tags};
use base::messages::Lang;
use gradebook::Status;
use gradebook::term::{Cell, Counts, Student, TermBook};

pub fn of(
    TermBook { rules, assignments, students, doubts, other_warnings, .. }: &TermBook,
    lang: Lang,
) -> Value {
    let finals = || students.iter().map(|student| student.final_mark);
    let tags: Vec<_> = students.iter().map(Tags::of_student).collect();
    let assignments = assignments.iter().enumerate().map(|(index, facts)| {
        let cells = students.iter().map(|student| &student.marks[index]);
        let count = |counts: fn(&&Cell) -> bool| cells.clone().filter(counts).count();
        let is_missing = |cell: &&Cell| cell.status == Some(Status::Missing);
        // These are the ones that `grades.csv` holds.
        let due = cells.clone().filter(|cell| cell.counts != Counts::NotDue);
        let handed_in = cells.clone().filter(|cell| !is_missing(cell));
        context! {
            folders => Value::from_iter(cells.clone().filter_map(folder_of).unique().sorted()),
            mean => figures::mean(due.filter_map(|cell| cell.score)),
            mean_of_handins => figures::mean(handed_in.filter_map(|cell| cell.score)),
            counts => [count(|cell| cell.days_late > 0), count(is_missing), count(|cell| cell.provisional)],
            ..Serde(facts)
        }
    });
    let category_means = (0..rules.categories.len())
        .map(|index| figures::mean(students.iter().filter_map(|student| student.categories[index].score)));
    let earners = |grade: &String| students.iter().filter(|own| own.grade.as_ref() == Some(grade)).count();
    context! {
        rules => Serde(rules),
        is_term => true,
        doubts => super::doubts(doubts, true),
        warnings => Serde(other_warnings),
        marks => figures::of(finals().flatten().collect(), 100.0, students.len()),
        sections => figures::by_section(tags.iter().zip(finals())),
        category_means => Value::from_iter(category_means),
        earners => Value::from_iter(rules.scale.iter().map(|step| earners(&step.grade))),
        habits => Serde(shared_habits(students)),
        assignments => Value::from_iter(assignments),
        students => Serde(students),
        labels => Value::from_iter(students.iter().map(|student| &student.label)),
        awaited => Value::from_iter(students.iter().map(|student| awaited_by(student, lang))),
        filters => filters::choices(tags.iter()),
        tags => Serde(&tags),
    }
}

/// Where it was marked. Some sections have a folder of their own.
pub fn folder_of(cell: &Cell) -> Option<&str> {
    Some(cell.page.as_ref()?.split_once('/')?.0)
}

/// Each thing, with the assignments that wait for it.
fn awaited_by(student: &Student, lang: Lang) -> String {
    let mut by_kind: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for cell in &student.marks {
        cell.awaits.iter().for_each(|what| by_kind.entry(what).or_default().push(&cell.assignment));
    }
    by_kind
        .iter()
        .map(|(what, names)| format!("{} ({})", what.label().words(lang), names.join(", ")))
        .join("; ")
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
