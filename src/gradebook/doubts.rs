//! Failures that nearly a whole class shares, which are more likely the course's than the students'.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{GradedHandin, Status, mistakes};
use base::finding::{Cause, RuleStatus, Verdict};
use base::messages::{Lang, Message};
use base::text;
use engine::grade::Report;

const FEWEST_HANDINS: usize = 3;
/// Four in five.
const NEARLY_ALL: (usize, usize) = (4, 5);

/// Warnings for the teacher.
pub fn find(handins: &[GradedHandin]) -> Vec<Message> {
    let records = || handins.iter().map(|handin| &handin.latest);
    let with = |status| records().filter(move |record| record.status == status).flat_map(|own| &own.report);
    let (graded, unusable) = (with(Status::Graded).collect_vec(), with(Status::Unusable).collect_vec());
    let reports = records().flat_map(|record| &record.report).collect_vec();
    let mut doubts = Vec::from_iter(refused_alike(&unusable, reports.len()));
    doubts.extend(unbuilt_by_all(&reports));
    doubts.extend(failed_alike(&graded));
    doubts.extend(broken_by_all(&graded));
    doubts
}

fn refused_alike(unusable: &[&Report], all: usize) -> Option<Message> {
    let reasons = unusable.iter().filter_map(|report| Some(report.build_failure.as_ref()?.message.clone()));
    let message = commonest_message(reasons.collect()).filter(|_| is_nearly_all(unusable.len(), all))?;
    Some(say!("doubt.unusable", count = unusable.len(), all = all, message = message))
}

fn unbuilt_by_all(reports: &[&Report]) -> Vec<Message> {
    let (all, mut by_program) = (reports.len(), BTreeMap::<_, Vec<_>>::new());
    for (name, failure) in reports.iter().flat_map(|report| report.build_failures()) {
        if name.is_some() || !failure.is_unusable {
            by_program.entry(name).or_default().push(mistakes::of_build(name, failure).message);
        }
    }
    let mut doubts = Vec::new();
    for (name, errors) in by_program.into_iter().filter(|(_, errors)| is_nearly_all(errors.len(), all)) {
        let (count, error) = (errors.len(), commonest_message(errors).unwrap_or_default());
        let doubt = say!("doubt.unbuilt", count = count, all = all, error = error);
        let prefix = name.map_or(String::new(), |name| format!("{name}: "));
        doubts.push(Message::Joined(vec![prefix.into(), doubt]));
    }
    doubts
}

fn is_nearly_all(count: usize, all: usize) -> bool {
    count >= FEWEST_HANDINS && count * NEARLY_ALL.1 >= all * NEARLY_ALL.0
}

/// With how often it comes.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(usize, T)> {
    items.sorted_unstable().dedup_with_count().max_by_key(|(count, _)| *count)
}

fn commonest_message(messages: Vec<Message>) -> Option<Message> {
    let (_, words) = commonest(messages.iter().map(|message| message.words(Lang::En)))?;
    messages.into_iter().find(|message| message.words(Lang::En) == words)
}

/// Cases that nearly all who ran them fail in one same way.
fn failed_alike(reports: &[&Report]) -> Vec<Message> {
    let cases = reports.iter().flat_map(|report| &report.cases);
    let were_run = cases.filter(|case| case.cause() != Some(&Cause::BuildFailed));
    let mut by_verdict: BTreeMap<Verdict, BTreeMap<String, (usize, usize)>> = BTreeMap::new();
    for (title, results) in were_run.into_group_map_by(|case| case.title()) {
        let symptoms = results.iter().filter_map(|result| result.finding.as_ref()).map(|finding| {
            let is_told_by_output = matches!(finding.verdict, Verdict::WrongOutput | Verdict::Crash);
            (finding.verdict, if is_told_by_output { finding.symptom.as_str() } else { "" })
        });
        let shared = commonest(symptoms).filter(|(count, _)| is_nearly_all(*count, results.len()));
        if let Some((count, (verdict, _))) = shared {
            by_verdict.entry(verdict).or_default().insert(title, (count, results.len()));
        }
    }
    let mut doubts = Vec::new();
    for (verdict, cases) in by_verdict {
        let (count, all) = cases.values().copied().min().unwrap_or_default();
        let (cases, label) = (text::listed(cases.keys()), verdict.label());
        doubts.push(match verdict {
            Verdict::WrongOutput => say!("doubt.same-output", count = count, all = all, cases = cases),
            _ => say!("doubt.same-ending", count = count, all = all, cases = cases, verdict = label),
        });
    }
    doubts
}

fn broken_by_all(reports: &[&Report]) -> Vec<Message> {
    let rules = reports.iter().flat_map(|report| &report.rules);
    let broken = rules.filter(|rule| rule.finding.status == RuleStatus::Fail).map(|rule| &*rule.name);
    let counts = broken.sorted_unstable().dedup_with_count();
    let shared = counts.filter(|(count, _)| is_nearly_all(*count, reports.len()));
    shared.map(|(count, name)| say!("doubt.rule", count = count, all = reports.len(), name = name)).collect()
}
