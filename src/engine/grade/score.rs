//! Findings → points.

use super::autograder_rows::Rows;
use super::measure::mean_multiple;
use super::result::{CaseResult, GroupResult, Report, tidy};
use crate::course::{Case, Exercise, Function, Scoring};
use base::finding::{RuleStatus, Verdict};

/// That of an exercise which declares none.
pub const ONLY_GROUP: &str = "all";

/// Adds what the settings say of the case, which is no part of a cached result.
pub fn placed(
    result: CaseResult,
    exercise: &Exercise,
    case: &Case,
    function: Option<&Function>,
) -> CaseResult {
    let declared = case.group.map_or(ONLY_GROUP, |index| &exercise.settings.groups[index].name);
    CaseResult {
        name: case.name.clone(),
        description: case.settings.description.clone(),
        group: function.map_or(declared, |function| &function.name).into(),
        function: function.map(|function| function.name.clone()),
        program: exercise.programs[case.program].name.clone(),
        suite: case.suite.as_ref().map(|suite| suite.name().into()),
        hidden: case.hidden,
        weight: case.settings.weight,
        points: case.share * function.map_or(exercise.settings.points(), |function| function.points.0),
        deduction: case.settings.deduction.map(|deduction| deduction.out_of(exercise.settings.points())),
        ..result
    }
}

fn groups(exercise: &Exercise, by_function: bool) -> Vec<(&str, Scoring)> {
    let settings = &exercise.settings;
    match &settings.groups[..] {
        _ if by_function => {
            settings.functions.iter().map(|function| (&*function.name, function.scoring)).collect()
        }
        [] => vec![(ONLY_GROUP, Scoring::Proportional)],
        groups => groups.iter().map(|group| (&*group.name, group.scoring)).collect(),
    }
}

type IsWaived<'a> = &'a dyn Fn(&CaseResult) -> bool;

/// A waived case counts as passed.
fn group_score(cases: &[&CaseResult], is_all_or_nothing: bool, is_waived: IsWaived) -> f64 {
    let (waived, others): (Vec<&CaseResult>, Vec<_>) = cases.iter().partition(|case| is_waived(case));
    // An autograder's test for extra credit may fail while the others earn all there is.
    let is_made_up = others.iter().any(|case| case.extra > 0.0)
        && tidy(others.iter().map(|case| case.earned() - case.points).sum()) >= 0.0;
    if is_all_or_nothing && !is_made_up && others.iter().any(|case| !case.passed() && case.points > 0.0) {
        return 0.0;
    }
    // Deductions need not add up to all the points, and a program that never ran has earned none.
    if cases.iter().all(|case| case.verdict() == Verdict::NotRun) {
        return waived.iter().map(|case| case.points).sum();
    }
    let max_score: f64 = cases.iter().map(|case| case.points).sum();
    let lost: f64 = others.iter().map(|case| case.lost()).sum();
    let as_if_passed = |case: &&CaseResult| case.extra.max(case.worth.unwrap_or(0.0) - case.points).max(0.0);
    let extra = others.iter().map(|case| case.extra).chain(waived.iter().map(as_if_passed));
    (max_score - lost + extra.sum::<f64>()).max(0.0)
}

/// The `group` as if these were all its cases.
pub(super) fn part_of_group(group: &GroupResult, cases: &[&CaseResult]) -> GroupResult {
    GroupResult {
        score: tidy(group_score(cases, group.all_or_nothing, &|_| false)),
        max_score: tidy(cases.iter().map(|case| case.points).sum()),
        passed: cases.iter().filter(|case| case.passed()).count(),
        total: cases.len(),
        multiple: mean_multiple(cases),
        ..group.clone()
    }
}

/// What the report would have earned more, had the waived cases passed.
pub fn gain_by_waiving(report: &Report, is_waived: IsWaived) -> f64 {
    tidy(earned_with(report, is_waived) - earned_with(report, &|_| false))
}

/// Before penalties. Extra credit stops at full marks, so it never pays for a broken rule.
fn earned_with(report: &Report, is_waived: IsWaived) -> f64 {
    let score = |group: &GroupResult| {
        let cases: Vec<_> = report.cases.iter().filter(|case| case.group == group.name).collect();
        group_score(&cases, group.all_or_nothing, is_waived)
    };
    let possible: f64 = report.cases.iter().map(|case| case.points).sum();
    report.groups.iter().map(score).sum::<f64>().min(possible)
}

/// Fills in the groups, penalties and total. A partial run is scored out of its cases' share.
pub fn add_up(report: &mut Report, exercise: &Exercise, by_function: bool) {
    let groups = groups(exercise, by_function);
    report.partial = report.cases.len() < exercise.cases.len() * if by_function { groups.len() } else { 1 };
    let doubts = Rows::unfold(report);
    for (name, scoring) in groups {
        let cases: Vec<_> = report.cases.iter().filter(|case| case.group == name).collect();
        let scale = exercise.settings.groups.iter().find(|own| own.name == name).and_then(|own| own.scale());
        let all_or_nothing = scoring == Scoring::AllOrNothing;
        let group = GroupResult { name: name.into(), all_or_nothing, scale, ..GroupResult::default() };
        report.groups.extend((!cases.is_empty()).then(|| part_of_group(&group, &cases)));
    }
    let possible: f64 = report.cases.iter().map(|case| case.points).sum();
    let share = if possible > 0.0 { possible / exercise.settings.points() } else { 0.0 };
    for rule in &mut report.rules {
        rule.max_penalty = tidy(rule.max_penalty * share);
        rule.penalty = if rule.finding.status == RuleStatus::Fail { rule.max_penalty } else { 0.0 };
    }
    let penalties: f64 = report.rules.iter().map(|rule| rule.penalty).sum();
    report.score = tidy((earned_with(report, &|_| false) - penalties).max(0.0));
    report.max_score = tidy(possible);
    doubts.into_iter().for_each(|doubt| report.hold(doubt));
}
