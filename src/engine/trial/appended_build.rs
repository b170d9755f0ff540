//! Building a program with a case's appended file, and telling whose mistake a failure is.

use std::sync::Arc;

use base::fault::Result;
use base::finding::Cause;

use super::subject::Subject;
use crate::course::Appended;
use crate::judge;
use crate::program::{self, Build, Plan, Staged, Started, undefined_symbols};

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
