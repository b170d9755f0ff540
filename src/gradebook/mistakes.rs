//! Telling when two students made the same mistake: the same tests fail, and each in the same way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use base::finding::{BuildFailure, Finding, Verdict};
use base::messages::Message;
use base::{digest, text};
use engine::grade::{CaseResult, Mistake, Report, RuleResult};

#[derive(Clone)]
pub struct Made {
    /// The same for all who made it.
    pub key: String,
    pub title: Message,
    /// It is true of all who made it.
    pub message: Message,
}

/// Those who made one mistake, by their places in a list.
pub struct MistakeGroup {
    pub mistake: Made,
    pub members: Vec<usize>,
}

pub fn of(report: &Report) -> Vec<Made> {
    let unbuilt = report.build_failures().into_iter().map(|(program, failure)| of_build(program, failure));
    let broken = report.broken_rules();
    unbuilt.chain(report.mistakes().iter().map(of_cases)).chain(broken.map(of_rule)).collect()
}

pub fn of_build(program: Option<&str>, failure: &BuildFailure) -> Made {
    let message = failure.first_error().map_or(failure.message.clone(), Message::from);
    let status = if failure.is_unusable { say!("status.unusable") } else { say!("status.build-failed") };
    let title = program.map_or(status.clone(), |name| Message::from(format!("{name}:")).then(status));
    Made { key: digest::of_value(&(program, &message)), title, message }
}

pub fn of_cases(mistake: &Mistake) -> Made {
    // What a stopped program had printed by then is chance.
    let symptom = |case: &CaseResult| {
        let is_told_by_output =
            matches!(case.verdict(), Verdict::WrongOutput | Verdict::Crash | Verdict::NotRun);
        case.finding.as_ref().filter(|_| is_told_by_output).map(|finding| finding.symptom.clone())
    };
    let failures: Vec<_> = mistake.cases.iter().map(|case| (case.title(), symptom(case))).collect();
    let (cause, message) = (mistake.example.cause(), mistake.example.message());
    let names = text::listed(failures.iter().map(|(title, _)| title));
    let title = mistake
        .example
        .finding
        .as_ref()
        .map(Finding::label)
        .unwrap_or_default()
        .then(format!("· {names}").into());
    Made { key: digest::of_value(&(cause, &failures)), title, message }
}

pub fn of_rule(rule: &RuleResult) -> Made {
    // Its first part is the file and line, which differ from one student to the next.
    let message = match (&rule.finding.location, &rule.finding.message) {
        (Some(_), Message::Joined(parts)) => parts.last().cloned().unwrap_or_default(),
        (_, whole) => whole.clone(),
    };
    let title = say!("class.broken-rule", name = rule.name);
    Made { key: digest::of_value(&(&rule.name, &message)), title, message }
}

/// The largest first. A message that is not every member's is left out.
pub fn groups<'a>(reports: impl Iterator<Item = Option<&'a Report>>) -> Vec<MistakeGroup> {
    let mut by_key: BTreeMap<String, MistakeGroup> = BTreeMap::new();
    for (index, report) in reports.enumerate() {
        for made in report.into_iter().flat_map(of) {
            let new = || MistakeGroup { mistake: made.clone(), members: Vec::new() };
            let group = by_key.entry(made.key.clone()).or_insert_with(new);
            if group.mistake.message != made.message {
                group.mistake.message = Message::default();
            }
            group.members.push(index);
        }
    }
    by_key.into_values().sorted_by_key(|group| (Reverse(group.members.len()), group.members[0])).collect()
}
