//! How a mark comes about, in lines that add up to it.

use serde::Serialize;

use base::finding::RuleStatus;
use base::messages::{Lang, Message};
use engine::grade::{GroupResult, ONLY_GROUP, Report, RuleResult, rounded};
use engine::report::words::{cases_passed, fraction};
use gradebook::Mark;

#[derive(Default, Serialize)]
pub struct PointsLine {
    pub name: String,
    points: String,
    /// A rule's, and its class in the style sheet.
    status: String,
    tone: Option<RuleStatus>,
    pub remark: String,
    /// What it adds, as the reader sees it.
    #[serde(skip)]
    cents: i64,
}

fn cents(points: f64) -> i64 {
    (points * 100.0).round() as i64
}

/// What `parts` lack of their `total`, once all are shown with two decimals.
pub fn left_by_rounding(total: f64, parts: Vec<Option<f64>>) -> f64 {
    (cents(total) - parts.into_iter().flatten().map(cents).sum::<i64>()) as f64 / 100.0
}

pub fn signed(points: f64, lang: Lang) -> String {
    match lang.number(points.abs()) {
        zero if zero == "0" => zero,
        amount if points < 0.0 => format!("−{amount}"),
        amount => format!("+{amount}"),
    }
}

fn group_line(group: &GroupResult, lang: Lang) -> PointsLine {
    PointsLine {
        name: if group.name == ONLY_GROUP { words!(lang, "page.cases") } else { group.name.clone() },
        points: fraction(group.score, group.max_score, lang),
        remark: cases_passed(group, lang),
        cents: cents(rounded(group.score, group.max_score)),
        ..PointsLine::default()
    }
}

fn rule_line(rule: &RuleResult, report: &Report, mark: &Mark, lang: Lang) -> PointsLine {
    let (name, found) = (&rule.name, rule.finding.status);
    let is_awaited = mark.awaiting.contains(name) || mark.on_request.contains(name);
    // These words promise a review.
    let is_past = !is_awaited && rule.finding.message == say!("rule.for-a-person");
    let (status, tone) = match () {
        () if mark.ruled.waived_rules.contains(name) => (say!("page.waived"), None),
        () if mark.ruled.reviewed.contains(name) => (say!("page.reviewed"), None),
        () if report.awaits_a_person(rule) && !is_awaited => (say!("page.not-reviewed"), None),
        () => (found.label(), Some(found)),
    };
    let (status, remark) = match is_past {
        true => (String::new(), status.words(lang)),
        false => (status.words(lang), rule.finding.message.words(lang)),
    };
    PointsLine {
        name: name.clone(),
        points: if rule.penalty > 0.0 { signed(-rule.penalty, lang) } else { String::new() },
        status,
        tone,
        remark,
        cents: -cents(rule.penalty),
    }
}

/// `report` is the mark's, as this reader may see it. With no mark, there are no lines.
pub fn lines(mark: &Mark, report: &Report, lang: Lang) -> Vec<PointsLine> {
    let Some(score) = mark.score else { return Vec::new() };
    let change = |name: &Message, cents: i64| PointsLine {
        name: name.words(lang),
        points: signed(cents as f64 / 100.0, lang),
        cents,
        ..PointsLine::default()
    };
    let up_to = |total: f64, name: Message, lines: &[PointsLine]| {
        let lacking = cents(total) - lines.iter().map(|line| line.cents).sum::<i64>();
        (lacking != 0).then(|| change(&name, lacking))
    };
    let rules = report.rules.iter().filter(|rule| report.build_failure.is_none() || rule.penalty > 0.0);
    let mut lines: Vec<_> = report.groups.iter().map(|group| group_line(group, lang)).collect();
    lines.extend(rules.map(|rule| rule_line(rule, report, mark, lang)));
    lines.extend(mark.adjustments.iter().map(|own| change(&own.reason, cents(own.points))));
    let earned = report.score_before_floor() - mark.review_penalty;
    if cents(earned) > cents(mark.max_score) {
        lines.extend(up_to(mark.max_score, say!("page.ceiling"), &lines));
    }
    if mark.late_penalty > 0.0 {
        lines.push(change(&say!("page.lateness"), -cents(mark.late_penalty)));
    }
    let last_step = match () {
        () if mark.overridden => say!("page.set-by-hand"),
        () if cents(earned - mark.late_penalty) < 0 => say!("page.floor"),
        () => say!("page.rounding"),
    };
    lines.extend(up_to(score, last_step, &lines));
    lines
}
