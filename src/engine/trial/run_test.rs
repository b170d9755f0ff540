//! One run of a program: judged against a test, or only for what it prints.

use std::sync::Arc;

use base::digest::Digested;
use base::fault::Result;
use base::finding::{Cause, Finding, Output};
use sandbox::{Outcome, Usage};
use serde::{Deserialize, Serialize};

use super::code_builds::warnings_by_case;
use super::start::Start;
use super::subject::{Subject, Task};
use crate::course::{Invocation, Service};
use crate::judge::{self, Test};
use crate::program::{Author, Machine, Run, Staged, Started, UsedTools, X_SERVER, is_transient};
use crate::transcript::Transcript;

#[derive(Hash)]
pub struct RunTest<'a> {
    pub(super) start: Start,
    pub(super) test: &'a Digested<Test>,
    tools: UsedTools,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Judged {
    /// None for a pass.
    pub finding: Option<Finding>,
    pub usage: Usage,
    /// None where nothing ran, or nothing is cached.
    pub transcript: Option<Arc<Transcript>>,
}

/// As [`RunTest`], with all that the run gave. There is no outcome where the program could not be started.
#[derive(Hash)]
pub struct WatchTest<'a>(pub RunTest<'a>);

/// A run with no oracle. Its answer is why the program could not be started, if it could not.
#[derive(Hash)]
pub struct RunForOutput<'a> {
    start: Start,
    invocation: &'a Invocation,
    tools: UsedTools,
}

#[derive(Serialize, Deserialize)]
pub enum Ran {
    Ended(Outcome),
    Refused(Finding),
}

fn tools_of(machine: &Machine, invocation: &Invocation) -> UsedTools {
    let settings = &invocation.settings;
    UsedTools::new(machine)
        .of_lines(settings.shell.iter().chain(&settings.setup))
        .of_lines(settings.services().iter().map(Service::tools_line))
        .of_lines(settings.pictures.display.then_some(X_SERVER))
}

/// Anything on the machine may have sent a signal. And a failure of the teacher's program stops a whole class, so it
/// is worth another try.
pub(super) fn may_keep(finding: Option<&Finding>, author: Author) -> bool {
    finding.is_none_or(|finding| {
        finding.cause != Cause::Signal && !is_transient(finding.doubt.as_deref()) && author == Author::Student
    })
}

impl<'a> RunTest<'a> {
    pub fn new(machine: &Machine, start: Start, test: &'a Digested<Test>) -> Self {
        Self { start, test, tools: tools_of(machine, &test.invocation) }
    }

    /// The same run, under other limits.
    pub(super) fn with_test<'t>(&self, test: &'t Digested<Test>) -> RunTest<'t> {
        RunTest { start: self.start.clone(), test, tools: self.tools.clone() }
    }

    /// Keeps all that the run gave, where there is a store.
    pub(super) fn transcribed(
        &self,
        subject: &Subject,
        mut judged: Judged,
        outcome: Option<&Outcome>,
    ) -> Result<Judged> {
        if let Some((store, outcome)) = subject.setup.store.as_ref().zip(outcome) {
            let transcript = Transcript::of_test(store, self.test, outcome, judged.finding.as_ref())?;
            judged.transcript = Some(transcript.into());
        }
        Ok(judged)
    }

    /// Times that are measured, and runs that are watched, come from [`Self::judge`] alone.
    fn quick_pass(&self, subject: &Subject) -> Result<Option<(Judged, Option<Outcome>)>> {
        let Started::Ready(staged) = subject.start(&self.start)? else { return Ok(None) };
        let outcome = subject.setup.given.judge.quick_pass(&staged.program, self.test);
        let is_whole = |own: &Outcome| staged.gap_met(own).is_none();
        Ok(outcome.filter(is_whole).map(|own| (Judged { usage: own.usage, ..Judged::default() }, Some(own))))
    }

    pub(super) fn judge(&self, subject: &Subject) -> Result<(Judged, Option<Outcome>)> {
        let (machine, given, test) = (subject.machine(), &subject.setup.given, self.test);
        let staged = match subject.start(&self.start)? {
            Started::Ready(staged) => staged,
            Started::Refused(finding) => {
                return Ok((Judged { finding: Some(finding), ..Judged::default() }, None));
            }
        };
        let (mut finding, mut outcome) = given.judge.run(&staged.program, test)?;
        if let (Start::Main, Some(failure)) = (&self.start, &finding)
            && let Some(lenient) = judge::without_exit_status(failure, &staged.plan, test)
        {
            (finding, outcome) = given.judge.run(&staged.program, &lenient)?;
        }
        if let (Start::Function(name), Some(driver)) = (&self.start, &given.driver) {
            driver.require_working(machine, name, &test.invocation, &outcome)?;
        }
        if let Some(gap) = staged.gap_met(&outcome) {
            finding = Some(gap);
        } else if let Some(finding) = &mut finding {
            staged.plan.doubt_failure(&machine.runner, finding, &outcome, test.expected_stdout());
            if finding.cause != Cause::NotOffered {
                judge::advise(finding, &staged, test, &outcome);
            }
            if matches!(self.start, Start::Main) {
                staged.plan.blame_cell(finding, &outcome);
            }
            if let Start::Code(_, number) = self.start {
                explain_by_code(finding, &staged, number, test, &outcome);
            }
        }
        Ok((Judged { finding, usage: outcome.usage, transcript: None }, Some(outcome)))
    }
}

/// Puts stderr in terms of the case's own lines, and names a function that the case calls and the program lacks.
fn explain_by_code(finding: &mut Finding, staged: &Staged, number: usize, test: &Test, outcome: &Outcome) {
    let (Staged { plan, program, lines, .. }, stderr) = (staged, String::from_utf8_lossy(&outcome.stderr));
    if !outcome.stderr.trim_ascii_end().is_empty() && finding.output != Some(Output::Stderr) {
        // The judge's last panel is stderr as it came.
        finding.evidence().panels.pop();
        finding.evidence().add_stderr(lines.own_words(&stderr).as_bytes());
    }
    let warnings = warnings_by_case(&program.said, lines).remove(&number);
    let warnings = lines.own_words(&warnings.unwrap_or_default());
    let code = String::from_utf8_lossy(&test.invocation.input);
    judge::misfit_at_run_time(finding, plan, &code, &stderr, &warnings);
}

impl Task for RunTest<'_> {
    type Answer = Judged;

    fn run(&self, subject: &Subject) -> Result<Judged> {
        let (judged, outcome) = self.quick_pass(subject)?.map_or_else(|| self.judge(subject), Ok)?;
        self.transcribed(subject, judged, outcome.as_ref())
    }

    fn may_keep(answer: &Judged, author: Author) -> bool {
        may_keep(answer.finding.as_ref(), author)
    }
}

impl Task for WatchTest<'_> {
    type Answer = (Judged, Option<Outcome>);

    fn run(&self, subject: &Subject) -> Result<Self::Answer> {
        self.0.judge(subject)
    }

    fn may_keep(_: &Self::Answer, _: Author) -> bool {
        false
    }
}

impl<'a> RunForOutput<'a> {
    pub fn new(machine: &Machine, start: Start, invocation: &'a Invocation) -> Self {
        Self { start, invocation, tools: tools_of(machine, invocation) }
    }
}

impl Task for RunForOutput<'_> {
    type Answer = Ran;

    fn run(&self, subject: &Subject) -> Result<Ran> {
        match subject.start(&self.start)? {
            Started::Ready(staged) => {
                Run::new(&staged.program, self.invocation).outcome(subject.machine()).map(Ran::Ended)
            }
            Started::Refused(finding) => Ok(Ran::Refused(finding)),
        }
    }

    fn may_keep(_: &Ran, _: Author) -> bool {
        false
    }
}
