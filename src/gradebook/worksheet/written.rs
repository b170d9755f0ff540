//! What the grader has put into worksheets, so that it can tell its own grades and comments from the teacher's
//! when they come back from the platform.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lines::{Line, Worksheet};
use crate::results::Staging;
use crate::sheet::number_in;
use base::{digest, files, text};

const FILE: &str = "worksheet-written.json";
const DIGEST_LENGTH: usize = 12;

/// By the platform's number for the student: grades, and digests of comments.
#[derive(Default, Serialize, Deserialize)]
pub struct Written(BTreeMap<String, BTreeSet<String>>);

/// As it would be after a trip through the platform and a spreadsheet.
fn stored_grade(grade: &str) -> String {
    number_in(grade).map_or_else(|| grade.into(), text::decimal)
}

pub fn words_of(comment: &str) -> String {
    let entities = ["&amp;", "&lt;", "&gt;", "&quot;", "&#039;", "<p>", "</p>"];
    text::slug(&entities.iter().fold(comment.to_owned(), |text, entity| text.replace(entity, " ")))
}

fn stored_comment(comment: &str) -> String {
    digest::of_parts([words_of(comment)])[..DIGEST_LENGTH].into()
}

fn number_of(line: &Line) -> String {
    line.person.number.as_ref().map(|(_, number)| number.clone()).unwrap_or_default()
}

impl Written {
    pub fn load(out: &Path) -> Result<Option<Self>> {
        files::read_json(&out.join(FILE))
    }

    pub(crate) fn save(&self, out: &Path, staging: &Staging) -> Result<()> {
        staging.write(&out.join(FILE), serde_json::to_string(self)? + "\n")
    }

    /// An `EX` that the grader wrote holds only while the policy excuses that student.
    pub fn forget_own_excuses(&self, worksheet: &mut Worksheet) {
        worksheet.lines.iter_mut().for_each(|line| line.is_excused &= !self.has_grade(line, "EX"));
    }

    pub(super) fn has_any_number(&self, line: &Line) -> bool {
        // A comment's digest may read as a number too.
        let is_number = |entry: &String| entry.len() < DIGEST_LENGTH && number_in(entry).is_some();
        self.0.get(&number_of(line)).is_some_and(|entries| entries.iter().any(is_number))
    }

    pub(super) fn has_grade(&self, line: &Line, grade: &str) -> bool {
        self.0.get(&number_of(line)).is_some_and(|entries| entries.contains(&stored_grade(grade)))
    }

    pub(super) fn has_comment(&self, line: &Line, comment: &str) -> bool {
        self.0.get(&number_of(line)).is_some_and(|entries| entries.contains(&stored_comment(comment)))
    }

    pub fn add_grade(&mut self, line: &Line, grade: &str) {
        self.0.entry(number_of(line)).or_default().insert(stored_grade(grade));
    }

    pub fn add_comment(&mut self, line: &Line, comment: &str) {
        self.0.entry(number_of(line)).or_default().insert(stored_comment(comment));
    }
}
