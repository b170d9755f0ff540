//! The line at which a program crashed.

use std::time::Duration;

use base::fault::Result;
use base::finding::{Evidence, Location};
use sandbox::Limits;

use super::run_test::RunTest;
use super::start::Start;
use super::subject::{Subject, Task};
use crate::program::{self, Plan, Run, Started};

/// The leak check would fail a right program, since it cannot trace its threads when confined.
const SANITIZER_OPTIONS: &str = "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1";

/// From a traceback that the program itself printed.
pub fn in_traceback(plan: &Plan, evidence: &Evidence) -> Option<Location> {
    let lines = evidence.panels.last()?.text.lines().filter(|line| !line.to_lowercase().contains("warning:"));
    let mut locations = lines.flat_map(|line| plan.locations_in(line));
    if plan.language.innermost_last { locations.last() } else { locations.next() }
}

/// Builds the program again with AddressSanitizer, and repeats the run that crashed it.
#[derive(Hash)]
pub struct FindCrash<'a>(pub RunTest<'a>);

impl Task for FindCrash<'_> {
    type Answer = Option<Location>;

    fn run(&self, subject: &Subject) -> Result<Option<Location>> {
        let (machine, start, invocation) = (subject.machine(), &self.0.start, &self.0.test.invocation);
        let plan = match start {
            // A rerun would lack the framework, or the interactor.
            Start::Suite(_) => return Ok(None),
            _ if invocation.settings.uses_interactor => return Ok(None),
            Start::Main | Start::Function(_) => subject.plan.clone(),
            Start::Code(..) | Start::Appended(_) => match subject.start(start)? {
                Started::Ready(staged) => staged.plan.clone(),
                Started::Refused(_) => return Ok(None),
            },
        };
        let Some(mut program) = program::build_for_debugging(machine, &plan)? else { return Ok(None) };
        program.command.env.push(("ASAN_OPTIONS".into(), SANITIZER_OPTIONS.into()));
        program.command.env.extend(start.variable());
        let limits = invocation.settings.limits;
        let limits =
            Limits { memory: limits.memory * 4, ..limits.with_cpu(limits.cpu * 4 + Duration::from_secs(3)) };
        let outcome =
            Run { limits, decides_verdict: false, ..Run::new(&program, invocation) }.outcome(machine)?;
        let said = String::from_utf8_lossy(&outcome.stderr);
        let report = said.split_once("ERROR: AddressSanitizer");
        Ok(report.and_then(|(_, report)| plan.locations_in(report).next()))
    }
}
