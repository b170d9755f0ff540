//! What a reviewer's scores and waivers change in one report.

use anyhow::{Result, bail, ensure};

use super::decisions::Applied;
use crate::class::policy::marks::{Mark, Ruling};
use crate::finding::RuleStatus;
use crate::grade::{CaseResult, Report, RuleResult, gain_by_waiving, tidy};
use crate::messages::number;
use crate::text;

#[derive(Default)]
pub struct Review<'a> {
    /// Beyond what the report's score already counts.
    pub penalty: f64,
    pub awaiting: Vec<&'a RuleResult>,
    pub waived: Vec<String>,
    pub remarks: Vec<String>,
}

pub fn with_note(remark: String, note: &str) -> String {
    format!("{remark} {note}").trim().into()
}

fn names(mark: &Mark, name: &str) -> bool {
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
    if exact.is_empty() { those(&|name| names(mark, name)) } else { exact }
}

impl<'a> Review<'a> {
    pub fn of(report: &'a Report, marks: &[Applied]) -> Result<Self> {
        let mut review = Self::default();
        let rulings = || {
            marks.iter().filter(|applied| applied.mark.item.is_some() && applied.mark.ruling != Ruling::None)
        };
        for rule in &report.rules {
            match rulings().find(|applied| names(applied.mark, &rule.name)) {
                Some(applied) => review.rule_on(rule, applied)?,
                None if report.build_failure.is_some() => {}
                None => review.awaiting.extend(
                    matches!(rule.finding.status, RuleStatus::Review | RuleStatus::Skipped).then_some(rule),
                ),
            }
        }
        let mut waived_titles = Vec::new();
        for applied in
            rulings().filter(|applied| !report.rules.iter().any(|rule| names(applied.mark, &rule.name)))
        {
            waived_titles.extend(review.waive_cases(report, applied)?);
        }
        if !waived_titles.is_empty() {
            review.penalty -= gain_by_waiving(report, &|case| waived_titles.contains(&case.title()));
        }
        Ok(Self { penalty: tidy(review.penalty), ..review })
    }

    /// The reviewer's word replaces the automatic one, which the score already counts.
    fn rule_on(&mut self, rule: &RuleResult, Applied { mark, note }: &Applied) -> Result<()> {
        self.penalty -= rule.penalty;
        let Ruling::Points(score) = mark.ruling else {
            self.waived.push(rule.name.clone());
            self.remarks.push(with_note(t!("class.waived", item = rule.name), note));
            return Ok(());
        };
        ensure!(
            (0.0..=rule.max_penalty + 0.005).contains(&score),
            "{}: `{}` is scored from 0 to {}",
            mark.place,
            rule.name,
            rule.max_penalty
        );
        self.penalty += (rule.max_penalty - score).max(0.0);
        let scored =
            t!("class.reviewed", item = rule.name, score = number(score), max = number(rule.max_penalty));
        self.remarks.push(with_note(scored, note));
        Ok(())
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
