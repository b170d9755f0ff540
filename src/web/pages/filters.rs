//! What a grid's rows can be searched and filtered by.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use base::text;
use gradebook::term::Student;
use gradebook::{Awaited, Row};

/// Stands for the section of those who have none. No slug is like it.
const NO_SECTION: &str = "-";

/// One student's.
#[derive(Serialize)]
pub struct Tags {
    /// What the search finds them by, besides the text that is shown.
    id: String,
    /// The same however a roster spells it.
    pub section: String,
    pub section_name: Option<String>,
    awaits: BTreeSet<Awaited>,
    pub is_provisional: bool,
}

impl Tags {
    fn new(id: &str, section: Option<&String>, awaits: BTreeSet<Awaited>, is_provisional: bool) -> Self {
        let (section_name, section) =
            (section.cloned(), section.map_or(NO_SECTION.into(), |own| text::file_stem(own)));
        Self { id: id.into(), section, section_name, awaits, is_provisional }
    }

    pub fn of_row(row: &Row) -> Self {
        let awaits = row.awaits.iter().copied().collect();
        Self::new(row.id.as_deref().unwrap_or_default(), row.section.as_ref(), awaits, row.provisional)
    }

    pub fn of_student(student: &Student) -> Self {
        let awaits = student.marks.iter().flat_map(|cell| &cell.awaits).copied().collect();
        Self::new(&student.id, student.section.as_ref(), awaits, student.provisional)
    }
}

/// Only those are offered that some row has.
pub fn choices<'a>(all: impl Iterator<Item = &'a Tags>) -> Value {
    let all = all.collect_vec();
    let sections: BTreeMap<_, _> = all.iter().rev().map(|tags| (&tags.section, &tags.section_name)).collect();
    let awaits: BTreeSet<_> = all.iter().flat_map(|tags| &tags.awaits).collect();
    context! {
        sections => Serde(Vec::from_iter(sections)),
        any_awaits => !awaits.is_empty() || all.iter().any(|tags| tags.is_provisional),
        awaits => Serde(awaits),
    }
}
