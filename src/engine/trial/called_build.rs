//! Building a program with the teacher's tests or client. What does not fit costs only the runs that get to it.

use std::sync::Arc;

use base::fault::Result;
use base::finding::{BuildFailure, Cause};
use itertools::Itertools;
use regex::regex;

use super::setup::Setup;
use crate::judge::{doubt_of_misfit, misfit_in_build};
use crate::program::{self, Author, Build, CompileError, Gaps, Plan, Program, Renaming, Staged};
use crate::program::{as_written, compile_errors, undefined_symbols};

/// Each costs a build. A compiler tells of some errors only once others are gone.
const MOST_MENDS: usize = 12;

pub struct CalledBuild<'a> {
    pub setup: &'a Setup,
    /// With the teacher's files among its members.
    pub plan: &'a Plan,
    pub renaming: Renaming,
    /// With which a run ends at a gap.
    pub gap_status: u8,
}

struct Attempt {
    plan: Plan,
    built: Build<Program>,
}

impl Attempt {
    fn errors(&self) -> Vec<CompileError> {
        self.built.failure().map(|failure| compile_errors(&failure.said)).unwrap_or_default()
    }

    /// How many of its errors no line of the teacher's led to.
    fn own_errors(&self) -> usize {
        let is_teachers = |error: &CompileError| {
            error.places.iter().any(|place| self.plan.teachers_member_at(place).is_some())
        };
        self.errors().iter().filter(|error| !is_teachers(error)).count()
    }
}

impl CalledBuild<'_> {
    pub fn first_try(&self) -> Result<Build<Staged>> {
        let Attempt { plan, built } = self.attempt(self.fitted(&self.renaming))?;
        Ok(built.map(|program| Staged::new(plan, program)))
    }

    /// After the first try has ended in `failure`. That is what is told, if nothing mends it.
    pub fn mend(&self, failure: &BuildFailure) -> Result<Build<Staged>> {
        if !self.plan.has_caller() || failure.cause != Cause::BuildFailed {
            return Ok(Build::Failed(failure.clone()));
        }
        let mut renaming = self.renaming.clone();
        let mut last = Attempt { plan: self.fitted(&renaming), built: Build::Failed(failure.clone()) };
        // If all is then lost, it is for want of a way to cut the teacher's code.
        let is_in_callers = !last.errors().is_empty() && last.own_errors() == 0;
        let doubt =
            (is_in_callers && last.plan.is_used_by_teacher(&renaming)).then(|| doubt_of_misfit().into());
        let given_up =
            Build::Failed(BuildFailure { doubt: failure.doubt.clone().or(doubt), ..failure.clone() });
        let (mut gaps, mut may_rename) = (Gaps::new(self.gap_status), true);
        for _ in 0..MOST_MENDS {
            let Build::Failed(failure) = &last.built else { break };
            if may_rename && let Some((better, attempt)) = self.with_other_names(&renaming, &last, failure)? {
                (renaming, last) = (better, attempt);
                continue;
            }
            let errors = last.errors();
            let mut next = last
                .plan
                .with_headers_mended(&errors)
                .or_else(|| last.plan.with_definitions_merged(&failure.said));
            // A right program has no gaps, and nor may one that does nothing earn the tests that use nothing.
            if next.is_none()
                && self.plan.author == Author::Student
                && last.plan.is_used_by_teacher(&renaming)
            {
                next = match errors.is_empty() {
                    true => self.with_undefined(&mut gaps, &last.plan, &failure.said)?,
                    false => gaps.cut(&last.plan, &errors),
                };
            }
            let Some(next) = next else { break };
            (last, may_rename) = (self.attempt(next.with_first_build())?, false);
        }
        let Attempt { plan, built: Build::Ready(program) } = last else { return Ok(given_up) };
        let mut gaps: Vec<_> = gaps.errors.iter().map(|said| misfit_in_build(&plan, said, "")).collect();
        // With no right program to try them on, the tests may need a library that is not here.
        if !renaming.asked.is_known()
            && regex!(r"package \S+ does not exist\nimport ").is_match(&failure.said)
        {
            gaps.iter_mut().for_each(|gap| gap.doubt = Some(doubt_of_misfit().into()));
        }
        Ok(Build::Ready(Staged { gaps: Arc::new(gaps), ..Staged::new(plan, program) }))
    }

    fn fitted(&self, renaming: &Renaming) -> Plan {
        self.plan.fitted(&self.setup.given.settings, renaming)
    }

    fn attempt(&self, plan: Plan) -> Result<Attempt> {
        Ok(Attempt { built: program::build(&self.setup.machine, &plan)?, plan })
    }

    /// With more of the student's names taken for helpers, or with none, if that does better.
    fn with_other_names(
        &self,
        renaming: &Renaming,
        last: &Attempt,
        failure: &BuildFailure,
    ) -> Result<Option<(Renaming, Attempt)>> {
        let twice =
            failure.said.lines().filter(|line| line.contains("multiple definition")).map(String::from);
        let said = last.errors().into_iter().map(|error| error.text).chain(twice).join("\n");
        let suspects = self.plan.suspects(&self.setup.given.settings, renaming, &[], &said);
        if !suspects.is_empty() && !renaming.keeps_names {
            let wider = Renaming { helpers: &renaming.helpers | &suspects, ..renaming.clone() };
            let attempt = self.attempt(self.fitted(&wider).with_first_build())?;
            let said = attempt.built.failure().map_or("", |failure| &failure.said);
            let was_needed = attempt.plan.names_missing_in(said).iter().any(|name| suspects.contains(*name));
            if attempt.own_errors() <= last.own_errors()
                && !was_needed
                && attempt.plan.is_used_by_teacher(&wider)
            {
                return Ok(Some((wider, attempt)));
            }
        }
        let is_about_changed = last.own_errors() > 0 || as_written(&said) != said;
        if !is_about_changed || renaming.keeps_names || !last.plan.has_changed_names() {
            return Ok(None);
        }
        let unchanged = Renaming { keeps_names: true, ..renaming.clone() };
        let attempt = self.attempt(self.fitted(&unchanged).with_first_build())?;
        let is_better = attempt.built.failure().is_none() || attempt.own_errors() < last.own_errors();
        Ok(is_better.then_some((unchanged, attempt)))
    }

    /// With a gap for each function that the linker lacks.
    fn with_undefined(&self, gaps: &mut Gaps, plan: &Plan, said: &str) -> Result<Option<Plan>> {
        let names = undefined_symbols(said);
        let is_plain =
            |symbol: &&str| symbol.chars().all(|c| c.is_alphanumeric() || c == '_') && *symbol != "main";
        let again = match names.iter().all(is_plain) {
            true => None,
            false => Some(self.attempt(plan.with_plain_symbols().with_first_build())?.built),
        };
        let symbols =
            undefined_symbols(again.as_ref().and_then(Build::failure).map_or(said, |failure| &failure.said));
        let pairs: Vec<_> =
            symbols.iter().copied().zip(names.iter().copied()).unique_by(|(symbol, _)| *symbol).collect();
        Ok((!pairs.is_empty() && symbols.iter().all(is_plain)).then(|| gaps.define(plan, &pairs)).flatten())
    }
}
