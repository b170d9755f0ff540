//! The file for Canvas's gradebook Import.
//!
//! Canvas takes every cell of the file, and an empty one erases a grade. So the file has only the rows and the columns
//! in which something changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::canvas::{points_in, points_possible};
use super::filling::Upload;
use super::lines::Worksheet;
use crate::results::WORKSHEET;
use crate::sheet::{Header, Sheet, number_in};
use base::messages::Lang;
use base::text;

/// In the only order that Canvas takes.
const STUDENTS_COLUMNS: Header =
    "student lastname firstname id sis-user-id sis-login-id integration-id root-account section";

/// One assignment's column.
struct Filled {
    column: usize,
    /// Its Points Possible, spelt so that Canvas reads them back the same.
    points: String,
    /// By record.
    grades: BTreeMap<usize, String>,
}

impl Filled {
    fn of(worksheet: &Worksheet, upload: &Upload) -> Option<Self> {
        let column = worksheet.grades?;
        let points = points_possible(&worksheet.sheet).and_then(|row| points_in(row.cell(column)));
        let grades = upload.changes.iter().map(|own| (worksheet.lines[own.line].record, own.grade.clone()));
        let points = points.map(|points| worksheet.number(points)).unwrap_or_default();
        Some(Self { column, points, grades: grades.collect() })
    }

    /// Someone who handed in with another section has a mark in both.
    fn take_better(&mut self, grades: BTreeMap<usize, String>) {
        for (record, grade) in grades {
            if self.grades.get(&record).is_none_or(|known| number_in(known) < number_in(&grade)) {
                self.grades.insert(record, grade);
            }
        }
    }
}

pub fn file(worksheet: &Worksheet, upload: &Upload) -> Result<Vec<u8>> {
    let filled = Vec::from_iter(Filled::of(worksheet, upload));
    let records = filled.iter().flat_map(|filled| filled.grades.keys().copied()).collect();
    write(&worksheet.sheet, &filled, &records)
}

/// A cell with no change of its own repeats the export's.
fn write(sheet: &Sheet, filled: &[Filled], records: &BTreeSet<usize>) -> Result<Vec<u8>> {
    let (own, headers): (Vec<_>, Vec<_>) =
        (sheet.columns(STUDENTS_COLUMNS).collect(), sheet.headers().collect());
    let columns = own.iter().copied().chain(filled.iter().map(|filled| filled.column));
    let header = columns.map(|column| headers[column].to_owned()).collect();
    let mut points = vec![String::new(); own.len()];
    points[0] = "    Points Possible".into();
    points.extend(filled.iter().map(|filled| filled.points.clone()));
    let student = |record: &usize| {
        let cell = |column: usize| sheet.row(*record).cell(column).to_owned();
        let grade =
            |filled: &Filled| filled.grades.get(record).cloned().unwrap_or_else(|| cell(filled.column));
        own.iter().map(|&column| cell(column)).chain(filled.iter().map(grade)).collect()
    };
    sheet.saved_in_utf8([header, points].into_iter().chain(records.iter().map(student)))
}

/// One file with the marks of a whole term. It is made from the first assignment's export.
pub struct CanvasTerm {
    sheet: Sheet,
    filled: Vec<Filled>,
    /// The assignment that each column is for.
    names: BTreeMap<usize, String>,
    /// By column, the records of which the export may no longer tell the truth.
    unknown: HashSet<(usize, usize)>,
    is_from_old_export: bool,
    warnings: Vec<String>,
}

impl CanvasTerm {
    pub fn new(first: &Worksheet) -> Self {
        Self {
            sheet: first.sheet.clone(),
            filled: Vec::new(),
            names: BTreeMap::new(),
            unknown: HashSet::new(),
            is_from_old_export: false,
            warnings: Vec::new(),
        }
    }

    /// Sections that are marked apart each add to the column of one `name`.
    pub fn add(&mut self, name: &str, worksheet: &Worksheet, upload: &Upload) {
        let (path, mend) = (worksheet.sheet.path().display(), "set the assignment's `column` to its title");
        self.is_from_old_export |= upload.is_from_old_download;
        let Some(filled) = Filled::of(worksheet, upload) else {
            let warning = format!("{path} has no column for `{name}`, so Canvas gets no mark for it; {mend}");
            return self.warnings.push(warning);
        };
        if self.sheet.saved() != worksheet.sheet.saved() {
            return self.warnings.push(format!(
                "the term's {WORKSHEET} is made from {}, and lacks the marks for {path}; upload that assignment's own {WORKSHEET} too",
                self.sheet.path().display()
            ));
        }
        if let Some(other) = self.names.insert(filled.column, name.into()).filter(|other| other != name) {
            self.names.insert(filled.column, format!("{other}, {name}"));
            self.filled.retain(|earlier| earlier.column != filled.column);
            return self.warnings.push(format!(
                "one column of {path} fits both `{other}` and `{name}`, so Canvas gets no mark for either; {mend}"
            ));
        }
        self.unknown.extend(upload.unknown.iter().map(|&record| (filled.column, record)));
        match self.filled.iter_mut().find(|earlier| earlier.column == filled.column) {
            Some(earlier) => earlier.take_better(filled.grades),
            None => self.filled.extend(Some(filled).filter(|filled| !filled.grades.is_empty())),
        }
    }

    /// The file, and what the teacher must know of it.
    pub fn finish(mut self) -> Result<(Vec<u8>, Vec<String>)> {
        self.filled.sort_by_key(|filled| filled.column);
        let records: BTreeSet<_> = self.filled.iter().flat_map(|filled| filled.grades.keys()).collect();
        // No cell means "leave it", so a row goes only if each of its cells is known.
        let is_known =
            |&record: &usize| self.filled.iter().all(|own| !self.unknown.contains(&(own.column, record)));
        let (known, left_out): (BTreeSet<usize>, BTreeSet<usize>) =
            records.into_iter().partition(|record| is_known(record));
        if !left_out.is_empty() {
            let name_of = |&record: &usize| self.sheet.row(record).get("student lastname").map(text::visible);
            self.warnings.push(format!(
                "the term's {WORKSHEET} leaves out {}, as it could erase a grade that was uploaded after the export; export the gradebook afresh, or upload each assignment's own {WORKSHEET}",
                text::listed(left_out.iter().filter_map(name_of))
            ));
        }
        if self.is_from_old_export {
            self.warnings.push(say!("platform.old-export").words(Lang::En));
        }
        Ok((write(&self.sheet, &self.filled, &known)?, self.warnings))
    }
}
