//! Failures that nearly a whole class shares, which are more likely the course's than the students'.

use std::collections::{BTreeMap, HashMap};

use super::handin::GradedHandin;
use super::mistakes;
use super::record::Status;
use base::finding::{Cause, RuleStatus, Verdict};
use base::messages::{Lang, Message};
use base::text;
use engine::grade::Report;

const FEWEST_HANDINS: usize = 3;
/// Four in five.
const NEARLY_ALL: (usize, usize) = (4, 5);

/// Warnings for the teacher.
pub fn find(handins: &[GradedHandin]) -> Vec<Message> {
    let reports: Vec<_> = handins
        .iter()
        .filter_map(|handin| Some((handin.latest.status, handin.latest.report.as_ref()?)))
        .collect();
    let with = |wanted| {
        reports.iter().filter(|(status, _)| *status == wanted).map(|(_, report)| *report).collect::<Vec<_>>()
    };
    let (graded, unusable, all) = (with(Status::Graded), with(Status::Unusable), reports.len());
    let mut doubts = Vec::from_iter(refused_alike(&unusable, all));
    doubts.extend(unbuilt_by_all(reports.iter().map(|(_, report)| *report), all));
    doubts.extend(failed_alike(&graded));
    doubts.extend(broken_by_all(&graded));
    doubts
}

fn refused_alike(unusable: &[&Report], all: usize) -> Option<Message> {
    let reasons = unusable.iter().filter_map(|report| Some(report.build_failure.as_ref()?.message.clone()));
    let message = commonest_message(reasons.collect()).filter(|_| is_nearly_all(unusable.len(), all))?;
    Some(say!("doubt.unusable", count = unusable.len(), all = all, message = message))
}

fn unbuilt_by_all<'a>(reports: impl Iterator<Item = &'a Report>, all: usize) -> Vec<Message> {
    let mut by_program: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, failure) in reports.flat_map(Report::build_failures) {
        if name.is_some() || !failure.is_unusable {
            by_program.entry(name).or_default().push(mistakes::of_build(name, failure).message);
        }
    }
    let mut doubts = Vec::new();
    for (name, errors) in by_program.into_iter().filter(|(_, errors)| is_nearly_all(errors.len(), all)) {
        let (count, error) = (errors.len(), commonest_message(errors).unwrap_or_default());
        let doubt = say!("doubt.unbuilt", count = count, all = all, error = error);
        doubts.push(Message::Joined(vec![
            name.map_or(String::new(), |name| format!("{name}: ")).into(),
            doubt,
        ]));
    }
    doubts
}

fn is_nearly_all(count: usize, all: usize) -> bool {
    count >= FEWEST_HANDINS && count * NEARLY_ALL.1 >= all * NEARLY_ALL.0
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

fn commonest_message(messages: Vec<Message>) -> Option<Message> {
    let (words, _) = commonest(messages.iter().map(|message| message.words(Lang::En)))?;
    messages.into_iter().find(|message| message.words(Lang::En) == words)
}

/// Cases that nearly all who ran them fail in one same way.
fn failed_alike(reports: &[&Report]) -> Vec<Message> {
    let mut by_case: HashMap<String, Vec<_>> = HashMap::new();
    for case in reports
        .iter()
        .flat_map(|report| &report.cases)
        .filter(|case| case.cause() != Some(&Cause::BuildFailed))
    {
        by_case.entry(case.title()).or_default().push(case);
    }
    let mut by_verdict: BTreeMap<Verdict, BTreeMap<String, (usize, usize)>> = BTreeMap::new();
    for (title, results) in by_case {
        let symptoms = results.iter().filter_map(|result| result.finding.as_ref()).map(|finding| {
            let is_told_by_output = matches!(finding.verdict, Verdict::WrongOutput | Verdict::Crash);
            (finding.verdict, if is_told_by_output { finding.symptom.as_str() } else { "" })
        });
        if let Some(((verdict, _), count)) =
            commonest(symptoms).filter(|(_, count)| is_nearly_all(*count, results.len()))
        {
            by_verdict.entry(verdict).or_default().insert(title, (count, results.len()));
        }
    }
    let mut doubts = Vec::new();
    for (verdict, cases) in by_verdict {
        let (count, all) = cases.values().copied().min().unwrap_or_default();
        let cases = text::listed(cases.keys());
        doubts.push(match verdict {
            Verdict::WrongOutput => say!("doubt.same-output", count = count, all = all, cases = cases),
            _ => {
                say!("doubt.same-ending", count = count, all = all, cases = cases, verdict = verdict.label())
            }
        });
    }
    doubts
}

fn broken_by_all(reports: &[&Report]) -> Vec<Message> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for rule in
        reports.iter().flat_map(|report| &report.rules).filter(|rule| rule.finding.status == RuleStatus::Fail)
    {
        *counts.entry(&rule.name).or_default() += 1;
    }
    let shared = counts.into_iter().filter(|(_, count)| is_nearly_all(*count, reports.len()));
    shared.map(|(name, count)| say!("doubt.rule", count = count, all = reports.len(), name = name)).collect()
}
