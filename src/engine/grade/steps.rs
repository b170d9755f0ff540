//! One program's way through the build, its tests and valgrind.
//!
//! Every step asks the cache first, and the program is built only when a step misses.

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::called::{Called, Callee};
use super::crash_line;
use super::grader::{Built, Grader};
use super::options::Options;
use super::result::CaseResult;
use crate::course::{Case, Function};
use crate::judge::Test;
use crate::program::{Linter, Plan};
use crate::{judge, rules};
use base::fault::{Fault, Result};
use base::finding::{BuildFailure, Cause, Finding, Location, RuleFinding, RuleStatus};
use base::parallel::Lazy;
use base::{digest, text};
use sandbox::Usage;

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
    /// Where cases call its functions.
    called: Option<Called>,
}

impl<'a> Steps<'a> {
    pub fn new(grader: &'a Grader<'a>, plan: &'a Plan, index: usize, options: Options) -> Result<Self> {
        let cache = match options.cache {
            None => Cache::default(),
            Some((folder, grader_id)) => Cache::open(
                folder,
                &digest::of_parts([grader_id, &grader.fingerprint(), &plan.fingerprint(grader.machine)?]),
            )?,
        };
        let called =
            grader.exercise.programs[index].is_called.then(|| Called::new(grader.exercise, plan, index));
        Ok(Self { grader, plan, index, cache, built: Lazy::default(), called })
    }

    fn attempt_build(&self) -> Result<&Result<Built, BuildFailure>> {
        self.built.get(|| self.grader.build(self.plan, self.index))
    }

    /// It fails only if no case at all can run: a file with no `main` may still have the functions that cases call.
    pub fn build(&self) -> Result<Result<BuildResult, BuildFailure>> {
        let attempt = || {
            let is_library = self.grader.exercise.programs[self.index].is_library;
            let whole_failure = match (!is_library).then(|| self.attempt_build()).transpose()? {
                Some(Ok(built)) => {
                    let warnings = built.program.warnings.clone();
                    return Ok(Ok(BuildResult { by_function: !built.functions.is_empty(), warnings }));
                }
                Some(Err(failure)) => Some(failure.clone()),
                None => None,
            };
            let as_called = self.called.as_ref().map(|called| called.build(self.grader)).transpose()?;
            Ok(match (as_called, whole_failure) {
                (Some(Ok(warnings)), _) => Ok(BuildResult { by_function: false, warnings }),
                (_, Some(failure)) | (Some(Err(failure)), _) => Err(failure),
                (None, None) => return Err(Fault::machine("the program has nothing to be built for")),
            })
        };
        self.cache.get_or(|| Ok("build".into()), attempt)
    }

    fn called_by(&self, case: &Case) -> Option<&Called> {
        self.called.as_ref().filter(|_| !case.runs_whole_program())
    }

    /// For a case that does not run the whole program, and that did run.
    fn callee(&self, case: &Case) -> Result<Option<Callee>> {
        let Some(called) = self.called_by(case) else { return Ok(None) };
        Ok(called.callee(self.grader, case)?.ok())
    }

    fn run_whole(&self, function: Option<&Function>, test: &Test) -> Result<(Option<Finding>, Usage)> {
        let part = match self.attempt_build()? {
            Ok(built) => built.part(function),
            Err(failure) if self.called.is_some() => Err(failure.into()),
            Err(failure) => {
                return Err(Fault::machine(format!(
                    "a program that built before no longer does:\n{}",
                    failure.output
                )));
            }
        };
        let program = match part {
            Ok(program) => program,
            Err(finding) => return Ok((Some(finding), Usage::default())),
        };
        let (mut finding, outcome) = self.grader.run(program, function, test)?;
        if let Some(finding) = &mut finding {
            let protection = self.grader.machine.runner.protection();
            judge::advise(protection, finding, self.plan, program, test, &outcome);
        }
        Ok((finding, outcome.usage))
    }

    pub fn test(&self, case: &Case, function: Option<&Function>) -> Result<CaseResult> {
        let key =
            |digest: String| format!("test {} {digest}", function.map_or("", |function| &function.name));
        if let Some(known) = self.cache.get(|| self.grader.test_digest(case, function).map(key))? {
            return Ok(known);
        }
        let test = self.grader.test_of(case, function)?;
        let ran = match self.called_by(case) {
            Some(called) => called.test(self.grader, case, &test),
            None => self.run_whole(function, &test),
        };
        let (finding, usage) =
            ran.map_err(|fault| fault.context(format!("cannot judge {}", text::visible(&case.name))))?;
        let result = CaseResult::new(finding, &test.invocation, usage);
        // Anything on the machine may have sent the signal, so the result is not kept.
        if result.cause() == Some(&Cause::Signal) {
            return Ok(result);
        }
        // Under the test that really ran, in case its files changed meanwhile.
        self.cache.put(|| Ok(key(test.digest())), &result).map(|()| result)
    }

    pub fn crash_location(&self, case: &Case, finding: &Finding) -> Result<Option<Location>> {
        let evidence = finding.evidence.as_deref();
        if finding.cause == Cause::MissingReturn {
            return Ok(evidence.and_then(|evidence| evidence.location.clone()));
        }
        let printed = evidence.and_then(|evidence| crash_line::in_traceback(self.plan, evidence));
        let is_beyond_sanitizer = matches!(
            finding.cause,
            Cause::ExitStatus | Cause::ProcessLimit | Cause::VoidMain | Cause::WantsMoreInput
        );
        if printed.is_some() || is_beyond_sanitizer {
            return Ok(printed);
        }
        let key = || Ok(format!("crash {}", self.grader.test_digest(case, None)?));
        self.cache.get_or(key, || {
            // A rerun would lack the framework, or the interactor.
            if case.suite.is_some() || case.settings.uses_interactor {
                return Ok(None);
            }
            let callee = self.callee(case)?;
            let (plan, variables) = callee
                .as_ref()
                .map_or((self.plan, &[][..]), |callee| (&callee.staged.plan, &callee.variables));
            crash_line::by_rerun(self.grader.machine, plan, variables, &case.invocation()?)
        })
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
            let digest = self.grader.test_digest(case, None)?;
            Ok(format!("valgrind {valgrind} {} {} {digest}", case.name, case.hidden))
        };
        self.cache.get_or(key, || match self.callee(case)? {
            Some(callee) => rules::check_memory(machine, &callee.program(), &callee.staged.plan, case),
            None => match self.attempt_build()? {
                Ok(built) => rules::check_memory(machine, &built.program, self.plan, case),
                Err(_) => Ok(RuleFinding::skipped(say!("rule.not-built"))),
            },
        })
    }
}
