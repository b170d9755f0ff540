//! Building a program with a case's appended file, and telling whose mistake a failure is.

use std::sync::Arc;

use base::digest;
use base::fault::Result;
use base::finding::Cause;
use sandbox::End;

use super::run_test::RunTest;
use super::start::Start;
use super::subject::{Subject, Task};
use crate::course::Appended;
use crate::judge;
use crate::program::{self, Build, Plan, Run, Staged, Started, undefined_symbols};

/// No program is likely to end with it by itself.
const MARKED_STATUS: i32 = 113;

pub fn start(subject: &Subject, appended: &Appended) -> Result<Started> {
    let settings = &subject.setup.given.settings;
    let build = |plan: &Plan| {
        let plan = plan.with_appended(settings, appended)?;
        Ok(program::build(subject.machine(), &plan)?.map(|program| Staged::new(plan, program)))
    };
    let failure = match subject.build_by(build)? {
        Build::Ready(staged) => return Ok(Started::Ready(Arc::new(staged))),
        Build::Failed(failure) => failure,
    };
    // A brace that the student left open is noticed only in what follows it.
    let own = if subject.plan.language.code.is_some() { subject.alone()?.failure() } else { None };
    if let Some(own) = own.filter(|own| undefined_symbols(&own.said).is_empty()) {
        return Ok(Started::Refused(own.into()));
    }
    let first_error = failure.said.lines().find(|line| line.to_lowercase().contains("error"));
    if failure.doubt.is_some() || subject.plan.locations_in(first_error.unwrap_or_default()).next().is_some()
    {
        return Ok(Started::Refused((&failure).into()));
    }
    let mut finding = judge::misfit_in_build(&subject.plan, &failure.said, "");
    // With no reference, nothing shows that the appended file builds with any program.
    if settings.reference.is_none() && finding.cause != Cause::MissingFunction {
        finding.doubt.get_or_insert_with(|| judge::doubt_of_misfit().into());
    }
    Ok(Started::Refused(finding))
}

/// Whether it is an exit of the student's that ends the run, and not the appended file. A copy is run in which those
/// exits have a status of their own. That copy earns and costs nothing else, so it does no harm if it is broken.
#[derive(Hash)]
pub struct EndsAtOwnExit<'a>(pub RunTest<'a>);

impl Task for EndsAtOwnExit<'_> {
    type Answer = bool;

    fn run(&self, subject: &Subject) -> Result<bool> {
        let Start::Appended(file) = &self.0.start else { return Ok(false) };
        let build = || build_marked(subject, file);
        let Some(staged) = subject.with_exits_marked.get(digest::of_hashed(file), build)? else {
            return Ok(false);
        };
        let outcome = Run::new(&staged.program, &self.0.test.invocation).outcome(subject.machine())?;
        Ok(outcome.end == End::Exited(MARKED_STATUS))
    }
}

fn build_marked(subject: &Subject, appended: &Appended) -> Result<Option<Arc<Staged>>> {
    let settings = &subject.setup.given.settings;
    let Some(plan) = subject.plan.with_exits_marked(settings, appended, MARKED_STATUS) else {
        return Ok(None);
    };
    let plan = plan.with_appended(settings, appended)?;
    let built = program::build(subject.machine(), &plan)?.ready();
    Ok(built.map(|program| Arc::new(Staged::new(plan, program))))
}
