//! Moodle's grading worksheet. Moodle matches columns by their exact localised header, so the
//! teacher's own sheet is filled in and all else in it is kept.

use std::path::Path;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::clock;
use super::roster::{self, Person, TimeSource};
use super::sheet::{Header, Sheet, safe_cell};

const IDENTIFIER: Header = &["identifier", "identificador"];
const GRADE: Header = &["grade", "nota"];
const MAXIMUM: Header = &["maximum-grade", "nota-maxima"];
const SUBMITTED: Header = &["last-modified-submission", "ultima-modificacao-envio"];
const COMMENTS: Header = &["feedback-comments", "comentarios-de-feedback"];

pub struct Worksheet {
    sheet: Sheet,
    /// Each with the index of its record.
    pub people: Vec<(usize, Person)>,
}

impl Worksheet {
    pub fn read(path: &Path, zone: Option<&TimeZone>) -> Result<Self> {
        let sheet = Sheet::read(path, IDENTIFIER)?;
        sheet.require(GRADE)?;
        let mut people = Vec::new();
        for row in sheet.rows() {
            let identifier =
                row.get(IDENTIFIER).filter(|identifier| identifier.ends_with(|c: char| c.is_ascii_digit()));
            let identifier =
                identifier.ok_or_else(|| row.error("the row has no participant's number; remove it"))?;
            row.number(MAXIMUM)?;
            let person = Person {
                name: roster::tidy_name(row.get(roster::NAME).unwrap_or(identifier)),
                ids: vec![identifier.trim_start_matches(|c: char| !c.is_ascii_digit()).into()],
                group: row.get(roster::GROUP).map(String::from),
                submitted: roster::time_in(&row, SUBMITTED, zone, clock::moment)?
                    .map(|time| (time, TimeSource::MoodleWorksheet)),
                ..Person::default()
            };
            people.push((row.index, person));
        }
        Ok(Self { sheet, people })
    }

    /// `mark_of` gives a record's score out of `max_score`, and a comment. The teacher's own comments stay.
    pub fn filled(
        &self,
        max_score: f64,
        mark_of: impl Fn(usize) -> Option<(f64, String)>,
    ) -> Result<Vec<u8>> {
        let (grade, comments) = (self.sheet.require(GRADE)?, self.sheet.columns(COMMENTS).next());
        let uses_comma = self
            .sheet
            .rows()
            .any(|row| row.get(MAXIMUM).or(row.get(GRADE)).is_some_and(|number| number.contains(',')));
        let mut changes = Vec::new();
        for row in self.sheet.rows() {
            let Some((score, comment)) = mark_of(row.index) else { continue };
            let scale =
                row.number(MAXIMUM)?.filter(|_| max_score > 0.0).map_or(1.0, |maximum| maximum / max_score);
            let written = format!("{:.2}", score * scale);
            changes.push((row.index, grade, if uses_comma { written.replace('.', ",") } else { written }));
            // Moodle shows a comment as HTML.
            let comment = safe_cell(&comment).replace('&', "&amp;").replace('<', "&lt;");
            changes.extend(
                comments
                    .filter(|&column| row.cell(column).is_empty())
                    .map(|column| (row.index, column, comment)),
            );
        }
        self.sheet.rewritten(changes)
    }
}
