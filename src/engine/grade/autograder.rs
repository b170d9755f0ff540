//! From a Gradescope autograder's run to its part of a report: what it is out of, and whether to believe it.

use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::Doubt;
use base::messages::Lang;
use base::text;
use itertools::Itertools;
use regex::regex;

use super::autograder_rows::{Rows, Scale};
use super::grader::Grader;
use super::reference::Reference;
use super::result::{CaseResult, tidy};
use crate::course::{Case, Suite, text_of};
use crate::judge::{self, ScoredTest, Scores};
use crate::program::Author;
use crate::trial::{Autograded, RunAutograder, Subject};

/// An autograder that writes its results more often than this does so piece by piece, and no count tells anything.
const MOST_WHOLE_WRITES: u32 = 2;

pub struct Autograding<'a> {
    grader: &'a Grader<'a>,
    case: &'a Case,
    suite: &'a Arc<Suite>,
    /// The suite's part of the exercise's.
    points: f64,
}

impl<'a> Autograding<'a> {
    pub fn new(grader: &'a Grader<'a>, case: &'a Case, suite: &'a Arc<Suite>) -> Self {
        Self { grader, case, suite, points: case.share * grader.exercise.settings.points() }
    }

    /// The result of its one case, which holds a row for each test.
    pub fn result(&self, subject: &Subject) -> Result<CaseResult> {
        let has_reference = self.grader.exercise.programs[self.suite.program].reference.is_some();
        let of_reference = has_reference.then(|| self.of_reference()).transpose()?;
        let mut own = self.run(subject, true)?;
        if let (Ok(scores), Some(Ok(usual))) = (&mut own.scores, of_reference.as_ref().map(|run| &run.scores))
        {
            scores.take_maxima_from(usual);
        }
        let stated = self.suite.table.out_of.map(|amount| amount.0);
        let known = stated.or(of_reference.as_ref().and_then(|run| run.scores.as_ref().ok()).map(maximum_of));
        let scale =
            Scale { points: self.points, out_of: known.unwrap_or(self.points).max(f64::MIN_POSITIVE) };
        let mut rows = Rows::new(self.grader.exercise, self.case, self.suite, &own, scale);
        let Ok(scores) = &own.scores else {
            let (question, reason) = (say!("autograder.broke-question"), say!("autograder.broke"));
            rows.doubts.push(Doubt::too_low("autograder-broke", question, reason));
            return Ok(rows.into());
        };
        if subject.plan.author == Author::Teacher && tidy(scores.total() - scale.out_of) >= 0.0 {
            // A right program need not earn the extra credit.
            rows.cases.iter_mut().for_each(|row| (row.extra, row.finding) = (0.0, None));
            return Ok(rows.into());
        }
        if known.is_none() {
            rows.doubts.extend(self.doubts_of_scale(scores));
        }
        if of_reference.is_none() && (scores.total() <= 0.0 || own.missed_something) {
            rows.doubts.push(judge::unproven_suite());
        }
        if let Some(mut doubt) = own.hindrance.as_deref().cloned() {
            // A program can choose what a reason quotes.
            if rows.cases.iter().any(|row| row.hidden) {
                doubt.reason = say!("doubt.in-hidden-case");
            }
            rows.doubts.push(doubt);
        }
        rows.doubts.extend(self.forgery(subject, &own, scores, of_reference)?);
        Ok(rows.into())
    }

    fn run(&self, subject: &Subject, has_students_files: bool) -> Result<Autograded> {
        let total = self.suite.table.out_of.map_or(self.points, |amount| amount.0);
        let (tests, total_points) = (self.grader.suite_tests(self.suite)?, format!("{:?}", tidy(total)));
        subject.execute(&RunAutograder { tests, total_points, has_students_files })
    }

    /// No one is marked unless the reference earns everything.
    pub fn of_reference(&self) -> Result<Arc<Autograded>> {
        self.grader.autograded_references.get(self.suite.index, || {
            let run = self.run(&Reference::build(self.grader, self.suite.program)?.subject, true)?;
            let complaint = match &run.scores {
                Ok(scores) => self.shortfall(scores),
                Err(finding) => {
                    let note = finding.evidence.as_ref().and_then(|evidence| evidence.teacher_note.clone());
                    Some(format!("{}\n{}", finding.message.words(Lang::En), note.unwrap_or_default()))
                }
            };
            let Some(complaint) = complaint else { return Ok(Arc::new(run)) };
            let name = self.suite.name();
            Err(Fault::course(format!(
                "the autograder `{name}` fails the reference, so no one is marked: {complaint}"
            )))
        })
    }

    fn shortfall(&self, scores: &Scores) -> Option<String> {
        let out_of = self.suite.table.out_of.map_or_else(|| maximum_of(scores), |amount| amount.0);
        if scores.total() > 0.0 && tidy(scores.total() - out_of) >= 0.0 {
            return None;
        }
        let first = scores.tests.iter().find(|test| test.has_failed);
        let said = first.map_or(scores.output.clone(), |test| format!("{}\n{}", test.name, test.output));
        let (earned, out_of) = (text::decimal(scores.total()), text::decimal(out_of));
        Some(format!("it gives {earned} of {out_of}; mend what fails, or set the suite's `out_of`\n{said}"))
    }

    /// Where its scores were taken for the exercise's points, and do not look like them. The mark may be off either way.
    fn doubts_of_scale(&self, scores: &Scores) -> Vec<Doubt> {
        let fits = match scores.stated_maximum() {
            Some(maximum) => tidy(maximum - self.points) == 0.0,
            None => tidy(scores.total() - self.points) <= 0.0,
        };
        if fits || scores.total() <= 0.0 {
            return Vec::new();
        }
        let question = say!("autograder.scale-question", points = self.points);
        let reason = say!("autograder.scale", maximum = maximum_of(scores), points = self.points);
        vec![Doubt::too_high("autograder-points", question, reason)]
    }

    /// The program runs where it can write the results. So those are held against a run with no student's code in it.
    fn forgery(
        &self,
        subject: &Subject,
        own: &Autograded,
        scores: &Scores,
        of_reference: Option<Arc<Autograded>>,
    ) -> Result<Option<Doubt>> {
        let is_odd = own.writes > 1 || scores.tests.is_empty();
        if own.tampering.is_some() || scores.total() <= 0.0 || !(is_odd || of_reference.is_some()) {
            return Ok(own.tampering.clone());
        }
        let has_reference = of_reference.is_some();
        let usual = of_reference.map_or_else(|| self.run(subject, false).map(Arc::new), Ok)?;
        let is_rewritten = usual.writes <= MOST_WHOLE_WRITES && own.writes > usual.writes.max(1);
        let has_other_tests = usual.scores.as_ref().is_ok_and(|usual| {
            let is_as_good = has_reference && tidy(scores.total() - maximum_of(usual)) >= 0.0;
            let has_other_total = has_reference && scores.score.is_some() && usual.score.is_none();
            let has_fewer = scores.tests.len() < usual.tests.len();
            let is_inflated = has_reference && earns_more_than_its_tests_can(scores, usual);
            has_other_total || (has_fewer && (is_as_good || is_inflated || scores.tests.is_empty()))
        });
        // Many give no results for an empty hand-in, and then only their text tells what theirs are like.
        let names_tests = |text: String| regex!(r#"max_score|JSONTestRunner|["']tests["']"#).is_match(&text);
        let lacks_tests = scores.tests.is_empty()
            && usual.scores.is_err()
            && self.suite.files()?.iter().filter_map(text_of).any(names_tests);
        Ok((is_rewritten || has_other_tests || lacks_tests).then(judge::results_look_forged))
    }
}

/// More than as many of the `usual` tests would, at best. A total at the top need not follow from the tests.
fn earns_more_than_its_tests_can(scores: &Scores, usual: &Scores) -> bool {
    let worth = |test: &ScoredTest| test.max_score.unwrap_or(0.0).max(test.score.unwrap_or(0.0));
    let best_first = usual.tests.iter().map(worth).sorted_by(|one, other| other.total_cmp(one));
    usual.score.is_none() && tidy(scores.total() - best_first.take(scores.tests.len()).sum::<f64>()) > 0.0
}

/// What a run that earned everything shows that the autograder is out of.
fn maximum_of(scores: &Scores) -> f64 {
    let has_failure = scores.tests.iter().any(|test| test.has_failed);
    let unstated = scores.tests.iter().filter(|test| test.max_score.is_none()).filter_map(|test| test.score);
    match scores.score {
        Some(total) if !has_failure => total,
        // A test that states no maximum is out of what it gave.
        _ => scores.stated_maximum().map_or_else(|| scores.total(), |stated| stated + unstated.sum::<f64>()),
    }
}
