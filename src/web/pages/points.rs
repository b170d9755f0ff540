//! How a mark comes about, in lines that add up to it.

use serde::Serialize;

use base::finding::RuleStatus;
use base::messages::number;
use engine::grade::{GroupResult, ONLY_GROUP, Report, RuleResult};
use engine::report::words::{cases_passed, fraction};
use gradebook::Row;

/// Less than this is rounding.
const HALF_A_CENT: f64 = 0.0051;

#[derive(Default, Serialize)]
pub struct PointsLine {
    name: String,
    points: String,
    /// A rule's, and its class in the style sheet.
    status: String,
    tone: Option<RuleStatus>,
    pub remark: String,
}

pub fn signed(points: f64) -> String {
    match number(points.abs()) {
        zero if zero == "0" => zero,
        amount if points < 0.0 => format!("−{amount}"),
        amount => format!("+{amount}"),
    }
}

fn change(name: String, points: f64) -> PointsLine {
    PointsLine { name, points: signed(points), ..PointsLine::default() }
}

fn group_line(group: &GroupResult) -> PointsLine {
    PointsLine {
        name: if group.name == ONLY_GROUP { t!("page.cases") } else { group.name.clone() },
        points: fraction(group.score, group.max_score, base::messages::Lang::current()),
        remark: cases_passed(group, base::messages::Lang::current()),
        ..PointsLine::default()
    }
}

fn rule_line(rule: &RuleResult, report: &Report, row: &Row) -> PointsLine {
    let is_reviewed = report.awaits_a_person(rule) && row.awaiting.iter().all(|item| item.name != rule.name);
    let status = rule.finding.status;
    PointsLine {
        name: rule.name.clone(),
        points: if rule.penalty > 0.0 { signed(-rule.penalty) } else { String::new() },
        status: if is_reviewed { t!("page.reviewed") } else { status.label().to_string() },
        tone: Some(status).filter(|_| !is_reviewed),
        remark: rule.finding.message.to_string(),
    }
}

/// `report` is the row's, as this reader may see it. With no mark, there are no lines.
pub fn lines(row: &Row, report: &Report) -> Vec<PointsLine> {
    let Some(score) = row.score else { return Vec::new() };
    let rules = if report.build_failure.is_some() { &[] } else { &report.rules[..] };
    let mut lines: Vec<_> = report.groups.iter().map(group_line).collect();
    lines.extend(rules.iter().map(|rule| rule_line(rule, report, row)));
    lines.extend(
        row.adjustments.iter().map(|adjustment| change(adjustment.reason.clone(), adjustment.points)),
    );
    let mut sum = report.score_before_floor() - row.review_penalty;
    if sum > row.max_score + HALF_A_CENT {
        lines.push(change(t!("page.ceiling"), row.max_score - sum));
        sum = row.max_score;
    }
    if row.late_penalty > 0.0 {
        lines.push(change(t!("page.lateness"), -row.late_penalty));
        sum -= row.late_penalty;
    }
    if row.overridden {
        lines.push(change(t!("page.set-by-hand"), score - sum));
    } else if sum < -HALF_A_CENT {
        lines.push(change(t!("page.floor"), -sum));
    }
    lines
}
