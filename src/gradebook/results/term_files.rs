//! A term's gradebook as CSV and as JSON.

use anyhow::Result;
use serde::Serialize;

use super::class_files::yes_or_blank;
use crate::term::{Cell, Counts, Student, TermBook};
use crate::{number_cell, safe_cell, to_csv};
use engine::grade::SCHEMA;

#[derive(Serialize)]
pub struct Results<'a> {
    schema: u32,
    #[serde(flatten)]
    book: &'a TermBook,
}

pub fn results(book: &TermBook) -> Results<'_> {
    Results { schema: SCHEMA, book }
}

/// The last column is there only while some final mark is provisional.
pub fn grades(book: &TermBook) -> Result<String> {
    let any_is_provisional = book.students.iter().any(|student| student.provisional);
    let mark = |cell: &Cell| number_cell(cell.score.filter(|_| cell.counts != Counts::NotDue));
    let mut header = vec!["student".into(), "id".into()];
    header.extend(book.assignments.iter().map(|column| safe_cell(&column.name)));
    header.push("final".into());
    header.extend(any_is_provisional.then(|| "provisional".into()));
    let record = |student: &Student| {
        let mut cells = vec![safe_cell(&student.student), safe_cell(&student.id)];
        cells.extend(student.marks.iter().map(mark));
        cells.push(number_cell(student.final_mark));
        cells.extend(any_is_provisional.then(|| yes_or_blank(student.provisional)));
        cells
    };
    to_csv([header].into_iter().chain(book.students.iter().map(record)))
}
