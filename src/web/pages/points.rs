//! How a mark comes about, in lines that add up to it.

use serde::Serialize;

use base::finding::RuleStatus;
use base::messages::{Lang, Message};
use engine::grade::{GroupResult, ONLY_GROUP, Report, RuleResult};
use engine::report::words::{cases_passed, fraction};
use gradebook::Mark;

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
        ..PointsLine::default()
    }
}

fn rule_line(rule: &RuleResult, report: &Report, mark: &Mark, lang: Lang) -> PointsLine {
    let is_reviewed = report.awaits_a_person(rule)
        && !mark.awaiting.contains(&rule.name)
        && !mark.on_request.contains(&rule.name);
    let status = rule.finding.status;
    PointsLine {
        name: rule.name.clone(),
        points: if rule.penalty > 0.0 { signed(-rule.penalty, lang) } else { String::new() },
        status: if is_reviewed { words!(lang, "page.reviewed") } else { status.label().words(lang) },
        tone: Some(status).filter(|_| !is_reviewed),
        remark: rule.finding.message.words(lang),
    }
}

/// `report` is the mark's, as this reader may see it. With no mark, there are no lines.
pub fn lines(mark: &Mark, report: &Report, lang: Lang) -> Vec<PointsLine> {
    let Some(score) = mark.score else { return Vec::new() };
    let change = |name: &Message, points| PointsLine {
        name: name.words(lang),
        points: signed(points, lang),
        ..PointsLine::default()
    };
    let rules = if report.build_failure.is_some() { &[] } else { &report.rules[..] };
    let mut lines: Vec<_> = report.groups.iter().map(|group| group_line(group, lang)).collect();
    lines.extend(rules.iter().map(|rule| rule_line(rule, report, mark, lang)));
    lines.extend(mark.adjustments.iter().map(|adjustment| change(&adjustment.reason, adjustment.points)));
    let mut sum = report.score_before_floor() - mark.review_penalty;
    if sum > mark.max_score + HALF_A_CENT {
        lines.push(change(&say!("page.ceiling"), mark.max_score - sum));
        sum = mark.max_score;
    }
    if mark.late_penalty > 0.0 {
        lines.push(change(&say!("page.lateness"), -mark.late_penalty));
        sum -= mark.late_penalty;
    }
    if mark.overridden {
        lines.push(change(&say!("page.set-by-hand"), score - sum));
    } else if sum < -HALF_A_CENT {
        lines.push(change(&say!("page.floor"), -sum));
    }
    lines
}
