//! Gradescope's `results.json`. Every output is marked as text, or Gradescope would render it as HTML.

use itertools::Itertools;
use serde_json::{Value, json};

use super::explain::{details, plain_text, remarks, warnings};
use super::words::{conclusion, heading, in_words};
use crate::grade::{CaseResult, Report, RuleResult, StudentReport, rounded, tidy};
use base::finding::RuleStatus;
use base::messages::{Lang, Message};

fn test(name: String, (score, max_score): (f64, f64), passed: bool, output: String, hidden: bool) -> Value {
    json!({
        "name": name,
        "name_format": "text",
        "score": tidy(score),
        "max_score": tidy(max_score),
        "status": if passed { "passed" } else { "failed" },
        "output": output.trim_end(),
        "output_format": "text",
        "visibility": if hidden { "hidden" } else { "visible" },
    })
}

/// The case's part of its group's points, earned and possible.
fn points(report: &Report, case: &CaseResult) -> (f64, f64) {
    let Some(group) = report.groups.iter().find(|group| group.name == case.group) else { return (0.0, 0.0) };
    let cases = || report.cases.iter().filter(|other| other.group == group.name);
    if cases().all(|other| other.deduction.is_none()) {
        let is_forfeit = group.all_or_nothing && group.score == 0.0;
        return (if is_forfeit { 0.0 } else { case.earned() }, case.points);
    }
    // Gradescope adds up the tests, so each failed one bears its part of all that was lost.
    let share = case.lost() / cases().map(CaseResult::lost).sum::<f64>().max(f64::MIN_POSITIVE);
    (case.points - share * (group.max_score - group.score), case.points)
}

/// Why the mark is provisional: its doubts, and each rule that went unchecked and could still cost points.
fn reasons_to_wait(report: &Report, lang: Lang) -> Vec<String> {
    let is_unchecked = |rule: &&RuleResult| {
        let could_cost = rule.max_penalty > 0.0 && report.score > 0.0;
        rule.finding.status == RuleStatus::Skipped
            && could_cost
            && !is_for_other_programs(&rule.finding.message)
    };
    let of_rules = report.rules.iter().filter(is_unchecked).map(|rule| {
        say!("gradescope.unchecked-rule", name = rule.name, reason = rule.finding.message.clone())
    });
    let of_doubts = report.doubts.iter().map(|doubt| doubt.reason.clone());
    of_doubts.chain(of_rules).map(|reason| reason.words(lang)).unique().collect()
}

/// Whether a rule was skipped because the exercise means it for another language, or for marked functions.
fn is_for_other_programs(reason: &Message) -> bool {
    let keys = ["rule.other-language", "rule.not-native", "rule.whole-program"];
    matches!(reason, Message::Phrase { say, .. } if keys.contains(&&**say))
}

pub fn results(report: &StudentReport, lang: Lang) -> Value {
    let reasons = reasons_to_wait(report, lang);
    if reasons.is_empty() {
        return scored(report, lang);
    }
    // Gradescope would add up the tests in place of a missing score, so they stay out too.
    let output =
        format!("{}\n{}\n{}", heading(report, lang), words!(lang, "gradescope.no-score"), reasons.join("\n"));
    json!({"output": output, "output_format": "text"})
}

fn scored(report: &StudentReport, lang: Lang) -> Value {
    let cases = report.cases.iter().map(|case| {
        let output = format!("{}\n{}", case.message().words(lang), plain_text(&details(case, lang)));
        test(case.title(), points(report, case), case.earns_all(), output, case.hidden)
    });
    let is_decided = |status| matches!(status, RuleStatus::Pass | RuleStatus::Fail);
    let (decided, undecided): (Vec<_>, Vec<_>) =
        report.rules.iter().partition(|rule| is_decided(rule.finding.status));
    let rules = decided.iter().map(|RuleResult { name, finding, penalty, .. }| {
        let output = format!("{}\n{}", finding.message.words(lang), plain_text(&remarks(finding)));
        test(name.clone(), (-penalty, 0.0), finding.status == RuleStatus::Pass, output, false)
    });
    let mut output = vec![heading(report, lang)];
    output.extend(in_words(&report.notes, lang));
    for (_, failure) in report.build_failures() {
        output.extend([failure.message.words(lang), failure.output.clone()]);
    }
    for RuleResult { name, finding, .. } in undecided {
        let status = finding.status.label().words(lang);
        output.push(format!("{name} ({status}): {}", finding.message.words(lang)));
    }
    output.extend(warnings(report, lang).into_iter().map(|line| line.text));
    // Gradescope keeps the total from students while any test is hidden, so this must too.
    output.extend(report.cases.iter().all(|case| !case.hidden).then(|| conclusion(report, lang)));
    let wall_ms: f64 = report.cases.iter().flat_map(|case| case.cost).map(|cost| cost.wall_ms).sum();
    json!({
        "score": rounded(report.score, report.max_score),
        "execution_time": (wall_ms / 1000.0).ceil() as u64,
        "output": output.join("\n"),
        "output_format": "text",
        "tests": cases.chain(rules).collect::<Vec<_>>(),
    })
}
