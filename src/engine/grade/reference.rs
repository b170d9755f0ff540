//! A program's reference, as a source of right answers. It is planned, built and run as a student's is.

use std::path::Path;

use super::called::{Called, Callee};
use super::grader::Grader;
use crate::course::{Case, Golden, Invocation, SETTINGS_FILE, Suite, Tool};
use crate::judge::{self, Judge, Test};
use crate::program::{self, Author, Planner, Program, Run};
use base::fault::{Fault, Result};
use base::finding::Finding;
use base::text;
use sandbox::{End, Limits, Outcome, Usage};

pub struct Reference {
    /// Unless every case calls its functions.
    whole: Option<Program>,
    called: Option<Called>,
    /// For the teacher: how it was built, if not as a student's program is.
    pub warning: Option<String>,
}

/// What a suite makes of the reference.
pub struct Survey {
    pub passed: Vec<String>,
    /// For the teacher: each test that is left out, and why.
    pub others: Vec<String>,
}

impl Reference {
    pub fn build(grader: &Grader, index: usize) -> Result<Self> {
        let (exercise, settings) = (grader.exercise, &grader.exercise.programs[index]);
        match &settings.reference {
            None => {
                let of = settings.name.as_ref().map(|name| format!(" for `{name}`")).unwrap_or_default();
                let path = exercise.folder.join(SETTINGS_FILE);
                Err(Fault::course(format!(
                    "{} names no reference{of}; add reference = \"FILE\"",
                    path.display()
                )))
            }
            Some(Tool::Builtin(builtin)) => {
                Ok(Self { whole: Some(Program::own(["solve", builtin.name])?), called: None, warning: None })
            }
            Some(Tool::Program(path)) => {
                Self::build_from(grader, index, path).map_err(|fault| grader.cannot_build(path, fault))
            }
        }
    }

    fn build_from(grader: &Grader, index: usize, path: &Path) -> Result<Self> {
        let (machine, settings) = (grader.machine, &grader.exercise.programs[index]);
        let handin = program::read_teachers(grader.exercise, index, path)?;
        let plan = grader.planner.plan(&handin, index, Author::Teacher)?;
        let called = settings.is_called.then(|| Called::new(grader.exercise, &plan, index));
        if let Some(library) = called.as_ref().filter(|_| settings.is_library) {
            library.build(grader)?.map_err(Fault::course)?;
            return Ok(Self { whole: None, called, warning: None });
        }
        let failure = match program::build(machine, &plan)? {
            Ok(program) => return Ok(Self { whole: Some(program), called, warning: None }),
            Err(failure) => failure,
        };
        program::try_language_of(machine, &plan)?;
        // `build = "make"` may count on a Makefile that each student writes, and that a lone reference lacks.
        if let Some(line) =
            plan.own_build().filter(|_| settings.provided_folder.is_none() && plan.language.is_listed())
            && let Ok(program) =
                program::build(machine, &Planner::plain(&handin, &settings.languages, Author::Teacher)?)?
        {
            let (path, language) = (path.display(), &plan.language.name);
            let warning = format!(
                "`{line}` does not build the reference {path}, so it was built and run as any {language} program is"
            );
            return Ok(Self { whole: Some(program), called, warning: Some(warning) });
        }
        Err(Fault::course(failure))
    }

    pub fn whole(&self) -> Result<&Program> {
        self.whole.as_ref().ok_or_else(|| Fault::course("no case of the exercise runs a whole program"))
    }

    fn called(&self) -> Result<&Called> {
        self.called.as_ref().ok_or_else(|| {
            Fault::course("a built-in reference has no functions to call; name a file as `reference`")
        })
    }

    fn callee(&self, grader: &Grader, case: &Case) -> Result<Callee> {
        self.called()?.callee(grader, case)?.map_err(|finding| failed(&finding))
    }

    /// As a student's program would be judged. With no `case`, the test is of the whole program.
    pub fn test(
        &self,
        grader: &Grader,
        case: Option<&Case>,
        test: &Test,
    ) -> Result<(Option<Finding>, Usage)> {
        let ran = match case.filter(|case| !case.runs_whole_program()) {
            Some(case) => self.called()?.test(grader, case, test),
            None => grader.run(self.whole()?, None, test).map(|(finding, outcome)| (finding, outcome.usage)),
        };
        ran.map_err(Fault::of_teacher)
    }

    /// For a test that has no golden to be compared with.
    pub fn require_pass(&self, grader: &Grader, test: &Test) -> Result<Usage> {
        let (finding, usage) = self.test(grader, None, test)?;
        finding.map_or(Ok(usage), |finding| Err(failed(&finding)))
    }

    /// `case` is any test of the suite.
    pub fn survey(&self, grader: &Grader, case: &Case, suite: &Suite) -> Result<Survey> {
        let staged = self.callee(grader, case)?.staged;
        let (runner, limits) = (staged.runner(grader, suite), suite.settings.limits);
        // Each test has the time limit to itself, so all together may need far more.
        let run = runner.run(&[], limits.with_cpu(limits.cpu.max(Limits::TOOL.cpu)))?;
        if let Some((test, finding)) = run.interruption() {
            grader.try_framework(suite)?;
            let during = test
                .map_or("cannot run the suite".into(), |test| format!("in the test {}", text::visible(test)));
            return Err(failed(&finding).context(during));
        }
        let mut passed = run.passed();
        let mut failures: Vec<_> = run.failed().map(|(test, finding)| (test.to_owned(), finding)).collect();
        if run.outcome.usage.cpu > limits.cpu || run.outcome.usage.wall > limits.wall {
            let mut findings = runner.judge(runner.run(&[], limits)?, &passed)?;
            failures.extend(passed.iter().filter_map(|test| Some((test.clone(), findings.remove(test)??))));
            passed.retain(|test| !failures.iter().any(|(failed, _)| failed == test));
        }
        if passed.is_empty() {
            let first = failures.first().map(|(_, finding)| failed(finding));
            return Err(first
                .unwrap_or_else(|| Fault::course("every test is skipped"))
                .context("the reference passes no test"));
        }
        let failures = failures.iter().map(|(test, finding)| {
            format!("{} fails on the reference: {}", text::visible(suite.case_name(test)), finding.message)
        });
        let skips = run.skipped().map(|test| format!("{} is skipped", text::visible(suite.case_name(test))));
        Ok(Survey { others: failures.chain(skips).collect(), passed })
    }

    /// Its outputs, and only if it ended as the case expects. With no `case`, those of the whole program.
    pub fn answer(
        &self,
        grader: &Grader,
        case: Option<&Case>,
        invocation: &Invocation,
    ) -> Result<(Vec<Golden>, Outcome)> {
        let program = match case.filter(|case| !case.runs_whole_program()) {
            Some(case) => &self.callee(grader, case)?.program(),
            None => self.whole()?,
        };
        let outcome = Run::new(program, invocation).outcome(grader.machine).map_err(Fault::of_teacher)?;
        let settings = &invocation.settings;
        match outcome.end {
            End::Exited(status) if settings.exit.accepts(status) => {}
            End::Exited(_) if settings.exit != Default::default() => {
                return Err(Fault::course(format!(
                    "the case has exit = {}, but the reference ended with {}",
                    settings.exit,
                    outcome.complaint()
                )));
            }
            _ => return Err(Fault::course(format!("the reference failed: {}", outcome.complaint()))),
        }
        if settings.is_conversation()
            && let Some(unread) = judge::unread_input(&invocation.input, &outcome)
        {
            return Err(Fault::course(format!(
                "the reference failed, so the `input` may have lines too many: {}",
                unread.message
            )));
        }
        let given = Judge::outputs_of(invocation, &outcome).map_err(|finding| failed(&finding))?;
        let goldens = settings
            .outputs()
            .into_iter()
            .zip(given)
            .map(|(output, bytes)| Golden { output, bytes: bytes.into() });
        Ok((goldens.collect(), outcome))
    }
}

fn failed(finding: &Finding) -> Fault {
    let panel = finding.evidence.as_ref().and_then(|evidence| evidence.panels.last());
    Fault::course(
        format!("the reference failed: {}\n{}", finding.message, panel.map_or("", |panel| &panel.text))
            .trim_end(),
    )
}
