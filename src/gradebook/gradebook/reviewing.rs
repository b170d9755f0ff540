//! What a reviewer's scores and waivers change in one report.

use anyhow::{Result, bail, ensure};

use super::decisions::Applied;
use super::row::Adjustment;
use crate::policy::marks::{Mark, Ruling};
use crate::review::{Assessment, Item};
use crate::version::Version;
use base::messages::number;
use base::text;
use engine::grade::{CaseResult, Report, RuleResult, gain_by_waiving, tidy};

#[derive(Default)]
pub struct Review<'a> {
    /// Beyond what the report's score already counts.
    pub penalty: f64,
    pub adjustments: Vec<Adjustment>,
    /// It was begun at the desk, and does not hold for this version yet.
    pub is_unfinished: bool,
    pub awaiting: Vec<&'a RuleResult>,
    pub waived: Vec<String>,
    pub remarks: Vec<String>,
    /// For the teacher.
    pub notes: Vec<String>,
}

fn items_under<'i>(assessment: &Assessment<'i>, rule: Option<&str>) -> Vec<&'i Item> {
    assessment.items.iter().copied().filter(|item| item.rule.as_deref() == rule).collect()
}

/// What the items take off, within the rule's bounds.
fn cost_of(items: &[&Item], rule: &RuleResult) -> f64 {
    items.iter().map(|item| item.cost).sum::<f64>().clamp(0.0, rule.max_penalty)
}

pub fn with_note(remark: String, note: &str) -> String {
    format!("{remark} {note}").trim().into()
}

fn is_about(mark: &Mark, name: &str) -> bool {
    mark.item.as_ref().is_some_and(|item| text::slug(item) == text::slug(name))
}

/// A case's exact name wins over a loose spelling: `big-1` and `big_1` may be two cases.
fn cases_named<'a>(mark: &Mark, report: &'a Report) -> Vec<&'a CaseResult> {
    let prefix = format!("{}-", report.exercise.as_deref().unwrap_or_default());
    let spellings = |case: &CaseResult| [case.name.clone(), case.title(), case.name.replacen(&prefix, "", 1)];
    let those = |fits: &dyn Fn(&String) -> bool| -> Vec<_> {
        report.cases.iter().filter(|case| spellings(case).iter().any(fits)).collect()
    };
    let exact = those(&|name| mark.item.as_ref() == Some(name));
    if exact.is_empty() { those(&|name| is_about(mark, name)) } else { exact }
}

impl<'a> Review<'a> {
    /// Where the marks file and the desk both score a rule, the marks file counts.
    pub fn of(report: &'a Report, version: &Version, marks: &[Applied], desk: &Assessment) -> Result<Self> {
        let is_done = desk.is_done_for(version);
        let mut review = Self { is_unfinished: desk.is_begun() && !is_done, ..Self::default() };
        let rulings = || {
            marks.iter().filter(|applied| applied.mark.item.is_some() && applied.mark.ruling != Ruling::None)
        };
        for rule in &report.rules {
            let (items, awaits) = (items_under(desk, Some(&rule.name)), report.awaits_a_person(rule));
            match rulings().find(|applied| is_about(applied.mark, &rule.name)) {
                Some(applied) => {
                    let cost = review.rule_on(rule, applied)?;
                    if awaits && !items.is_empty() && tidy(cost - cost_of(&items, rule)) != 0.0 {
                        review.notes.push(t!("class.marks-file-counts", item = rule.name));
                    }
                }
                None if awaits => review.apply_rubric(rule, &items, is_done),
                None => {}
            }
        }
        items_under(desk, None).into_iter().for_each(|item| review.give(item));
        review.note_troubles(report, desk, is_done);
        review.remarks.extend(review.is_unfinished.then(|| t!("class.unfinished")));
        let mut waived_titles = Vec::new();
        for applied in
            rulings().filter(|applied| !report.rules.iter().any(|rule| is_about(applied.mark, &rule.name)))
        {
            waived_titles.extend(review.waive_cases(report, applied)?);
        }
        if !waived_titles.is_empty() {
            let gain = gain_by_waiving(report, &|case| waived_titles.contains(&case.title()));
            review.adjust(t!("class.waived-cases"), gain);
        }
        let gain: f64 = review.adjustments.iter().map(|adjustment| adjustment.points).sum();
        Ok(Self { penalty: tidy(-gain), ..review })
    }

    fn adjust(&mut self, reason: String, points: f64) {
        let points = tidy(points);
        if points != 0.0 {
            self.adjustments.push(Adjustment { reason, points, is_item: false });
        }
    }

    fn give(&mut self, item: &Item) {
        self.adjustments.push(Adjustment {
            reason: text::visible(&item.text),
            points: tidy(-item.cost),
            is_item: true,
        });
    }

    fn apply_rubric(&mut self, rule: &'a RuleResult, items: &[&Item], is_done: bool) {
        items.iter().for_each(|item| self.give(item));
        let (cost, max) = (cost_of(items, rule), number(rule.max_penalty));
        let beyond_bounds = items.iter().map(|item| item.cost).sum::<f64>() - cost;
        let reason = match beyond_bounds > 0.0 {
            true => t!("class.at-most", item = rule.name, max = max),
            false => t!("class.no-bonus", item = rule.name),
        };
        self.adjust(reason, beyond_bounds);
        match is_done {
            true => self.remarks.push(t!(
                "class.reviewed",
                item = rule.name,
                score = number(rule.max_penalty - cost),
                max = max
            )),
            false => self.awaiting.push(rule),
        }
    }

    fn note_troubles(&mut self, report: &Report, desk: &Assessment, is_done: bool) {
        if desk.is_disputed {
            self.notes.push(t!("class.disputed"));
        } else if !is_done && !desk.done.is_empty() {
            self.notes.push(t!("class.changed-since-review"));
        }
        let is_lost = |name: &&String| {
            report.build_failure.is_none() && report.rules.iter().all(|rule| rule.name != **name)
        };
        if let Some(name) = desk.items.iter().filter_map(|item| item.rule.as_ref()).find(is_lost) {
            self.notes.push(t!("class.item-without-rule", name = text::visible(name)));
            self.is_unfinished = true;
        }
    }

    /// The reviewer's word replaces the automatic one, which the score already counts. Returns its cost.
    fn rule_on(&mut self, rule: &RuleResult, Applied { mark, note }: &Applied) -> Result<f64> {
        let Ruling::Points(score) = mark.ruling else {
            self.waived.push(rule.name.clone());
            self.remarks.push(with_note(t!("class.waived", item = rule.name), note));
            self.adjust(t!("class.waiver-of", item = rule.name), rule.penalty);
            return Ok(0.0);
        };
        ensure!(
            (0.0..=rule.max_penalty + 0.005).contains(&score),
            "{}: `{}` is scored from 0 to {}",
            mark.place,
            rule.name,
            rule.max_penalty
        );
        let cost = (rule.max_penalty - score).max(0.0);
        self.adjust(t!("class.review-of", item = rule.name), rule.penalty - cost);
        let scored =
            t!("class.reviewed", item = rule.name, score = number(score), max = number(rule.max_penalty));
        self.remarks.push(with_note(scored, note));
        Ok(cost)
    }

    /// Returns their titles.
    fn waive_cases(&mut self, report: &Report, Applied { mark, note }: &Applied) -> Result<Vec<String>> {
        let (cases, item) =
            (cases_named(mark, report), text::visible(mark.item.as_deref().unwrap_or_default()));
        let Some(first) = cases.first() else {
            let rules = report.rules.iter().map(|rule| rule.name.as_str());
            let nearest = text::suggestion(
                &item,
                rules.clone().chain(report.cases.iter().map(|case| case.name.as_str())),
            );
            let known = rules.chain(["mark"]).collect::<Vec<_>>().join(", ");
            bail!(
                "{}: there is no item `{item}`; the items are {known}, and each case's name{nearest}",
                mark.place
            );
        };
        ensure!(
            mark.ruling == Ruling::Waived,
            "{}: the case `{item}` takes no score; write `waived` to count it as passed",
            mark.place
        );
        let shown = if first.hidden { t!("class.hidden-case") } else { text::visible(&first.name) };
        self.waived.push(first.name.clone());
        self.remarks.push(with_note(t!("class.waived", item = shown), note));
        Ok(cases.iter().map(|case| case.title()).collect())
    }
}
