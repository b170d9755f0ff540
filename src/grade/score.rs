//! Verdicts and findings → points.

use super::result::{GroupResult, Report, tidy};
use crate::course::{Exercise, Scoring};
use crate::rules::Status;

pub const ONLY_GROUP: &str = "all";

/// A group's name, points, way of scoring and number of cases.
fn shares(exercise: &Exercise, by_function: bool) -> Vec<(&str, f64, Scoring, usize)> {
    let (settings, cases) = (&exercise.settings, &exercise.cases);
    if by_function {
        let functions = settings.functions.iter();
        return functions
            .map(|function| (&*function.name, function.points.0, function.scoring, cases.len()))
            .collect();
    }
    if settings.groups.is_empty() {
        return vec![(ONLY_GROUP, settings.points(), Scoring::Proportional, cases.len())];
    }
    let per_weight = settings.points() / settings.groups.iter().map(|group| group.weight()).sum::<f64>();
    let size = |index| cases.iter().filter(|case| case.group == Some(index)).count();
    let groups = settings.groups.iter().enumerate();
    groups
        .map(|(index, group)| (&*group.name, group.weight() * per_weight, group.scoring, size(index)))
        .collect()
}

/// Fills in the groups, penalties and total. A partial run is scored out of its cases' share.
pub fn add_up(report: &mut Report, exercise: &Exercise, by_function: bool) {
    let (mut earned, mut possible) = (0.0, 0.0);
    for (name, points, scoring, size) in shares(exercise, by_function) {
        let cases: Vec<_> = report.cases.iter().filter(|case| case.group == name).collect();
        let passed = cases.iter().filter(|case| case.passed()).count();
        let per_case = points / size as f64;
        let max_score = per_case * cases.len() as f64;
        let score = match scoring {
            Scoring::AllOrNothing if passed < cases.len() => 0.0,
            _ => per_case * cases.iter().map(|case| case.credit).sum::<f64>(),
        };
        report.partial |= cases.len() < size;
        if !cases.is_empty() {
            (earned, possible) = (earned + score, possible + max_score);
            report.groups.push(GroupResult {
                name: name.into(),
                score: tidy(score),
                max_score: tidy(max_score),
                passed,
                total: cases.len(),
                all_or_nothing: scoring == Scoring::AllOrNothing,
            });
        }
    }
    let share = if possible > 0.0 { possible / exercise.settings.points() } else { 0.0 };
    for rule in &mut report.rules {
        rule.max_penalty = tidy(rule.max_penalty * share);
        rule.penalty = if rule.finding.status == Status::Fail { rule.max_penalty } else { 0.0 };
    }
    report.score = tidy((earned - report.rules.iter().map(|rule| rule.penalty).sum::<f64>()).max(0.0));
    report.max_score = tidy(possible);
}
