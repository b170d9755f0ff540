//! Kattis's tree of groups, as a flat list whose points add up.

use super::data::Group;
use crate::draft::Draft;
use crate::keys::Keys;
use engine::course::Holds;
use engine::grade::ONLY_GROUP;

const DEFAULT_MAX_SCORE: f64 = 100.0;

struct Part<'a> {
    group: &'a Group,
    cases: Vec<String>,
    points: f64,
    is_all_or_nothing: bool,
}

impl<'a> Part<'a> {
    /// Of the cases that lie in the group's own folder, if there are any. `each` is what one is worth.
    fn of_own_cases(group: &'a Group, each: f64) -> Option<Self> {
        let (cases, points) = (group.cases.clone(), each * group.cases.len() as f64);
        (!cases.is_empty()).then_some(Self { group, cases, points, is_all_or_nothing: false })
    }

    fn whole(group: &'a Group, points: f64, is_all_or_nothing: bool) -> Self {
        Self { group, cases: group.all_cases(), points, is_all_or_nothing }
    }
}

pub fn set_groups(root: &Group, is_scored: bool, is_legacy: bool, draft: &mut Draft) {
    // Drafts of the newer format still have the older keys.
    let is_legacy = is_legacy || has_key(root, &["accept_score", "grader_flags"]);
    let share_of = |top: &Group| if top.label == "sample" { 0.0 } else { DEFAULT_MAX_SCORE };
    let parts = match (is_scored, is_legacy) {
        (false, _) => Vec::new(),
        (true, true) => legacy_parts(root, draft),
        (true, false) => root.groups.iter().flat_map(|top| parts(top, share_of(top), draft)).collect(),
    };
    let total: f64 = parts.iter().map(|part| part.points).sum();
    if total == 0.0 {
        draft.score_all_or_nothing();
        return;
    }
    draft.keys.set("points", total);
    for Part { group, cases, points, is_all_or_nothing } in parts {
        let name = if group.label.is_empty() { ONLY_GROUP } else { &group.label };
        let mut scoring = Keys::of("weight", points);
        if is_all_or_nothing {
            scoring.set("scoring", "all-or-nothing");
        }
        draft.add_group(name, draft.patterns_for(&cases), scoring);
    }
}

fn has_key(group: &Group, keys: &[&str]) -> bool {
    keys.iter().any(|key| !group.own[key].is_empty()) || group.groups.iter().any(|inner| has_key(inner, keys))
}

fn legacy_parts<'a>(group: &'a Group, draft: &mut Draft) -> Vec<Part<'a>> {
    let (settings, flags) = (&group.settings, group.settings["grader_flags"].words());
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    let aggregation = flags.iter().rfind(|flag| matches!(flag.as_str(), "sum" | "avg" | "min" | "max"));
    let aggregation = aggregation.map_or("sum", String::as_str);
    let each = settings["accept_score"].number().unwrap_or(1.0);
    let mut children: Vec<Vec<Part>> = group.groups.iter().map(|inner| legacy_parts(inner, draft)).collect();
    let ignores_sample = group.label.is_empty() && has("ignore_sample");
    let is_ignored = |part: &Part| ignores_sample && part.group.label.starts_with("sample");
    for part in children.iter_mut().flatten().filter(|part| is_ignored(part)) {
        part.points = 0.0;
    }
    let is_counted = |parts: &&Vec<Part>| !(ignores_sample && parts.iter().all(is_ignored));
    let totals =
        children.iter().filter(is_counted).map(|parts| parts.iter().map(|part| part.points).sum::<f64>());
    let scores: Vec<_> = totals.chain(std::iter::repeat_n(each, group.cases.len())).collect();
    let mut doubt = |key: &str, holds, what: &str| draft.doubt(&group.path, group.own[key].line, holds, what);
    let scores_failures = settings["reject_score"].text.parse().is_ok_and(|score: f64| score != 0.0);
    if settings["grading"].text == "custom" || aggregation == "max" || scores_failures {
        let what = "a custom grader, `max` and `reject_score` are not carried over; the points are added up";
        doubt("grader_flags", Holds::All, what);
    }
    if aggregation == "min" && scores.len() > 1 {
        let points = scores.iter().copied().fold(f64::MAX, f64::min);
        return vec![Part::whole(group, points, true)];
    }
    let counts_some = scores.iter().filter(|score| **score > 0.0).count() > 1;
    if counts_some && settings["on_reject"].text != "continue" {
        let what =
            "Kattis stops at this group's first failure; here what comes after it still earns its points";
        doubt("on_reject", Holds::PartMarks, what);
    } else if counts_some && !has("accept_if_any_accepted") && !has("always_accept") {
        let theirs = "Kattis rejects a program that fails a part of this group";
        doubt(
            "grader_flags",
            Holds::PartMarks,
            &format!("{theirs}; here the other parts still earn their points"),
        );
    }
    let own = Part::of_own_cases(group, each);
    let scale = if aggregation == "avg" { 1.0 / scores.len() as f64 } else { 1.0 };
    let all = children.into_iter().flatten().chain(own);
    all.map(|part| Part { points: part.points * scale, ..part }).collect()
}

fn stated_score(group: &Group) -> Option<f64> {
    group.own["max_score"].number().or(group.own["scoring"]["score"].number())
}

/// `share` is what it is worth unless it says so itself.
fn parts<'a>(group: &'a Group, share: f64, draft: &mut Draft) -> Vec<Part<'a>> {
    let (own, points) = (&group.own, stated_score(group).unwrap_or(share));
    let keys = [&own["scoring"]["require_pass"], &own["max_score"]];
    for key in keys.into_iter().filter(|key| !key.is_empty() && key.number().is_none()) {
        draft.doubt(&group.path, key.line, Holds::AboveZero, format!("`{}` is not carried over", key.name));
    }
    let stated = [&own["score_aggregation"].text, &own["scoring"]["aggregation"].text];
    let stated = stated.into_iter().find(|word| !word.is_empty());
    if stated.map_or(group.label.contains('/'), |word| word != "sum") {
        let lowest = group.groups.iter().filter_map(stated_score).reduce(f64::min);
        let points = lowest.filter(|_| stated.is_some_and(|word| word == "min")).unwrap_or(points);
        return vec![Part::whole(group, points, true)];
    }
    // A folder with no settings is no group, and only sorts the cases.
    if !group.groups.iter().any(|inner| inner.path.exists()) {
        return vec![Part::whole(group, points, false)];
    }
    let scores: Vec<_> = group.groups.iter().filter_map(stated_score).collect();
    let each = (points - scores.iter().sum::<f64>()).max(0.0)
        / (group.groups.len() - scores.len() + group.cases.len()).max(1) as f64;
    let loose = Part::of_own_cases(group, each);
    group.groups.iter().flat_map(|inner| parts(inner, each, draft)).chain(loose).collect()
}
