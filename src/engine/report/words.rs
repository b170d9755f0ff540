//! What every format says alike.

use std::path::PathBuf;

use crate::grade::{CaseResult, GroupResult, Report, rounded};
use base::messages::{Message, number};

/// A report, with what only the command line knows.
pub struct Graded<'a> {
    pub report: &'a Report,
    /// The folder that the report's file names are relative to, if they are on disk.
    pub folder: Option<PathBuf>,
    /// The commands that run a case again.
    pub reproduce: &'a dyn Fn(&CaseResult) -> Vec<String>,
}

pub fn fraction(score: f64, max_score: f64) -> String {
    format!("{} / {}", number(rounded(score, max_score)), number(max_score))
}

pub fn in_words(messages: &[Message]) -> Vec<String> {
    messages.iter().map(Message::to_string).collect()
}

pub fn cases_passed(group: &GroupResult) -> String {
    let passed = t!("report.cases-passed", passed = group.passed, total = group.total);
    if group.all_or_nothing { t!("report.all-or-nothing", passed = passed) } else { passed }
}

pub fn heading(report: &Report) -> String {
    let submission = report.submission.as_ref().map_or_else(|| t!("report.references"), base::text::visible);
    let exercise = report.exercise.clone().unwrap_or_else(|| t!("report.every-exercise"));
    t!(
        "report.heading",
        submission = submission,
        exercise = exercise,
        course = base::text::visible(&report.course)
    )
}

/// `make` turns every failure into status 2, so the last line says which it was.
pub fn conclusion(report: &Report) -> String {
    let mark = fraction(report.score, report.max_score);
    let mark = if report.partial { t!("report.partial", mark = mark) } else { mark };
    if report.passed() { t!("report.passed", mark = mark) } else { t!("report.failed", mark = mark) }
}

/// Over a program that gave nothing to run. It has a name where the exercise has several.
pub fn not_run(program: Option<&str>) -> String {
    program.map_or_else(|| t!("report.not-run"), |name| t!("report.program-not-run", name = name))
}
