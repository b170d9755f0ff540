//! A failure as lines that every format can show.
//!
//! Each line of a student's text starts with a gutter, so none can begin a workflow command.

use serde::Serialize;
use similar::ChangeTag;

use super::words::in_words;
use crate::grade::{CaseResult, Mistake, Report};
use crate::judge::edits;
use base::finding::{Cause, Difference, Finding, Output, RuleFinding};
use base::messages::{Lang, Message};
use base::text;

const OTHER_CASES_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Label,
    Expected,
    Actual,
}

#[derive(Serialize)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

fn line(tone: Tone, text: impl Into<String>) -> Line {
    Line { tone, text: text.into() }
}

pub fn quoted(text: &str) -> Vec<Line> {
    text.split('\n').map(|row| line(Tone::Plain, format!("     │ {row}"))).collect()
}

pub fn plain_text(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{}\n", line.text)).collect()
}

fn panel(title: &str, text: &str, lang: Lang) -> Vec<Line> {
    let body = if text.is_empty() { words!(lang, "report.empty") } else { text.into() };
    [line(Tone::Label, format!("{title}:"))].into_iter().chain(quoted(&body)).collect()
}

/// What the case shows, below its message.
pub fn details(case: &CaseResult, lang: Lang) -> Vec<Line> {
    match &case.finding {
        Some(finding) if finding.evidence.is_some() => explain(finding, lang),
        Some(_) if case.hidden => vec![line(Tone::Label, words!(lang, "report.hidden"))],
        _ => Vec::new(),
    }
}

pub fn explain(finding: &Finding, lang: Lang) -> Vec<Line> {
    let Some(evidence) = &finding.evidence else { return Vec::new() };
    let titled = |title: Message, text: &String| panel(&title.words(lang), text, lang);
    let mut lines: Vec<_> =
        evidence.command.iter().flat_map(|line| titled(say!("report.command"), line)).collect();
    if !evidence.input.is_empty() {
        lines.extend(titled(say!("report.input"), &evidence.input));
    }
    lines.extend(evidence.panels.iter().flat_map(|shown| panel(&shown.title.words(lang), &shown.text, lang)));
    // Where stdout is all that there is, it needs no name.
    let output =
        finding.output.as_ref().filter(|output| **output != Output::Stdout || evidence.command.is_some());
    lines.extend(evidence.difference.iter().flat_map(|difference| diff(difference, output, lang)));
    lines.extend(evidence.teacher_note.iter().flat_map(|note| titled(say!("report.teacher-note"), note)));
    lines
}

/// Only the few lines around the first difference were kept, so this is quick for any output.
fn diff(difference: &Difference, output: Option<&Output>, lang: Lang) -> Vec<Line> {
    let (expected, actual, first_line) =
        (in_words(&difference.expected, lang), in_words(&difference.actual, lang), difference.first_line);
    let heading = words!(lang, "report.difference", line = difference.line, column = difference.column);
    let heading =
        output.map_or(heading.clone(), |output| format!("{}, {heading}", output.label().words(lang)));
    let mut lines = vec![line(Tone::Label, heading)];
    let context = (difference.line - first_line).min(expected.len()).min(actual.len());
    // The differing line is paired by hand: cropped, its two versions may look the same.
    let (expected_rest, actual_rest) = (&expected[context..], &actual[context..]);
    let numbered = |offset: usize, sign: char, text: &str| format!("{:4}{sign}│ {text}", first_line + offset);
    lines.extend((0..context).map(|offset| line(Tone::Plain, numbered(offset, ' ', &actual[offset]))));
    let differing = |text: Option<&String>| {
        text.cloned().unwrap_or_else(|| format!("({})", words!(lang, "diff.the-end")))
    };
    lines.push(line(Tone::Expected, numbered(context, '-', &differing(expected_rest.first()))));
    lines.push(line(Tone::Actual, numbered(context, '+', &differing(actual_rest.first()))));
    lines.push(line(Tone::Actual, format!("     │ {}^", " ".repeat(difference.caret))));
    let (old, new) = (expected_rest.get(1..).unwrap_or_default(), actual_rest.get(1..).unwrap_or_default());
    let [old_bytes, new_bytes] = [old, new].map(|side| Vec::from_iter(side.iter().map(String::as_bytes)));
    for change in edits(&old_bytes, &new_bytes, None).iter().flat_map(|op| op.iter_changes(old, new)) {
        let (tone, sign) = look_of(change.tag());
        let offset = context + 1 + change.new_index().or(change.old_index()).unwrap_or(0);
        lines.push(line(tone, numbered(offset, sign, &change.value())));
    }
    lines
}

fn look_of(tag: ChangeTag) -> (Tone, char) {
    match tag {
        ChangeTag::Equal => (Tone::Plain, ' '),
        ChangeTag::Delete => (Tone::Expected, '-'),
        ChangeTag::Insert => (Tone::Actual, '+'),
    }
}

/// The changed lines of a framed golden, for a teacher to review.
pub fn diff_of_goldens(old: &str, new: &str) -> Vec<Line> {
    const MOST_LINES: usize = 40;
    let [old, new] = [old, new].map(|side| Vec::from_iter(side.lines().map(str::as_bytes)));
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
    let hunks = similar::group_diff_ops(edits(&old, &new, Some(deadline)), 2);
    let mut changes = hunks.iter().flatten().flat_map(|op| op.iter_changes(&old, &new)).map(|change| {
        let (tone, sign) = look_of(change.tag());
        // Here the old side is the one that goes, so the colours are the other way round.
        let tone = match tone {
            Tone::Expected => Tone::Actual,
            Tone::Actual => Tone::Expected,
            other => other,
        };
        let number = 1 + change.new_index().or(change.old_index()).unwrap_or(0);
        line(tone, format!("{number:4}{sign} {}", text::brief(change.value(), 160)))
    });
    let mut lines: Vec<_> = changes.by_ref().take(MOST_LINES).collect();
    let more = changes.count();
    lines.extend((more > 0).then(|| line(Tone::Label, format!("… and {more} more lines"))));
    lines
}

impl Mistake<'_> {
    pub fn title(&self, lang: Lang) -> String {
        let case = self.example;
        let description = case.description.as_ref().map(|words| format!(" ({})", text::brief(words, 200)));
        format!("{}{}: {}", case.title(), description.unwrap_or_default(), case.verdict().label().words(lang))
    }

    /// The example's details, and the other cases that fail alike.
    pub fn lines(&self, lang: Lang) -> Vec<Line> {
        let mut lines = details(self.example, lang);
        let cost = |points| line(Tone::Label, words!(lang, "report.deduction", points = lang.number(points)));
        lines.extend(self.example.deduction.map(cost));
        let others: Vec<_> = self.cases.iter().filter(|case| !std::ptr::eq(**case, self.example)).collect();
        if !others.is_empty() {
            let mut names: Vec<_> =
                others.iter().take(OTHER_CASES_NAMED).map(|case| text::visible(&case.name)).collect();
            names.extend((others.len() > OTHER_CASES_NAMED).then(|| "…".into()));
            let alike = words!(lang, "report.same-cause", count = others.len(), names = names.join(", "));
            lines.push(line(Tone::Label, alike));
            // A wrong value says nothing of why, so each of these may be another bug.
            let may_differ = |case: &&CaseResult| {
                case.cause() == Some(&Cause::WrongValue)
                    && !case.hidden
                    && case.message() != self.example.message()
            };
            for case in others.into_iter().copied().filter(may_differ).take(OTHER_CASES_NAMED) {
                lines.extend(quoted(&format!("{}: {}", case.title(), case.message().words(lang))));
            }
        }
        lines
    }
}

/// What the compiler warned of often explains a failure, and is noise beside a pass.
pub fn warnings(report: &Report, lang: Lang) -> Vec<Line> {
    let may_explain = !report.warnings.is_empty() && report.cases.iter().any(|case| !case.passed());
    if may_explain { panel(&words!(lang, "report.warnings"), &report.warnings, lang) } else { Vec::new() }
}

/// All that a linter said, where its first remark is not all.
pub fn remarks(finding: &RuleFinding) -> Vec<Line> {
    const MOST_SHOWN: usize = 12;
    let shown = finding.remarks.iter().skip(1).take(MOST_SHOWN);
    shown.map(|remark| line(Tone::Plain, format!("     │ {}: {}", remark.location, remark.message))).collect()
}
