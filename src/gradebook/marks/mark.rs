//! One person's mark for one assignment. It is in no language, and its student may see all of it.

use itertools::Itertools;
use serde::Serialize;

use super::Awaited;
use super::comments::PlacedComment;
use crate::record::Status;
use base::messages::{Lang, Message};
use base::text;
use engine::grade::StudentReport;
use engine::submission::TimeSource;

#[derive(Clone, Default, Serialize)]
pub struct Mark {
    /// `None` only when the status is `error`, `excused` or `not-entered`.
    pub score: Option<f64>,
    pub max_score: f64,
    pub status: Status,
    /// It waits for something that a person must do. Otherwise it is final.
    pub provisional: bool,
    pub awaits: Vec<Awaited>,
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
    pub comments: Vec<PlacedComment>,
    /// What review added or took off. They add up to minus `review_penalty`.
    #[serde(skip)]
    pub adjustments: Vec<Adjustment>,
    /// What the grader found, in a sentence.
    #[serde(skip)]
    pub outcome: Message,
    /// How the mark came about from there.
    #[serde(skip)]
    pub remarks: Vec<Message>,
    /// The rules that a person is yet to score. They cost nothing until then.
    #[serde(skip)]
    pub awaiting: Vec<String>,
    /// The rules that a person scores only if the student asks.
    #[serde(skip)]
    pub on_request: Vec<String>,
    #[serde(skip)]
    pub ruled: Ruled,
    /// The student's own deadline has passed, or there is none.
    #[serde(skip)]
    pub is_due: bool,
}

/// The parts of a report on which a person has had their say.
#[derive(Clone, Default)]
pub struct Ruled {
    /// The rules that they scored.
    pub reviewed: Vec<String>,
    pub waived_rules: Vec<String>,
    /// The rules that the marks file scores or waives, so that the rubric does not.
    pub typed_rules: Vec<String>,
    /// By their places in the report, since some have names that the student may not see.
    pub waived_cases: Vec<usize>,
}

#[derive(Clone)]
pub struct Adjustment {
    pub reason: Message,
    pub points: f64,
    /// It is an item of the rubric, of which the remarks do not tell.
    pub is_item: bool,
}

/// All that a page for a student is made from. No hidden case, note for the teacher or classmate is within its reach.
pub struct Feedback<'a> {
    pub student: &'a str,
    pub mark: &'a Mark,
    pub report: Option<StudentReport>,
    /// The path and text of each of their own files.
    pub files: Vec<(&'a str, &'a str)>,
}

impl Mark {
    pub(crate) fn outcome_of(status: Status, report: Option<StudentReport>) -> Message {
        let report = match (status, report) {
            (Status::Excused, _) => return say!("class.excused"),
            (Status::Missing, _) => return say!("class.missing"),
            (Status::NotEntered, _) => return Message::default(),
            (_, None) => return say!("class.error"),
            (_, Some(report)) => report,
        };
        if let Some(failure) = &report.build_failure {
            return failure.message.clone();
        }
        let passed = report.cases.iter().filter(|case| case.passed()).count();
        let broken = report.broken_rules().map(|rule| say!("class.broken-rule", name = rule.name));
        broken.fold(say!("class.passed", passed = passed, total = report.cases.len()), Message::then)
    }

    pub(super) fn remark_on_lateness(days: i64, slip_days: i64, points: f64) -> Option<Message> {
        match (days, slip_days) {
            (0, _) => None,
            (_, 0) => Some(say!("class.late", days = days, points = points)),
            (_, free) => Some(say!("class.late-with-slip-days", days = days, free = free, points = points)),
        }
    }

    /// Lateness takes nothing off such a mark, and it waits for no review.
    pub(super) fn set_by_hand(&mut self, score: f64) {
        let lateness = Self::remark_on_lateness(self.days_late, self.slip_days, self.late_penalty);
        let untrue = [lateness, Some(say!("class.unfinished"))];
        self.remarks.retain(|remark| untrue.iter().flatten().all(|other| other != remark));
        (self.score, self.overridden, self.provisional) = (Some(score), true, false);
        (self.late_penalty, self.slip_days) = (0.0, 0);
        self.awaiting.clear();
    }

    /// One line, which holds nothing of a case's content.
    pub fn summary(&self, lang: Lang) -> String {
        [&self.outcome]
            .into_iter()
            .chain(&self.remarks)
            .map(|sentence| sentence.words(lang))
            .join(" ")
            .trim_start()
            .into()
    }

    /// [`Self::summary`], for where there is no page to show the rubric's items and the comments.
    pub(crate) fn summary_with_review(&self, lang: Lang) -> String {
        let items = self.adjustments.iter().filter(|adjustment| adjustment.is_item).map(|item| {
            let sign = if item.points > 0.0 { "+" } else { "" };
            format!("{} ({sign}{}).", item.reason.words(lang).trim_end_matches('.'), lang.number(item.points))
        });
        let standing = self.comments.iter().filter(|comment| !comment.outdated);
        let comments = standing.map(|own| text::visible(own.prefix() + &own.text.replace('\n', " ")));
        [self.summary(lang)].into_iter().chain(items).chain(comments).join(" ")
    }

    /// There should be a score, and there is none.
    pub fn is_unmarked(&self) -> bool {
        self.status == Status::Error && self.score.is_none()
    }

    /// Nothing is handed in or marked, and there is still time.
    pub(crate) fn is_yet_to_come(&self) -> bool {
        matches!(self.status, Status::Missing | Status::NotEntered) && !self.is_due && !self.overridden
    }
}
