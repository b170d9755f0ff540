//! The open doubts of an assignment, one entry for each cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use crate::Row;
use base::messages::{Lang, Message};
use base::text;

pub struct Question {
    pub cause: String,
    pub words: Message,
    /// Each row that it holds, with what was seen there.
    pub held: Vec<(usize, Message)>,
}

/// A question in one language, for the terminal, the JSON and the pages.
#[derive(Clone, Serialize)]
pub struct QuestionView {
    pub assignment: String,
    pub cause: String,
    pub question: String,
    pub students: Vec<HeldStudent>,
    /// The assignment's.
    #[serde(skip)]
    pub folder: String,
}

#[derive(Clone, Serialize)]
pub struct HeldStudent {
    pub student: String,
    pub score: Option<f64>,
    pub reason: String,
    #[serde(skip)]
    pub person: String,
}

impl QuestionView {
    /// The arguments of the command that lets the marks stand.
    pub fn settle_in(&self, folder: &str) -> String {
        format!("settle {} {}", text::shell_word(folder), text::shell_word(&self.cause))
    }
}

impl Question {
    /// The one that holds the most comes first.
    pub(crate) fn all_in(rows: &[Row]) -> Vec<Self> {
        let mut by_cause: BTreeMap<&str, Self> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            for doubt in row.open_doubts() {
                let new =
                    || Self { cause: doubt.cause.clone(), words: doubt.question.clone(), held: Vec::new() };
                by_cause.entry(&doubt.cause).or_insert_with(new).held.push((index, doubt.reason.clone()));
            }
        }
        by_cause.into_values().sorted_by_key(|question| Reverse(question.held.len())).collect()
    }

    /// `folder` is the assignment's.
    pub(crate) fn view(&self, rows: &[Row], assignment: &str, folder: &Path, lang: Lang) -> QuestionView {
        let student = |&(row, ref reason): &(usize, Message)| HeldStudent {
            student: rows[row].label.clone(),
            score: rows[row].score,
            reason: text::visible(reason.words(lang)),
            person: rows[row].person.clone(),
        };
        QuestionView {
            assignment: assignment.into(),
            question: text::visible(self.words.words(lang)),
            students: self.held.iter().map(student).collect(),
            folder: folder.to_string_lossy().into(),
            cause: text::visible(&self.cause),
        }
    }
}
