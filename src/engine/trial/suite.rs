//! A teacher's suite. It is one trial, which answers a case for each of its tests.

use std::collections::HashMap;
use std::sync::Arc;

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::finding::{Cause, Doubt, Finding};
use base::messages::Lang;
use base::text;
use regex::regex;
use sandbox::Limits;
use serde::{Deserialize, Serialize};

use super::run_test::may_keep;
use super::start::{Start, SuiteTests};
use super::subject::{Subject, Task};
use crate::course::ReportedPoints;
use crate::judge::{self, Findings, SuiteRunner};
use crate::program::{Author, Started};
use crate::transcript::Transcript;

#[derive(Hash)]
pub struct RunSuite(pub Arc<Digested<SuiteTests>>);

/// Finds out which of its tests the reference passes.
#[derive(Hash)]
pub struct SurveySuite(pub Arc<Digested<SuiteTests>>);

#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub passed: Vec<String>,
    pub points: ReportedPoints,
    /// For the teacher: each test that is left out, and why.
    pub others: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SuiteAnswer {
    pub findings: Findings,
    /// About the tests that passed.
    pub doubt: Option<Doubt>,
    /// By each test's name.
    pub transcripts: HashMap<String, Arc<Transcript>>,
}

impl Task for RunSuite {
    type Answer = SuiteAnswer;

    fn run(&self, subject: &Subject) -> Result<SuiteAnswer> {
        let (suite, listed) = (&self.0.suite, self.0.suite.tests()?);
        let is_unproven = subject.setup.given.settings.reference.is_none();
        let staged = match subject.start(&Start::Suite(self.0.clone()))? {
            Started::Ready(staged) => staged,
            Started::Refused(mut finding) => {
                if is_unproven && may_be_tests_own(&finding) {
                    finding.doubt.get_or_insert_with(|| judge::unproven_suite().into());
                }
                let findings = listed.iter().map(|test| (test.clone(), Some(finding.clone()))).collect();
                return Ok(SuiteAnswer { findings, doubt: None, transcripts: HashMap::new() });
            }
        };
        let runner = SuiteRunner::new(subject.machine(), suite, &staged)
            .unproven_if(is_unproven)
            .keeping_in(subject.setup.store.as_ref());
        let first = runner.run_all(listed)?;
        if !first.has_started() {
            subject.setup.try_framework(suite)?;
        }
        let findings = runner.judge(first, listed)?;
        Ok(SuiteAnswer { findings, doubt: runner.tampering(), transcripts: runner.transcripts()? })
    }

    fn may_keep(answer: &SuiteAnswer, author: Author) -> bool {
        answer.findings.values().all(|finding| may_keep(finding.as_ref(), author))
    }
}

/// For a program that builds alone: whether the tests might build with no program at all.
fn may_be_tests_own(finding: &Finding) -> bool {
    let Some(evidence) = finding.evidence.as_ref().filter(|_| finding.cause == Cause::WrongDeclaration)
    else {
        return false;
    };
    let is_malformed =
        regex!(r"SyntaxError|IndentationError|error: (?:\S+ )?expected|No such file|does not exist");
    evidence.location.is_none() || evidence.panels.iter().any(|panel| is_malformed.is_match(&panel.text))
}

impl Task for SurveySuite {
    type Answer = Survey;

    fn run(&self, subject: &Subject) -> Result<Survey> {
        let (suite, limits) = (&self.0.suite, self.0.suite.settings.limits);
        let staged = match subject.start(&Start::Suite(self.0.clone()))? {
            Started::Ready(staged) => staged,
            Started::Refused(finding) => return Err(finding.in_reference()),
        };
        let runner = SuiteRunner::new(subject.machine(), suite, &staged);
        // Each test has the time limit to itself, so all together may need far more.
        let run = runner.run(&[], limits.with_cpu(limits.cpu.max(Limits::TOOL.cpu)))?;
        if let Some((test, finding)) = run.interruption() {
            subject.setup.try_framework(suite)?;
            let during = test
                .map_or("cannot run the suite".into(), |test| format!("in the test {}", text::visible(test)));
            return Err(finding.in_reference().context(during));
        }
        let mut passed = run.passed();
        let mut failures: Vec<_> = run.failed().map(|(test, finding)| (test.to_owned(), finding)).collect();
        if run.outcome.usage.cpu > limits.cpu || run.outcome.usage.wall > limits.wall {
            let mut findings = runner.judge(runner.run(&[], limits)?, &passed)?;
            failures.extend(passed.iter().filter_map(|test| Some((test.clone(), findings.remove(test)??))));
            passed.retain(|test| !failures.iter().any(|(failed, _)| failed == test));
        }
        if passed.is_empty() {
            let first = failures.first().map(|(_, finding)| finding.in_reference());
            let cause = first.unwrap_or_else(|| Fault::course("every test is skipped"));
            return Err(cause.context("the reference passes no test"));
        }
        let name = |test: &str| text::visible(suite.case_name(test));
        let failures = failures.iter().map(|(test, finding)| {
            format!("{} fails on the reference: {}", name(test), finding.message.words(Lang::En))
        });
        let skips = run.skipped().map(|test| format!("{} is skipped", name(test)));
        let mut points = run.points();
        points.retain(|test, _| passed.contains(test));
        Ok(Survey { others: failures.chain(skips).collect(), passed, points })
    }
}
