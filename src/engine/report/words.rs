//! What every format says alike.

use std::path::PathBuf;

use crate::grade::{CaseResult, GroupResult, Report, StudentReport, rounded};
use base::finding::Doubt;
use base::messages::{Lang, Message};

/// What every format is rendered from: a report, and what only the command line knows.
pub struct ReportView<'a> {
    pub report: &'a StudentReport,
    pub lang: Lang,
    /// The folder that the report's file names are relative to, if they are on disk.
    pub folder: Option<PathBuf>,
    /// The commands that run a case again.
    pub reproduce: &'a dyn Fn(&CaseResult) -> Vec<String>,
}

pub fn fraction(score: f64, max_score: f64, lang: Lang) -> String {
    format!("{} / {}", lang.number(rounded(score, max_score)), lang.number(max_score))
}

pub fn in_words(messages: &[Message], lang: Lang) -> Vec<String> {
    messages.iter().map(|message| message.words(lang)).collect()
}

pub fn cases_passed(group: &GroupResult, lang: Lang) -> String {
    let passed = words!(lang, "report.cases-passed", passed = group.passed, total = group.total);
    if let Some(measure) = group.measure_in_words() {
        return format!("{passed}; {}", measure.words(lang));
    }
    if group.all_or_nothing { words!(lang, "report.all-or-nothing", passed = passed) } else { passed }
}

pub fn heading(report: &Report, lang: Lang) -> String {
    let submission =
        report.submission.as_ref().map_or_else(|| words!(lang, "report.references"), base::text::visible);
    let exercise = report.exercise.clone().unwrap_or_else(|| words!(lang, "report.every-exercise"));
    let course = base::text::visible(&report.course);
    words!(lang, "report.heading", submission = submission, exercise = exercise, course = course)
}

/// `make` turns every failure into status 2, so the last line says which it was.
pub fn conclusion(report: &Report, lang: Lang) -> String {
    let mark = fraction(report.score, report.max_score, lang);
    let mark = if report.partial { words!(lang, "report.partial", mark = mark) } else { mark };
    match () {
        () if report.is_in_doubt() => words!(lang, "report.held", mark = mark),
        () if report.passed() => words!(lang, "report.passed", mark = mark),
        () => words!(lang, "report.failed", mark = mark),
    }
}

/// Why the mark is held, with the teacher's question where the report may show it.
pub fn doubts(report: &Report, lang: Lang) -> Vec<String> {
    let sentences = |doubt: &Doubt| {
        let held = say!("doubt.held", reason = doubt.reason).then(doubt.question.clone());
        base::text::visible(held.words(lang).trim_end())
    };
    report.doubts.iter().map(sentences).collect()
}

/// Over a program that gave nothing to run. It has a name where the exercise has several.
pub fn not_run(program: Option<&str>, lang: Lang) -> String {
    program.map_or(say!("report.not-run"), |name| say!("report.program-not-run", name = name)).words(lang)
}
