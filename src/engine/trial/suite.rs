//! A teacher's suite. It is one trial, which answers a case for each of its tests.

use std::collections::HashMap;
use std::sync::Arc;

use base::digest::Digested;
use base::fault::{Fault, Result};
use base::finding::Finding;
use base::messages::Lang;
use base::text;
use sandbox::Limits;
use serde::{Deserialize, Serialize};

use super::run_test::may_keep;
use super::start::{Start, SuiteTests};
use super::subject::{Subject, Task};
use crate::judge::SuiteRunner;
use crate::program::{Author, Started};

#[derive(Hash)]
pub struct RunSuite(pub Arc<Digested<SuiteTests>>);

/// Finds out which of its tests the reference passes.
#[derive(Hash)]
pub struct SurveySuite(pub Arc<Digested<SuiteTests>>);

#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub passed: Vec<String>,
    /// For the teacher: each test that is left out, and why.
    pub others: Vec<String>,
}

impl Task for RunSuite {
    /// By each test's name. None is a pass.
    type Answer = HashMap<String, Option<Finding>>;

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        let (suite, listed) = (&self.0.suite, self.0.suite.tests()?);
        let staged = match subject.start(&Start::Suite(self.0.clone()))? {
            Started::Ready(staged) => staged,
            Started::Refused(finding) => {
                return Ok(listed.iter().map(|test| (test.clone(), Some(finding.clone()))).collect());
            }
        };
        let runner = SuiteRunner::new(subject.machine(), suite, &staged);
        let first = runner.run(&[], suite.settings.limits)?;
        if !first.has_started() {
            subject.setup.try_framework(suite)?;
        }
        runner.judge(first, listed)
    }

    fn may_keep(answer: &Self::Answer, author: Author) -> bool {
        answer.values().all(|finding| may_keep(finding.as_ref(), author))
    }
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
        Ok(Survey { others: failures.chain(skips).collect(), passed })
    }
}
