//! One person's mark for one assignment, and how it came about.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::person::{TimeSource, first_free};
use crate::review::PlacedComment;
use crate::version::{Status, Version};
use base::messages::number;
use base::text;
use engine::grade::{Report, RuleResult};

#[derive(Clone, Default, Serialize)]
pub struct Row<'a> {
    pub student: String,
    pub id: Option<String>,
    /// The same in every run, and in every assignment of a term.
    pub person: String,
    /// `None` only when the status is `error` or `excused`.
    pub score: Option<f64>,
    pub max_score: f64,
    pub status: Status,
    /// It waits for something that a person must do.
    pub provisional: bool,
    /// From the cases and rules, before review and lateness.
    pub automatic_score: Option<f64>,
    /// Below zero where a reviewer or a waiver gave points back.
    pub review_penalty: f64,
    pub late_penalty: f64,
    pub days_late: i64,
    /// Of those days, how many were free.
    pub slip_days: i64,
    pub submitted: Option<String>,
    pub time_source: Option<TimeSource>,
    pub overridden: bool,
    /// The cases and rules that were waived.
    pub waived: Vec<String>,
    /// What review added or took off. They add up to minus `review_penalty`.
    pub adjustments: Vec<Adjustment>,
    pub comments: Vec<PlacedComment>,
    pub teammates: Vec<String>,
    /// The name of the file or folder that was graded.
    pub handin: Option<&'a str>,
    pub commit: Option<&'a str>,
    /// Of the graded files.
    pub digest: Option<&'a str>,
    /// How the mark came about, for the student.
    pub remarks: Vec<String>,
    /// For the teacher alone: they may name others.
    pub notes: Vec<String>,
    /// The feedback page, from the output folder.
    pub page: String,
    /// A name that is this student's alone.
    #[serde(skip)]
    pub label: String,
    /// The student's own deadline has passed, or there is none.
    #[serde(skip)]
    pub is_due: bool,
    /// Items that a person is yet to score. They cost nothing until then.
    #[serde(skip)]
    pub awaiting: Vec<&'a RuleResult>,
    #[serde(skip)]
    pub report: Option<&'a Report>,
    #[serde(skip)]
    pub version: Option<&'a Version>,
    /// What the reviews of the team's hand-ins are stored under.
    #[serde(skip)]
    pub owners: Vec<String>,
    #[serde(skip)]
    pub handin_index: Option<usize>,
}

#[derive(Clone, Serialize)]
pub struct Adjustment {
    pub reason: String,
    pub points: f64,
    /// It is an item of the rubric, of which the remarks do not tell.
    #[serde(skip)]
    pub is_item: bool,
}

impl Row<'_> {
    /// [`Self::summary`], for where there is no page to show the rubric's items and the comments.
    pub fn summary_with_review(&self) -> String {
        let items = self.adjustments.iter().filter(|adjustment| adjustment.is_item);
        let items = items.map(|item| {
            let sign = if item.points > 0.0 { "+" } else { "" };
            format!("{} ({sign}{}).", item.reason.trim_end_matches('.'), number(item.points))
        });
        let comments = self.comments.iter().filter(|comment| !comment.outdated).map(|comment| {
            let place = comment.file.iter().zip(comment.line).map(|(file, line)| format!("{file}:{line}: "));
            text::visible(place.collect::<String>() + &comment.text.replace('\n', " "))
        });
        [self.summary()].into_iter().chain(items).chain(comments).collect::<Vec<_>>().join(" ")
    }

    /// One line for the student. It holds nothing of a case's content.
    pub fn summary(&self) -> String {
        let outcome = match (self.status, self.report) {
            (Status::Excused, _) => t!("class.excused"),
            (Status::Missing, _) => t!("class.missing"),
            (_, Some(Report { build_failure: Some(failure), .. })) => failure.message.to_string(),
            (_, Some(report)) => {
                let passed = report.cases.iter().filter(|case| case.passed()).count();
                let broken = report.broken_rules();
                let broken = broken.map(|rule| format!(" {}", t!("class.broken-rule", name = rule.name)));
                t!("class.passed", passed = passed, total = report.cases.len()) + &broken.collect::<String>()
            }
            (_, None) => t!("class.error"),
        };
        [outcome].iter().chain(&self.remarks).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// It should have a mark, and has none.
    pub fn is_unmarked(&self) -> bool {
        self.status == Status::Error && self.score.is_none()
    }

    /// Nothing is handed in or marked, and there is still time.
    pub fn is_yet_to_come(&self) -> bool {
        self.status == Status::Missing && !self.is_due && !self.overridden
    }

    /// Without its mark, and without what the student would be told of it.
    pub(super) fn excused(self) -> Self {
        Self {
            status: Status::Excused,
            score: None,
            provisional: false,
            late_penalty: 0.0,
            days_late: 0,
            awaiting: Vec::new(),
            remarks: Vec::new(),
            adjustments: Vec::new(),
            ..self
        }
    }
}

/// For each name and key: a label that is that person's alone, and the path of their page.
pub fn label_namesakes(people: &[(&str, &str)]) -> Vec<(String, String)> {
    let mut bearers: HashMap<String, usize> = HashMap::new();
    people.iter().for_each(|(name, _)| *bearers.entry(text::file_stem(name)).or_default() += 1);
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
