//! One program's way through the build, its tests and valgrind.
//!
//! Every step asks the cache first, and the program is built only when a step misses.

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::crash_line;
use super::grader::{Built, Grader};
use super::options::Options;
use super::result::CaseResult;
use crate::course::{Case, Function};
use crate::fault::{Fault, Result};
use crate::finding::{BuildFailure, Cause, Finding, Location, RuleFinding, RuleStatus};
use crate::parallel::Lazy;
use crate::program::{Linter, Plan};
use crate::{files, judge, rules};

#[derive(Serialize, Deserialize)]
pub struct BuildResult {
    pub by_function: bool,
    pub warnings: String,
}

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

    pub fn build(&self) -> Result<Result<BuildResult, BuildFailure>> {
        let result = |built: &Built| BuildResult {
            by_function: !built.functions.is_empty(),
            warnings: built.program.warnings.clone(),
        };
        self.cache.get_or(
            || Ok("build".into()),
            || Ok(self.attempt_build()?.as_ref().map(result).map_err(Clone::clone)),
        )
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
                let (mut finding, outcome) = self
                    .grader
                    .run(program, function, &test)
                    .map_err(|fault| fault.context(format!("cannot judge {}", case.name)))?;
                finding.iter_mut().for_each(|finding| {
                    judge::advise(
                        self.grader.machine.runner.protection(),
                        finding,
                        self.plan,
                        program,
                        &test,
                        &outcome,
                    )
                });
                CaseResult::new(finding, &test.invocation, outcome.usage)
            }
            Err(missing) => CaseResult::new(Some(missing), &test.invocation, Default::default()),
        };
        // Anything on the machine may have sent it.
        if result.cause() == Some(&Cause::Signal) {
            return Ok(result);
        }
        // Under the test that really ran, in case its files changed meanwhile.
        self.cache.put(|| Ok(key(test.digest())), &result).map(|()| result)
    }

    pub fn crash_location(&self, case: &Case, finding: &Finding) -> Result<Option<Location>> {
        let printed =
            finding.evidence.as_ref().and_then(|evidence| crash_line::in_traceback(self.plan, evidence));
        if finding.cause == Cause::MissingReturn {
            return Ok(finding.evidence.as_ref().and_then(|evidence| evidence.location.clone()));
        }
        if printed.is_some()
            || matches!(
                finding.cause,
                Cause::ExitStatus | Cause::ProcessLimit | Cause::VoidMain | Cause::WantsMoreInput
            )
        {
            return Ok(printed);
        }
        let key = || Ok(format!("crash {}", self.grader.test_digest(case, None)?));
        self.cache.get_or(key, || crash_line::by_rerun(self.grader.machine, self.plan, &case.invocation()?))
    }

    pub fn lint(&self, linter: &Linter) -> Result<RuleFinding> {
        let lint = || {
            let finding = rules::check_command(self.grader.machine, linter, self.plan)?;
            if finding.status == RuleStatus::Fail && finding.remarks.is_empty() {
                self.require_working(linter)?;
            }
            Ok(finding)
        };
        self.cache.get_or(|| Ok(format!("command {}", linter.fingerprint())), lint)
    }

    /// A misspelt flag would cost every student the rule. So a command that fails and names no line must
    /// pass, or name a line of, something that is known to be right.
    fn require_working(&self, linter: &Linter) -> Result<()> {
        let mut known_right = self.grader.known_right(self.plan, self.index)?;
        if known_right.is_empty() {
            known_right.extend(Plan::of_trial(&self.plan.language, Default::default())?);
        }
        let mut complaint = None;
        for plan in &known_right {
            match rules::check_command(self.grader.machine, linter, plan)? {
                finding if finding.status == RuleStatus::Pass || !finding.remarks.is_empty() => return Ok(()),
                finding => complaint = Some(finding.message),
            }
        }
        let mend = "mend it, or put a program that keeps the rule in right/";
        complaint.map_or(Ok(()), |said| {
            Err(Fault::course(format!(
                "a rule's command also fails a right program, so no one is blamed; {mend}\n{said}"
            )))
        })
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
