//! What rulings on rules, cases and the rubric change in one report.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::comments;
use super::mark::{Adjustment, Ruled};
use crate::record::Record;
use crate::review::Item;
use crate::ruling::{Decision, Ruling};
use base::finding::Verdict;
use base::messages::Message;
use base::text;
use engine::grade::{CaseResult, Report, RuleResult, gain_by_waiving, tidy};

/// How far the desk has come with a submission. Where rulings tell of several, the last of these holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    #[default]
    Waiting,
    Begun,
    /// It was handed in again after its review.
    Changed,
    Done,
    Disputed,
}

#[derive(Default)]
pub struct Review {
    /// Beyond what the report's score already counts.
    pub penalty: f64,
    /// What its outdated comments would take off. Submissions are compared as if they did, or each comment on a line
    /// would hand the mark to another submission that nobody has read.
    pub lapsed: f64,
    pub adjustments: Vec<Adjustment>,
    pub state: ReviewState,
    /// It was begun at the desk, and does not hold for this submission yet.
    pub is_unfinished: bool,
    pub awaiting: Vec<String>,
    pub waived: Vec<String>,
    pub ruled: Ruled,
    pub remarks: Vec<Message>,
    /// For the teacher.
    pub notes: Vec<Message>,
}

fn state_after(ruling: &Ruling, report: &Report, record: &Record) -> ReviewState {
    match &ruling.decision {
        Decision::Disagreement => ReviewState::Disputed,
        Decision::Reviewed(score) => {
            let is_of_these_files = score.done.as_deref().is_some_and(|version| record.has_version(version));
            let covers_rules = report.rules_for_a_person().all(|rule| score.rules.contains(&rule.name));
            if is_of_these_files && covers_rules { ReviewState::Done } else { ReviewState::Changed }
        }
        _ => ReviewState::Waiting,
    }
}

fn items_in(rulings: &[Ruling]) -> impl Iterator<Item = &Item> {
    let decisions = rulings.iter().map(|ruling| &ruling.decision);
    decisions.filter_map(|decision| if let Decision::Item(item) = decision { Some(item) } else { None })
}

/// What the items take off, within the rule's bounds.
fn cost_of(items: &[&Item], rule: &RuleResult) -> f64 {
    items.iter().map(|item| item.cost).sum::<f64>().clamp(0.0, rule.max_penalty)
}

pub fn with_note(remark: Message, ruling: &Ruling) -> Message {
    if ruling.note.is_empty() { remark } else { remark.then(ruling.note.clone().into()) }
}

pub fn is_about(ruling: &Ruling, name: &str) -> bool {
    ruling.item().is_some_and(|item| text::slug(item) == text::slug(name))
}

/// The names by which a row may call it.
pub fn spellings(case: &CaseResult, report: &Report) -> [String; 3] {
    let prefix = format!("{}-", report.exercise.as_deref().unwrap_or_default());
    [case.name.clone(), case.title(), case.name.replacen(&prefix, "", 1)]
}

/// Whether the report has the ruling's case or rule.
pub fn is_in(report: &Report, ruling: &Ruling) -> bool {
    report.rules.iter().any(|rule| is_about(ruling, &rule.name)) || !cases_named(ruling, report).is_empty()
}

/// A case's exact name wins over a loose spelling: `big-1` and `big_1` may be two cases.
fn cases_named<'a>(ruling: &Ruling, report: &'a Report) -> Vec<&'a CaseResult> {
    let those = |fits: &dyn Fn(&String) -> bool| -> Vec<_> {
        report.cases.iter().filter(|case| spellings(case, report).iter().any(fits)).collect()
    };
    let exact = those(&|name| ruling.item() == Some(name));
    if exact.is_empty() { those(&|name| is_about(ruling, name)) } else { exact }
}

/// An autograder's tests differ from run to run, and it has only the case `all` where it never ran.
fn is_of_autograder(item: &str, report: &Report) -> bool {
    report.cases.iter().any(|case| {
        let Some(suite) = &case.suite else { return false };
        let never_ran = case.verdict() == Verdict::NotRun && case.name == format!("{suite}/all");
        (case.worth.is_some() || never_ran)
            && text::slug(item).starts_with(&format!("{}-", text::slug(suite)))
    })
}

impl Review {
    pub fn of(report: &Report, record: &Record, rulings: &[Ruling]) -> Result<Self> {
        let [standing, outdated] = comments::as_items(record, rulings);
        let given: Vec<_> = items_in(rulings).cloned().chain(standing).collect();
        let mut review = Self::with_items(&given, report, record, rulings)?;
        if !outdated.is_empty() {
            let with_all = Self::with_items(&[given, outdated].concat(), report, record, rulings)?;
            // Touching a line does not mend it, so its points come back only once a reviewer has read these files.
            if review.state != ReviewState::Done {
                return Ok(with_all);
            }
            review.lapsed = with_all.penalty - review.penalty;
        }
        Ok(review)
    }

    /// A score or a waiver of a rule counts in place of the rubric's items under it.
    fn with_items(given: &[Item], report: &Report, record: &Record, rulings: &[Ruling]) -> Result<Self> {
        let least = if given.is_empty() { ReviewState::Waiting } else { ReviewState::Begun };
        let state = rulings.iter().map(|ruling| state_after(ruling, report, record)).fold(least, Ord::max);
        let is_unfinished = !matches!(state, ReviewState::Waiting | ReviewState::Done);
        let mut review = Self { state, is_unfinished, ..Self::default() };
        for rule in &report.rules {
            let items: Vec<_> = given.iter().filter(|item| item.rule.as_ref() == Some(&rule.name)).collect();
            let awaits = report.awaits_a_person(rule);
            match rulings.iter().find(|ruling| is_about(ruling, &rule.name)) {
                Some(ruling) => {
                    let cost = review.rule_on(rule, ruling)?;
                    if awaits && !items.is_empty() && tidy(cost - cost_of(&items, rule)) != 0.0 {
                        review.notes.push(say!("class.marks-file-counts", item = rule.name));
                    }
                }
                None if awaits => review.apply_rubric(rule, &items),
                None => {}
            }
        }
        given.iter().filter(|item| item.rule.is_none()).for_each(|item| review.give(item));
        review.note_troubles(report, given);
        review.remarks.extend(review.is_unfinished.then(|| say!("class.unfinished")));
        let is_about_a_case = |ruling: &&Ruling| {
            ruling.item().is_some() && !report.rules.iter().any(|rule| is_about(ruling, &rule.name))
        };
        let mut waived_titles = Vec::new();
        for ruling in rulings.iter().filter(is_about_a_case) {
            waived_titles.extend(review.waive_cases(report, ruling)?);
        }
        if !waived_titles.is_empty() {
            let is_waived = |case: &CaseResult| waived_titles.contains(&case.title());
            review.ruled.waived_cases = report.cases.iter().positions(is_waived).collect();
            review.adjust(say!("class.waived-cases"), gain_by_waiving(report, &is_waived));
        }
        let gain: f64 = review.adjustments.iter().map(|adjustment| adjustment.points).sum();
        Ok(Self { penalty: tidy(-gain), ..review })
    }

    fn adjust(&mut self, reason: Message, points: f64) {
        let points = tidy(points);
        if points != 0.0 {
            self.adjustments.push(Adjustment { reason, points, is_item: false });
        }
    }

    fn give(&mut self, item: &Item) {
        let reason = text::visible(&item.text).into();
        self.adjustments.push(Adjustment { reason, points: tidy(-item.cost), is_item: true });
    }

    fn apply_rubric(&mut self, rule: &RuleResult, items: &[&Item]) {
        items.iter().for_each(|item| self.give(item));
        let (name, cost, max) = (&rule.name, cost_of(items, rule), rule.max_penalty);
        let beyond_bounds = items.iter().map(|item| item.cost).sum::<f64>() - cost;
        let reason = match beyond_bounds > 0.0 {
            true => say!("class.at-most", item = name, max = max),
            false => say!("class.no-bonus", item = name),
        };
        self.adjust(reason, beyond_bounds);
        match self.state {
            ReviewState::Done => {
                self.ruled.reviewed.push(name.clone());
                self.remarks.push(say!("class.reviewed", item = name, score = max - cost, max = max))
            }
            _ => self.awaiting.push(name.clone()),
        }
    }

    fn note_troubles(&mut self, report: &Report, given: &[Item]) {
        match self.state {
            ReviewState::Disputed => self.notes.push(say!("class.disputed")),
            ReviewState::Changed => self.notes.push(say!("class.changed-since-review")),
            _ => {}
        }
        let is_lost = |name: &&String| {
            report.build_failure.is_none() && report.rules.iter().all(|rule| rule.name != **name)
        };
        if let Some(name) = given.iter().filter_map(|item| item.rule.as_ref()).find(is_lost) {
            self.notes.push(say!("class.item-without-rule", name = text::visible(name)));
            self.is_unfinished = true;
        }
    }

    /// The reviewer's word replaces the automatic one, which the score already counts. Returns its cost.
    fn rule_on(&mut self, rule: &RuleResult, ruling: &Ruling) -> Result<f64> {
        let (name, max, place) = (&rule.name, rule.max_penalty, &ruling.author);
        self.ruled.typed_rules.push(name.clone());
        let Decision::Score { points, .. } = ruling.decision else {
            self.waived.push(name.clone());
            self.ruled.waived_rules.push(name.clone());
            self.remarks.push(with_note(say!("class.waived", item = name), ruling));
            self.adjust(say!("class.waiver-of", item = name), rule.penalty);
            return Ok(0.0);
        };
        ensure!((0.0..=max + 0.005).contains(&points), "{place}: `{name}` is scored from 0 to {max}");
        let cost = (max - points).max(0.0);
        self.ruled.reviewed.push(name.clone());
        self.adjust(say!("class.review-of", item = name), rule.penalty - cost);
        self.remarks.push(with_note(say!("class.reviewed", item = name, score = points, max = max), ruling));
        Ok(cost)
    }

    /// Returns their titles.
    fn waive_cases(&mut self, report: &Report, ruling: &Ruling) -> Result<Vec<String>> {
        let (cases, place) = (cases_named(ruling, report), &ruling.author);
        let item = text::visible(ruling.item().unwrap_or_default());
        let Some(first) = cases.first() else {
            if matches!(ruling.decision, Decision::Waiver { .. }) && is_of_autograder(&item, report) {
                self.notes.push(say!("class.unreported-test", item = item));
                return Ok(Vec::new());
            }
            ensure!(
                !["presentation", "declaration"].contains(&&*item),
                "{place}: write `done` or `missed`, or leave it empty"
            );
            let rules = report.rules.iter().map(|rule| rule.name.as_str());
            let all = rules.clone().chain(report.cases.iter().map(|case| case.name.as_str()));
            let (nearest, known) = (text::suggestion(&item, all), rules.chain(["mark"]).join(", "));
            bail!("{place}: there is no item `{item}`; the items are {known}, and each case's name{nearest}");
        };
        ensure!(
            matches!(ruling.decision, Decision::Waiver { .. }),
            "{place}: the case `{item}` takes no score; write `waived` to count it as passed"
        );
        let shown = if first.hidden { say!("class.hidden-case") } else { text::visible(&first.name).into() };
        if !first.passed() && first.worth == Some(0.0) && first.points == 0.0 && first.extra == 0.0 {
            self.notes.push(say!("class.worthless-test", item = item));
        }
        self.waived.push(first.name.clone());
        self.remarks.push(with_note(say!("class.waived", item = shown), ruling));
        Ok(cases.iter().map(|case| case.title()).collect())
    }
}
