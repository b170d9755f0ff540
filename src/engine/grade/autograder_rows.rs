//! A Gradescope autograder's tests as the cases of a report. Together they are worth the suite's points, and earn what
//! the autograder gave.

use std::sync::Arc;

use base::finding::{Cause, Doubt, Finding, Panel};
use base::messages::Message;
use base::text;

use super::cases::without_a_run;
use super::result::{CaseResult, Report, tidy};
use super::score;
use crate::course::{Case, Exercise, Suite};
use crate::judge::{ScoredTest, Scores};
use crate::trial::Autograded;

/// The row for the points that no test accounts for.
const REST: &str = "(total)";
const LONGEST_DESCRIPTION: usize = 400;

/// The autograder's `out_of` is worth `points` of the exercise's.
#[derive(Clone, Copy)]
pub struct Scale {
    pub points: f64,
    pub out_of: f64,
}

#[derive(Debug, Default)]
pub struct Rows {
    pub cases: Vec<CaseResult>,
    notes: Vec<Message>,
    /// Their reasons quote nothing of a hidden test.
    pub doubts: Vec<Doubt>,
}

impl Rows {
    pub fn new(exercise: &Exercise, case: &Case, suite: &Suite, run: &Autograded, scale: Scale) -> Self {
        let whole =
            CaseResult { transcript: run.transcript.clone(), worth: Some(0.0), ..without_a_run(None) };
        let whole = score::placed(whole, exercise, case, None);
        let row = |name: &str, is_hidden: bool| {
            let name = suite.case_name(name);
            let hidden = is_hidden || suite.is_hidden() || exercise.settings.hidden.matches(&name);
            CaseResult { name, hidden, ..whole.clone() }
        };
        let scores = match &run.scores {
            Ok(scores) => scores,
            Err(finding) => {
                let failed = CaseResult { finding: Some((**finding).clone()), ..row(REST, false) };
                return Self { cases: vec![failed], ..Self::default() };
            }
        };
        let mut rows = Self::default();
        let (rate, claimed) = (scale.points / scale.out_of, scores.tests.iter().map(worth).sum::<f64>());
        // With extra credit, the tests claim more than there is.
        let share = rate * scale.out_of / claimed.max(scale.out_of);
        for test in &scores.tests {
            // Under a total at the top, a test with no score of its own says only whether it passed.
            let earned = test.score.unwrap_or(if test.has_failed || scores.score.is_none() {
                0.0
            } else {
                worth(test)
            });
            let own = CaseResult { worth: Some(worth(test) * rate), ..row(&test.name, test.is_hidden) };
            rows.add(own, test, worth(test) * share, earned * rate);
        }
        let hides_any = scores.is_hidden || rows.cases.iter().any(|row| row.hidden);
        rows.add_rest(row(REST, hides_any), scores, scale);
        if !scores.is_hidden && !suite.is_hidden() {
            rows.notes.splice(0..0, notes(suite.name(), &scores.output));
        }
        rows
    }

    fn add(&mut self, mut row: CaseResult, test: &ScoredTest, points: f64, earned: f64) {
        let credit = match (test.score, worth(test)) {
            (Some(score), worth) if worth > 0.0 => (score / worth).clamp(0.0, 1.0),
            _ => 0.0,
        };
        if test.has_failed {
            let message = match test.score.zip(test.max_score) {
                Some((score, most)) => say!("autograder.gave", score = score, most = most),
                None => say!("suite.failed"),
            };
            let mut finding = Finding::with_blank_evidence(Cause::FailedTest, message);
            if !test.output.is_empty() {
                let panel = Panel { title: say!("autograder.output"), text: test.output.clone() };
                finding.evidence().panels.push(panel);
            }
            row.finding =
                Some(Finding { credit, ..finding.with_symptom(format!("{}\n{}", test.name, test.output)) });
        } else if test.score.is_none() && !row.hidden {
            self.notes.extend(notes(&test.name, &test.output));
        } else if !test.output.is_empty() {
            row.description = Some(text::brief(test.output.replace('\n', " "), LONGEST_DESCRIPTION));
        }
        let extra = earned - points * row.credit();
        (row.points, row.extra) = (points, if tidy(extra) == 0.0 { 0.0 } else { extra });
        row.weight = if points > 0.0 || row.extra < 0.0 { 1.0 } else { 0.0 };
        self.cases.push(row);
    }

    /// Tests that it did not report, and a total that is not its tests' sum.
    fn add_rest(&mut self, row: CaseResult, scores: &Scores, scale: Scale) {
        let rate = scale.points / scale.out_of;
        let points = tidy(scale.points - self.cases.iter().map(|row| row.points).sum::<f64>());
        let earned = tidy(scores.total() * rate - self.cases.iter().map(CaseResult::earned).sum::<f64>());
        if points == 0.0 && earned == 0.0 && !self.cases.is_empty() {
            return;
        }
        let message = say!("autograder.total", score = scores.total(), most = scale.out_of);
        let credit = if points > 0.0 { (earned / points).clamp(0.0, 1.0) } else { 0.0 };
        let finding = Finding { credit, ..Finding::with_blank_evidence(Cause::FailedTest, message) };
        let row = CaseResult { finding: (earned < points).then_some(finding), points, ..row };
        self.cases.push(CaseResult { extra: earned - points * row.credit(), ..row });
    }

    /// Puts the rows of each autograder in place of its one case. Returns their doubts.
    pub fn unfold(report: &mut Report) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        while let Some(index) = report.cases.iter().position(|case| case.rows.is_some()) {
            let rows = report.cases.remove(index).rows.unwrap_or_default();
            report.cases.splice(index..index, rows.cases.iter().cloned());
            report.notes.extend(rows.notes.iter().cloned());
            doubts.extend(rows.doubts.iter().cloned());
        }
        doubts
    }
}

impl From<Rows> for CaseResult {
    fn from(rows: Rows) -> Self {
        Self { rows: Some(Arc::new(rows)), ..without_a_run(None) }
    }
}

/// In the autograder's own points.
fn worth(test: &ScoredTest) -> f64 {
    test.max_score.or(test.score).unwrap_or(0.0).max(0.0)
}

/// Each line starts with a gutter, so that none can pass for the grader's own.
fn notes(about: &str, output: &str) -> Vec<Message> {
    let heading = (!output.is_empty()).then(|| say!("autograder.says", name = about));
    heading.into_iter().chain(output.lines().map(|line| format!("  │ {line}").into())).collect()
}
