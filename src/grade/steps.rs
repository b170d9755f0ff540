//! One program's way through the build, its tests and valgrind.
//!
//! Every step asks the cache first, and the program is built only when a step misses.

use super::cache::Cache;
use super::crash_line;
use super::grader::{Built, Grader};
use super::options::Options;
use super::result::CaseResult;
use crate::course::{Case, Function};
use crate::fault::{Fault, Result};
use crate::finding::{BuildFailure, Cause, Finding, Location, RuleFinding};
use crate::parallel::Lazy;
use crate::program::Plan;
use crate::{files, rules};

pub struct Steps<'a> {
    grader: &'a Grader<'a>,
    pub plan: &'a Plan,
    /// Which of the exercise's programs it is.
    index: usize,
    cache: Cache,
    built: Lazy<Result<Built, BuildFailure>>,
}

impl<'a> Steps<'a> {
    pub fn new(grader: &'a Grader<'a>, plan: &'a Plan, index: usize, options: Options) -> Result<Self> {
        let cache = match options.cache {
            None => Cache::default(),
            Some((folder, grader_id)) => Cache::open(
                folder,
                &files::digest([grader_id, &grader.fingerprint(), &plan.fingerprint(grader.machine)?]),
            )?,
        };
        Ok(Self { grader, plan, index, cache, built: Lazy::default() })
    }

    fn attempt_build(&self) -> Result<&Result<Built, BuildFailure>> {
        self.built.get(|| self.grader.build(self.plan, self.index))
    }

    fn built(&self) -> Result<&Built> {
        let changed = |failure: &BuildFailure| {
            Fault::machine(format!("a program that built before no longer does:\n{}", failure.output))
        };
        self.attempt_build()?.as_ref().map_err(changed)
    }

    /// If it builds, whether it is marked function by function.
    pub fn build(&self) -> Result<Result<bool, BuildFailure>> {
        let build = || {
            Ok(self.attempt_build()?.as_ref().map(|built| !built.functions.is_empty()).map_err(Clone::clone))
        };
        self.cache.get_or(|| Ok("build".into()), build)
    }

    pub fn test(&self, case: &Case, function: Option<&Function>) -> Result<CaseResult> {
        let key =
            |digest: String| format!("test {} {digest}", function.map_or("", |function| &function.name));
        if let Some(known) = self.cache.get(|| self.grader.test_digest(case, function).map(key))? {
            return Ok(known);
        }
        let test = self.grader.test_of(case, function)?;
        let result = match self.built()?.part(function) {
            Ok(program) => {
                let (finding, outcome) = self
                    .grader
                    .run(program, &test)
                    .map_err(|fault| fault.context(format!("cannot judge {}", case.name)))?;
                CaseResult::new(finding, &test.invocation, outcome.usage)
            }
            Err(missing) => CaseResult::new(Some(missing), &test.invocation, Default::default()),
        };
        // Under the test that really ran, in case its files changed meanwhile.
        self.cache.put(|| Ok(key(test.digest())), &result).map(|()| result)
    }

    pub fn crash_location(&self, case: &Case, finding: &Finding) -> Result<Option<Location>> {
        let printed =
            finding.evidence.as_ref().and_then(|evidence| crash_line::in_traceback(self.plan, evidence));
        if printed.is_some() || matches!(finding.cause, Cause::ExitStatus | Cause::ProcessLimit) {
            return Ok(printed);
        }
        let key = || Ok(format!("crash {}", self.grader.test_digest(case, None)?));
        self.cache.get_or(key, || crash_line::by_rerun(self.grader.machine, self.plan, &case.invocation()?))
    }

    pub fn check_memory(&self, case: &Case) -> Result<RuleFinding> {
        let machine = self.grader.machine;
        let valgrind = machine.tool("valgrind").map(|tool| tool.fingerprint()).unwrap_or_default();
        let key = || {
            Ok(format!(
                "valgrind {valgrind} {} {} {}",
                case.name,
                case.hidden,
                self.grader.test_digest(case, None)?
            ))
        };
        self.cache.get_or(key, || rules::check_memory(machine, &self.built()?.program, self.plan, case))
    }
}
