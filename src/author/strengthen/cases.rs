//! Trying a program on the exercise's cases. One that passes them all is a suspect.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::search::{Planned, Role, Runnable, patience_for};
use base::fault::{self, Fault};
use engine::course::Case;
use engine::grade::{CaseResult, Grader, Options};
use engine::judge::Test;

/// How a program does on the cases.
pub enum OnCases<'a> {
    Unbuilt,
    /// The checker or the interactor failed on it, for this reason.
    Unjudged(String),
    Caught,
    /// With the whole program, unless it is a library.
    Passes(Option<Runnable<'a>>),
}

/// The cases of one program.
pub struct Cases<'a> {
    grader: &'a Grader<'a>,
    program: usize,
    /// The smallest first, each with the time that a mutant may take.
    whole: Vec<(Test, Duration)>,
    /// Those that call its functions.
    called: Vec<&'a Case>,
}

impl<'a> Cases<'a> {
    pub fn new(grader: &'a Grader<'a>, program: usize, cases: &[&'a Case]) -> Result<Self> {
        let counts = |case: &&Case| {
            case.program == program && case.settings.weight > 0.0 && !case.is_of_students_tests()
        };
        let (whole, called): (Vec<_>, Vec<_>) =
            cases.iter().copied().filter(counts).partition(|case| case.runs_whole_program());
        let mut whole: Vec<_> =
            whole.into_iter().map(|case| Ok((Test::of(case)?, Duration::MAX))).collect::<Result<_>>()?;
        whole.sort_by_key(|(test, _)| test.invocation.size());
        Ok(Self { grader, program, whole, called })
    }

    /// Sets the mutants' times by their original's, which must pass.
    pub fn set_patience(&mut self, original: &Planned) -> Result<()> {
        let OnCases::Passes(whole) = self.try_program(original, Role::KnownWrong, None)? else {
            let name = &original.name;
            bail!("{name} does not pass the cases, so its mutants would show nothing; see `gabarito check`");
        };
        let Some(whole) = whole else { return Ok(()) };
        for (test, patience) in &mut self.whole {
            let ran = whole.run(test, Duration::MAX, None)?;
            *patience = if ran.failure.is_some() { Duration::MAX } else { patience_for(ran.cpu) };
        }
        Ok(())
    }

    /// Where functions are marked apart, `changed` is the only one that can fail, if that is known.
    pub fn try_program(&self, planned: &Planned, role: Role, changed: Option<&str>) -> Result<OnCases<'a>> {
        if self.whole.is_empty() {
            return self.try_calls(planned, None);
        }
        let built = Runnable::build(self.grader, &planned.plan)?;
        let Some(mut whole) = built else { return Ok(OnCases::Unbuilt) };
        if whole.lacks_a_function() {
            return Ok(OnCases::Caught);
        }
        if let Some(function) = changed {
            whole.narrow_to(function);
        }
        for (test, patience) in &self.whole {
            match whole.run(test, role.time_allowed(*patience), None) {
                Ok(ran) if ran.failure.is_none() => {}
                Ok(_) => return Ok(OnCases::Caught),
                Err(fault @ Fault::Course(_)) => return Ok(OnCases::Unjudged(fault.to_string())),
                Err(fault) => return Err(fault.into()),
            }
        }
        self.try_calls(planned, Some(whole))
    }

    /// The cases that call its functions, once it has passed the others as `whole`.
    fn try_calls(&self, planned: &Planned, whole: Option<Runnable<'a>>) -> Result<OnCases<'a>> {
        let Planned { handin, plan, .. } = planned;
        if self.called.is_empty() {
            return Ok(OnCases::Passes(whole));
        }
        let only_this = |index| {
            if index == self.program { Ok(plan.clone()) } else { Err(fault::Unusable(Default::default())) }
        };
        let plans: Vec<_> = (0..self.grader.exercise.programs.len()).map(only_this).collect();
        let options = Options { checks_rules: false, ..Options::new(&self.called, 1) };
        match self.grader.grade_plans(handin, &plans, options) {
            Ok(report) if report.build_failures().iter().any(|(_, failure)| !failure.is_unusable) => {
                Ok(OnCases::Unbuilt)
            }
            Ok(report) if report.cases.iter().all(CaseResult::passed) => Ok(OnCases::Passes(whole)),
            Ok(_) => Ok(OnCases::Caught),
            Err(Fault::Student(_)) => Ok(OnCases::Unbuilt),
            Err(fault) => Err(fault.into()),
        }
    }
}
