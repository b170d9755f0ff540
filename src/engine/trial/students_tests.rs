//! A suite that the student wrote, run on a program of the teacher's.

use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Cause, Finding};
use base::{paths, text};
use itertools::Itertools;
use sandbox::{End, Limits};
use serde::{Deserialize, Serialize};

use super::start::SuiteTests;
use super::subject::{Subject, Task};
use super::suite_builds;
use crate::course::Suite;
use crate::judge::SuiteRunner;
use crate::program::{Author, Build, Staged, is_transient};
use crate::transcript::Transcript;

#[derive(Hash)]
pub struct OnRightProgram<'a>(pub &'a SuiteTests);

#[derive(Clone, Serialize, Deserialize)]
pub enum Passing {
    All(Vec<String>),
    /// Why the suite earns nothing.
    NotAll(Finding, Option<Arc<Transcript>>),
}

#[derive(Hash)]
pub struct OnWrongProgram<'a> {
    pub tests: &'a SuiteTests,
    /// Those that pass on the right programs. Only they can catch anything.
    pub passing: &'a [String],
}

#[derive(Serialize, Deserialize)]
pub enum Caught {
    Yes,
    No,
    /// The tests do not build or start with it.
    Misfit,
}

impl Task for OnRightProgram<'_> {
    type Answer = Passing;

    /// A traceback or a compiler would quote the right program, so little of what they say is passed on.
    fn run(&self, subject: &Subject) -> Result<Passing> {
        let suite = &self.0.suite;
        let staged = match build(subject, self.0)? {
            Build::Ready(staged) => staged,
            Build::Failed(failure) => return Ok(Passing::NotAll(unbuilt(suite, &failure), None)),
        };
        let store = subject.setup.store.as_ref();
        let runner = SuiteRunner::new(subject.machine(), suite, &staged).keeping_in(store);
        let run = runner.run(&[], suite.settings.limits)?;
        if !run.has_started() {
            subject.setup.try_framework(suite)?;
        }
        let failed = run.failed().next().map(|(name, finding)| (Some(name), finding));
        let Some((name, finding)) = failed.or_else(|| run.interruption()) else {
            return Ok(Passing::All(run.passed()));
        };
        let opening = name.map_or(say!("own-tests.must-pass"), |name| {
            say!("own-tests.must-pass-named", name = text::brief(name, 100))
        });
        let doubt = finding.doubt.filter(|doubt| is_transient(Some(doubt)));
        let finding = Finding::with_blank_evidence(Cause::FailedTest, opening.then(finding.message));
        let finding = Finding { doubt, ..finding };
        Ok(Passing::NotAll(finding, run.whole_transcript(store)?.map(Arc::new)))
    }

    fn may_keep(answer: &Passing, _: Author) -> bool {
        !matches!(answer, Passing::NotAll(finding, _) if is_transient(finding.doubt.as_deref()))
    }
}

impl Task for OnWrongProgram<'_> {
    type Answer = (Caught, Option<Arc<Transcript>>);

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        let Build::Ready(staged) = build(subject, self.tests)? else { return Ok((Caught::Misfit, None)) };
        // Ample, so that tests which are merely slow catch nothing.
        let limits = self.tests.suite.settings.limits;
        let limits =
            Limits { cpu: limits.cpu * 2, wall: limits.wall * 2, memory: limits.memory * 2, ..limits };
        let store = subject.setup.store.as_ref();
        let runner = SuiteRunner::new(subject.machine(), &self.tests.suite, &staged).keeping_in(store);
        let run = runner.run(&[], limits)?;
        let (passed, has_exited) = (run.passed(), matches!(run.outcome.end, End::Exited(_)));
        let caught = match self.passing.iter().all(|test| passed.contains(test)) {
            true => Caught::No,
            false if has_exited && !run.has_started() => Caught::Misfit,
            false => Caught::Yes,
        };
        Ok((caught, run.whole_transcript(store)?.map(Arc::new)))
    }
}

/// A failure is the tests' own, since the teacher's program builds without them.
fn build(subject: &Subject, tests: &SuiteTests) -> Result<Build<Staged>> {
    let built = suite_builds::build(subject, tests)?;
    if built.failure().is_some()
        && let Build::Failed(failure) = subject.alone()?
    {
        return Err(Fault::course(format!("cannot build {}: {failure}", subject.plan.main_file)));
    }
    Ok(built)
}

fn unbuilt(suite: &Suite, failure: &BuildFailure) -> Finding {
    let is_of_tests = |line: &&str| {
        suite.table.files.iter().any(|name| line.contains(paths::name_of(name)))
            || line.contains("Error: ")
            || line.contains("undefined reference")
    };
    let said = failure.said.lines().filter(is_of_tests).join("\n");
    let mut finding = Finding::new(Cause::BuildFailed, say!("own-tests.unbuilt"));
    finding.evidence().add_panel(say!("panel.compiler"), said.as_bytes());
    finding.doubt = failure.doubt.clone().filter(|doubt| is_transient(Some(doubt)));
    finding
}
