//! A row of the gradebook: a person, their mark, and what the teacher alone may know of it.

use std::collections::HashSet;
use std::ops::Deref;

use itertools::Itertools;
use serde::Serialize;

use super::seen::SeenOfPerson;
use super::{Feedback, Mark, ReviewState};
use crate::doubts::Hold;
use crate::person::first_free;
use crate::record::Record;
use base::finding::Doubt;
use base::messages::Message;
use base::text;
use engine::grade::{Report, RuleResult, StudentReport};

#[derive(Clone, Default, Serialize)]
pub struct Row<'a> {
    pub student: String,
    pub id: Option<String>,
    /// The same in every run, and in every assignment of a term.
    pub person: String,
    pub section: Option<String>,
    #[serde(flatten)]
    pub mark: Mark,
    /// The cases and rules that were waived.
    pub waived: Vec<String>,
    pub teammates: Vec<String>,
    /// The name of the file or folder that was graded.
    pub handin: Option<&'a str>,
    pub commit: Option<&'a str>,
    /// Of the graded files.
    #[serde(rename = "digest")]
    pub graded_digest: Option<&'a str>,
    /// The record's version, which a review names.
    #[serde(skip)]
    pub digest: Option<&'a str>,
    /// The feedback page, from the output folder.
    pub page: String,
    /// They may name others.
    #[serde(skip)]
    pub notes: Vec<Message>,
    /// The doubts on the mark, with those that are settled.
    #[serde(skip)]
    pub holds: Vec<Hold>,
    /// A name that is this student's alone.
    #[serde(skip)]
    pub label: String,
    /// Of the submission that counts.
    #[serde(skip)]
    pub report: Option<&'a Report>,
    #[serde(skip)]
    pub record: Option<&'a Record>,
    #[serde(skip)]
    pub review_state: ReviewState,
    /// What the reviews of the team's hand-ins are stored under.
    #[serde(skip)]
    pub owners: Vec<String>,
    #[serde(skip)]
    pub handin_index: Option<usize>,
    /// For the next run to remember.
    #[serde(skip)]
    pub seen: SeenOfPerson,
}

impl Deref for Row<'_> {
    type Target = Mark;

    fn deref(&self) -> &Mark {
        &self.mark
    }
}

impl<'a> Row<'a> {
    pub fn feedback(&self) -> Feedback<'_> {
        let report = self.report.map(StudentReport::of);
        Feedback { student: &self.student, mark: &self.mark, report, files: self.files() }
    }

    /// The path and text of each that a reviewer can read.
    pub fn files(&self) -> Vec<(&'a str, &'a str)> {
        self.record.map(Record::texts).unwrap_or_default()
    }

    pub fn open_doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.holds.iter().filter(|hold| !hold.is_settled).map(|hold| &hold.doubt)
    }

    pub fn awaited_rules(&self) -> impl Iterator<Item = &'a RuleResult> {
        let rules = self.report.into_iter().flat_map(|report| &report.rules);
        rules.filter(|rule| self.awaiting.contains(&rule.name))
    }
}

/// For each name and key: a label that is that person's alone, and the path of their page.
pub fn label_namesakes(people: &[(&str, &str)]) -> Vec<(String, String)> {
    let bearers = people.iter().counts_by(|(name, _)| text::file_stem(name));
    let mut taken = HashSet::new();
    let label = |&(name, key): &(&str, &str)| {
        let stem = text::file_stem(name);
        let (label, stem) = match bearers[&stem] {
            1 => (name.to_owned(), stem),
            _ if key.starts_with(&stem) => (format!("{name} ({key})"), key.to_owned()),
            _ => (format!("{name} ({key})"), format!("{stem}-{key}")),
        };
        (label, format!("feedback/{}.html", first_free(&stem, |name| taken.insert(name.to_owned()))))
    };
    people.iter().map(label).collect()
}
