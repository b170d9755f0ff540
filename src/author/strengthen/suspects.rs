//! The programs that pass every case, and may be wrong all the same.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::hunt::{self, Failure};
use base::fault::{self, Fault};
use engine::course::Case;
use engine::grade::{Built, CaseResult, Grader, Options};
use engine::handin::Handin;
use engine::judge::Test;
use engine::program::{self, Plan};

/// A mutant that loops for ever must not cost a whole time limit.
const SLOWER_THAN_THE_ORIGINAL: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Mutant,
    KnownWrong,
    Handin,
}

pub struct Suspect {
    pub name: String,
    pub kind: Kind,
    /// `None` for a library, which only the cases can call.
    pub built: Option<Box<Built>>,
}

/// A program that is yet to be tried on the cases.
pub struct Subject<'a> {
    pub handin: Handin,
    pub plan: Plan,
    /// Where functions are marked apart, the only one that can fail, if that is known.
    pub function: Option<&'a str>,
}

/// How a program does on the cases.
pub enum Standing {
    Unbuilt,
    /// The checker or the interactor failed on it, for this reason.
    Unjudged(String),
    Caught,
    Passes(Option<Box<Built>>),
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

/// How long a mutant may take, where its original took `time`.
pub fn patience_for(time: Duration) -> Duration {
    (time * SLOWER_THAN_THE_ORIGINAL).max(LEAST_PATIENCE)
}

pub fn failure_of(
    grader: &Grader,
    built: &Built,
    test: &Test,
    patience: Duration,
) -> fault::Result<Option<Failure>> {
    Ok(hunt::try_on(grader, built, test, patience)?.err())
}

impl Kind {
    /// Only a mutant is held to less than the case's own limit.
    pub fn time_allowed(self, for_a_mutant: Duration) -> Duration {
        if self == Self::Mutant { for_a_mutant } else { Duration::MAX }
    }
}

impl Subject<'_> {
    pub fn of(example: &hunt::Example) -> Self {
        Self { handin: example.handin.clone(), plan: example.plan.clone(), function: None }
    }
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
    pub fn set_patience(&mut self, original: &hunt::Example) -> Result<()> {
        let (grader, name) = (self.grader, &original.name);
        let Standing::Passes(built) = self.standing_of(&Subject::of(original), Kind::KnownWrong)? else {
            bail!("{name} does not pass the cases, so its mutants would show nothing; see `gabarito check`");
        };
        let Some(built) = built else { return Ok(()) };
        for (test, patience) in &mut self.whole {
            *patience =
                hunt::try_on(grader, &built, test, Duration::MAX)?.map_or(Duration::MAX, patience_for);
        }
        Ok(())
    }

    pub fn standing_of(&self, Subject { handin, plan, function }: &Subject, kind: Kind) -> Result<Standing> {
        let grader = self.grader;
        let mut whole_program = None;
        if !self.whole.is_empty() {
            let Ok(program) = program::build(grader.machine, plan)? else { return Ok(Standing::Unbuilt) };
            let mut built = grader.with_functions(program, plan)?;
            if let Some(standing) = self.standing_when_run(&mut built, *function, kind)? {
                return Ok(standing);
            }
            whole_program = Some(Box::new(built));
        }
        Ok(self.standing_when_called(handin, plan)?.unwrap_or(Standing::Passes(whole_program)))
    }

    /// `None` if it passes. If `changed` is one of its marked functions, the others are dropped from `built`.
    fn standing_when_run(
        &self,
        built: &mut Built,
        changed: Option<&str>,
        kind: Kind,
    ) -> Result<Option<Standing>> {
        let parts = self.grader.parts(!built.functions.is_empty());
        if parts.into_iter().any(|part| built.part(part).is_err()) {
            return Ok(Some(Standing::Caught));
        }
        let is_changed = |(name, _): &(String, _)| Some(name.as_str()) == changed;
        if built.functions.iter().any(is_changed) {
            built.functions.retain(is_changed);
        }
        for (test, patience) in &self.whole {
            match failure_of(self.grader, built, test, kind.time_allowed(*patience)) {
                Ok(None) => {}
                Ok(Some(_)) => return Ok(Some(Standing::Caught)),
                Err(fault @ Fault::Course(_)) => return Ok(Some(Standing::Unjudged(fault.to_string()))),
                Err(fault) => return Err(fault.into()),
            }
        }
        Ok(None)
    }

    /// `None` if it passes.
    fn standing_when_called(&self, handin: &Handin, plan: &Plan) -> Result<Option<Standing>> {
        if self.called.is_empty() {
            return Ok(None);
        }
        let only_this = |index| {
            if index == self.program { Ok(plan.clone()) } else { Err(fault::Unusable(Default::default())) }
        };
        let plans: Vec<_> = (0..self.grader.exercise.programs.len()).map(only_this).collect();
        let options = Options { checks_rules: false, ..Options::new(&self.called, 1) };
        match self.grader.grade_plans(handin, &plans, options) {
            Ok(report) if report.build_failures().iter().any(|(_, failure)| !failure.is_unusable) => {
                Ok(Some(Standing::Unbuilt))
            }
            Ok(report) => Ok((!report.cases.iter().all(CaseResult::passed)).then_some(Standing::Caught)),
            Err(Fault::Student(_)) => Ok(Some(Standing::Unbuilt)),
            Err(fault) => Err(fault.into()),
        }
    }
}
