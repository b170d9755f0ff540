//! Results → text, one file for each format. Nothing here decides a verdict or a mark.

pub mod audit;
pub mod class;
mod explain;
mod github;
mod gradescope;
pub mod html;
mod junit;
mod markdown;
pub mod text;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub use explain::{Line, Tone, diff_of_goldens, explain};
pub use github::{append_summary, under_actions};

use crate::grade::{CaseResult, GroupResult, Report, rounded};
use crate::messages::number;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
    Junit,
    Markdown,
    Gradescope,
}

/// A report, with what only the command line knows.
pub struct Graded<'a> {
    pub report: &'a Report,
    /// The folder that the report's file names are relative to, if they are on disk.
    pub folder: Option<PathBuf>,
    /// The commands that run a case again.
    pub reproduce: &'a dyn Fn(&CaseResult) -> Vec<String>,
}

impl Format {
    /// Text has colour codes, which the stream that prints it strips where they do not belong.
    pub fn render(self, graded: &Graded) -> Result<String> {
        match self {
            Self::Text => Ok(text::render(graded)),
            Self::Json => json(graded.report),
            Self::Github => Ok(github::render(graded)),
            Self::Junit => junit::render(graded.report),
            Self::Markdown => Ok(markdown::render(graded)),
            Self::Gradescope => json(&gradescope::results(graded.report)),
        }
    }
}

/// Beyond what JSON asks, no character that a terminal or a CI log would act on is left bare.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut escaped = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        if character != '\n'
            && (crate::text::is_invisible(character) || (character == '[' && escaped.ends_with("##")))
        {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    Ok(escaped + "\n")
}

fn fraction(score: f64, max_score: f64) -> String {
    format!("{} / {}", number(rounded(score, max_score)), number(max_score))
}

fn cases_passed(group: &GroupResult) -> String {
    let passed = t!("report.cases-passed", passed = group.passed, total = group.total);
    if group.all_or_nothing { t!("report.all-or-nothing", passed = passed) } else { passed }
}

/// What JSON calls a variant; empty for `None`.
fn name_in_json(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}

fn heading(report: &Report) -> String {
    let submission = report.submission.as_ref().map_or_else(|| t!("report.references"), crate::text::visible);
    let exercise = report.exercise.clone().unwrap_or_else(|| t!("report.every-exercise"));
    t!(
        "report.heading",
        submission = submission,
        exercise = exercise,
        course = crate::text::visible(&report.course)
    )
}

/// `make` turns every failure into status 2, so the last line says which it was.
fn conclusion(report: &Report) -> String {
    let mark = fraction(report.score, report.max_score);
    let mark = if report.partial { t!("report.partial", mark = mark) } else { mark };
    if report.passed() { t!("report.passed", mark = mark) } else { t!("report.failed", mark = mark) }
}
