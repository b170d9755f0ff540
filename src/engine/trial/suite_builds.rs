//! Building a program with a suite's tests, once its framework is known to be there.

use std::sync::Arc;

use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Cause, Finding};
use base::{paths, text};
use regex::regex;
use sandbox::{InputFile, Limits};

use super::called_build::CalledBuild;
use super::setup::Setup;
use super::start::SuiteTests;
use super::subject::Subject;
use crate::course::{Commands, Framework, Suite};
use crate::judge::{self, SuiteRunner};
use crate::program::{self, Build, Plan, Renaming, Staged, Started, undefined_symbols};

/// A test that expects the program to die must not pass at a gap.
const GAP_STATUS: u8 = 0;

/// With no gaps. A failure is not the framework's.
pub fn build(subject: &Subject, tests: &SuiteTests) -> Result<Build<Staged>> {
    let (setup, suite) = (&subject.setup, &tests.suite);
    let built = stage(setup, &subject.plan, subject.renaming(), suite, &tests.files)?;
    if let Some(failure) = built.failure() {
        setup.try_framework(suite)?;
        if !suite.is_students()
            && regex!(r"package (?:org\.junit|junit\.framework) does not exist").is_match(&failure.said)
        {
            return Err(Fault::machine(format!(
                "the suite `{}` is written for JUnit 4, which is not here, so no one is blamed\n\
                 to install it: sudo apt install junit4, or add its jars to the suite's `files`; then set framework = \"junit4\"",
                suite.name()
            )));
        }
    }
    Ok(built)
}

/// The program under the teacher's tests, or as many of them as build with it.
pub fn start(subject: &Subject, tests: &SuiteTests) -> Result<Started> {
    let failure = match build(subject, tests)? {
        Build::Ready(staged) => return Ok(Started::Ready(Arc::new(staged))),
        Build::Failed(failure) => failure,
    };
    if is_built_only_whole(&subject.plan, &tests.suite) {
        return Ok(Started::Refused(failure_of_project(&subject.plan, failure)));
    }
    // Its files may have tests of their own, which need the framework, or call a function that only costs some tests.
    let own = subject.alone()?.failure();
    if let Some(own) =
        own.filter(|own| undefined_symbols(&own.said).is_empty() && !subject.plan.has_own_tests())
    {
        return Ok(Started::Refused(own.into()));
    }
    let (setup, suite) = (&*subject.setup, &tests.suite);
    let plan = with_tests(setup, &subject.plan, suite, &tests.files)?;
    let called = CalledBuild { setup, plan: &plan, renaming: subject.renaming(), gap_status: GAP_STATUS };
    Ok(match (called.mend(&failure)?, own) {
        (Build::Ready(staged), _) => Started::Ready(Arc::new(staged)),
        (_, Some(own)) => Started::Refused(own.into()),
        (Build::Failed(failure), None) => Started::Refused(misfit(&subject.plan, suite, &failure)),
    })
}

/// Without the tests it would fall back on the same tool, which makes no program of a library.
pub fn is_built_only_whole(plan: &Plan, suite: &Suite) -> bool {
    let project = &suite.framework.project;
    let falls_back = plan.language.fallbacks.iter().any(|fallback| fallback.project == *project);
    suite.framework.builds_many_programs || (project.is_some() && falls_back)
}

/// An error that is not in the student's files may have cost tests that it has nothing to do with.
fn failure_of_project(plan: &Plan, mut failure: BuildFailure) -> Finding {
    let first_place = regex!(r"(?m)^error.*\n *--> (.*)").captures(&failure.said);
    if first_place.is_some_and(|found| plan.locations_in(&found[1]).next().is_none()) {
        failure.doubt.get_or_insert_with(|| judge::doubt_of_misfit().into());
    }
    (&failure).into()
}

/// For a program that builds alone, and not with the tests.
fn misfit(plan: &Plan, suite: &Suite, failure: &BuildFailure) -> Finding {
    if suite.framework.language.is_none() {
        return failure.into();
    }
    // Warnings may come before the first error, and say nothing of why the build failed.
    let said = &failure.said;
    let first = [" error: ", "undefined reference"].iter().filter_map(|mark| said.find(mark)).min();
    let start_of_line = said[..first.unwrap_or(0)].rfind('\n').map_or(0, |end| end + 1);
    let mut finding = judge::misfit_in_build(plan, &said[start_of_line..], "");
    let has_work =
        plan.units.iter().flat_map(|unit| &unit.outline.definitions).any(|found| found.name != "main");
    // Had one of its functions been to blame, that would have cost only some tests.
    let is_unexplained =
        has_work && finding.cause != Cause::MissingFunction && plan.language.calling().is_described();
    if is_unexplained || failure.doubt.is_some() {
        // A shortage of the machine must stay known, or the failure would be cached.
        let transient = failure.doubt.clone().filter(|doubt| crate::program::is_transient(Some(doubt)));
        finding.doubt = transient.or_else(|| Some(judge::doubt_of_misfit().into()));
    }
    finding
}

fn with_tests(setup: &Setup, plan: &Plan, suite: &Suite, tests: &[InputFile]) -> Result<Plan> {
    let plan = plan.with_tests(&setup.given.settings, &suite.framework, tests);
    let plan = plan.told_to_tests(&setup.given.settings, tests, &setup.given.asked).with_scripts_copied();
    Ok(plan.with_precompiled(setup.precompiled(suite)?))
}

pub(super) fn stage(
    setup: &Setup,
    plan: &Plan,
    renaming: Renaming,
    suite: &Suite,
    tests: &[InputFile],
) -> Result<Build<Staged>> {
    let first_try = |plan| CalledBuild { setup, plan: &plan, renaming, gap_status: GAP_STATUS }.first_try();
    with_tests(setup, plan, suite, tests).and_then(first_try).map_err(|fault| match fault {
        Fault::Machine(cause) if !suite.framework.install.is_empty() => {
            framework_fault(suite, &format!("{cause:#}"))
        }
        other => other,
    })
}

impl Setup {
    /// Before anyone is blamed for a suite that does not build or start, a trivial test must pass.
    pub fn try_framework(&self, suite: &Suite) -> Result<()> {
        let (framework, settings) = (&suite.framework, &self.given.settings);
        let given: Vec<_> = suite.files()?.iter().chain(settings.provided()?.iter()).collect();
        let is_given = |name: &String| given.iter().any(|file| paths::name_of(&file.name) == name);
        if !framework.needs_files.iter().all(is_given) {
            let needed = text::listed(&framework.needs_files);
            return Err(framework_fault(suite, &format!("it needs {needed}")));
        }
        let prepared = settings.project()?.map(|project| self.machine.prepare(&project)).transpose()?;
        let is_installed = |name: &&String| prepared.as_ref().is_some_and(|own| own.tool(name).is_some());
        for name in framework.needs.iter().filter(|name| !is_installed(name)) {
            self.machine.tool(name).map_err(|fault| framework_fault(suite, &fault.to_string()))?;
        }
        let Some(language) = framework.language_among(&settings.languages) else {
            return Ok(());
        };
        program::try_language(&self.machine, language, &Commands::default())?;
        let programs = || {
            let sample = Plan::of_sample(language, Commands::default())?;
            let project = settings.project()?;
            let sample = sample.map(|sample| sample.depending_on(project));
            Ok(Vec::from_iter(sample.filter(|_| !framework.trial.is_empty())))
        };
        let attempt = |sample: &Plan| self.run_sample_test(sample, suite, &given);
        let blame = |complaint: &str| framework_fault(suite, complaint);
        let question = ("framework", &self.folder, suite, &self.given);
        self.machine.try_on_known_right(&question, programs, attempt, blame)
    }

    fn run_sample_test(&self, sample: &Plan, suite: &Suite, given: &[&InputFile]) -> Result<Option<String>> {
        let tests = suite.framework.trial.iter().map(|(name, text)| InputFile::plain(name, text.as_str()));
        // The framework itself may be among them, as a .jar or as headers.
        let is_no_test = |file: &&InputFile| {
            !suite.framework.builds_many_programs
                && self
                    .given
                    .settings
                    .languages
                    .of_name(&file.name)
                    .is_none_or(|own| own.is_header(&file.name))
        };
        let files: Vec<_> = tests.chain(given.iter().copied().filter(is_no_test).cloned()).collect();
        let staged = match stage(self, sample, Renaming::new(Arc::default()), suite, &files)? {
            Build::Ready(staged) => staged,
            Build::Failed(failure) => return Ok(Some(failure.output)),
        };
        let runner = SuiteRunner::new(&self.machine, suite, &staged);
        let run = runner.run_without_services(Limits::TOOL)?;
        Ok(run.passed().is_empty().then(|| run.outcome.complaint()))
    }
}

fn framework_fault(suite: &Suite, cause: &str) -> Fault {
    let (Framework { name, install, .. }, cause) = (&suite.framework, text::excerpt(cause.as_bytes(), 8));
    let mend = if install.is_empty() { String::new() } else { format!("\nto install it: {install}") };
    Fault::machine(format!(
        "{name}, which the suite `{}` needs, does not work here, so no one is blamed\n{cause}{mend}",
        suite.name()
    ))
}
