//! Holding each rule against the programs of one hand-in that it reaches.

use std::sync::Arc;

use super::grader::Grader;
use super::options::{Event, Options};
use super::result::{CaseResult, RuleResult};
use crate::course::{Case, Check, Rule, Suite};
use crate::handin::Handin;
use crate::program::{Build, Linter, UsedTools};
use crate::rules;
use crate::trial::{CheckMemory, RunLinter, RunTest, Subject};
use base::fault::{Fault, Result};
use base::finding::{RuleFinding, RuleStatus, Verdict};
use base::messages::Message;
use base::parallel::{self, Lazy};

/// How many cases valgrind runs, where its rule names none.
const VALGRIND_CASES: usize = 3;

pub struct RuleChecks<'a> {
    pub grader: &'a Grader<'a>,
    pub options: Options<'a>,
    pub handin: &'a Handin,
    pub programs: &'a [Build<Subject>],
    pub by_function: bool,
}

impl<'a> RuleChecks<'a> {
    pub fn apply(&self, rule: &Rule, results: &[CaseResult]) -> Result<RuleResult> {
        let mut finding = self.check(rule, results)?;
        if finding.status == RuleStatus::Fail
            && let Some(text) = rule.text()
        {
            finding.message = finding.message.then(text);
        }
        (self.options.listener)(Event::Finished);
        let max_penalty = self.grader.exercise.settings.penalty(rule);
        let uses_hidden_cases = rule.check == Check::Valgrind && self.may_run_hidden_cases(rule, results);
        Ok(RuleResult { name: rule.name.clone(), finding, penalty: 0.0, max_penalty, uses_hidden_cases })
    }

    /// Whether valgrind would run one, had they all passed.
    fn may_run_hidden_cases(&self, rule: &Rule, results: &[CaseResult]) -> bool {
        let passed_if_hidden =
            |own: &CaseResult| if own.hidden { CaseResult::default() } else { own.clone() };
        let results: Vec<_> = results.iter().map(passed_if_hidden).collect();
        self.valgrind_cases(rule, &results).iter().any(|case| case.hidden)
    }

    fn check(&self, rule: &Rule, results: &[CaseResult]) -> Result<RuleFinding> {
        let (machine, exercise) = (self.grader.machine, self.grader.exercise);
        let built = || self.programs.iter().filter_map(Build::as_ready);
        let reached: Vec<_> = built().filter(|subject| self.skipped(rule, subject).is_none()).collect();
        let plans: Vec<_> = reached.iter().map(|subject| &*subject.plan).collect();
        // What a missing program would have defined or used cannot be told, and it has already cost its cases.
        let may_be_in_missing_program = rule.check != Check::Forbids && built().count() < self.programs.len();
        // Right programs only help to tell what a name means, so one that cannot be planned is done without.
        let right_programs = || {
            let setup = self.grader.setup(plans[0].program);
            setup.and_then(|setup| setup.right_programs_like(plans[0])).unwrap_or_default()
        };
        Ok(match rule.check {
            _ if reached.is_empty() => {
                let skipped = built().find_map(|subject| self.skipped(rule, subject));
                skipped.unwrap_or_else(|| RuleFinding::skipped(say!("rule.not-built")))
            }
            Check::Review => RuleFinding::review(rule.text().unwrap_or_else(|| say!("rule.for-a-person"))),
            Check::File => rules::check_files(rule, self.handin),
            Check::Command => self.lint(rule, &reached)?,
            Check::Valgrind => self.check_memory(rule, results)?,
            _ => match rules::check_source(machine, exercise, rule, &plans, &right_programs) {
                found if found.status == RuleStatus::Fail && may_be_in_missing_program => {
                    RuleFinding::skipped(say!("rule.not-all-built"))
                }
                found => found,
            },
        })
    }

    fn skipped(&self, rule: &Rule, subject: &Subject) -> Option<RuleFinding> {
        rules::skipped(rule, &subject.plan, self.grader.exercise, self.by_function)
    }

    fn lint(&self, rule: &Rule, reached: &[&Subject]) -> Result<RuleFinding> {
        let line = rule.run.as_deref().unwrap_or_default();
        let linter = match Linter::find(self.grader.machine, self.grader.exercise, line) {
            Err(missing @ Fault::Machine(_)) => {
                return Ok(RuleFinding::skipped(say!("rule.no-tool", cause = missing.to_string())));
            }
            linter => linter?,
        };
        let findings: Result<Vec<_>> = reached.iter().map(|own| own.execute(&RunLinter(&linter))).collect();
        let in_rule = |fault: Fault| fault.context(format!("cannot check the rule `{}`", rule.name));
        Ok(worst_of(findings.map_err(in_rule)?, say!("rule.not-built")))
    }

    fn check_memory(&self, rule: &Rule, results: &[CaseResult]) -> Result<RuleFinding> {
        let with_program = |case: &'a Case| {
            let subject = self.programs[case.program].as_ready()?;
            self.skipped(rule, subject).is_none().then_some((subject, case))
        };
        let runs: Vec<_> = self.valgrind_cases(rule, results).into_iter().filter_map(with_program).collect();
        let unoptimised: Vec<_> = self.programs.iter().map(|_| Lazy::default()).collect();
        let check = |&(subject, case): &(&Subject, &Case)| {
            let rebuilt = unoptimised[case.program].get(|| self.unoptimised(subject))?.as_ref();
            let found = self.run_valgrind(rebuilt.unwrap_or(subject), case)?;
            // Unoptimised, it may be too slow or too deep to end.
            match found.status {
                RuleStatus::Skipped if rebuilt.is_some() => self.run_valgrind(subject, case),
                _ => Ok(found),
            }
        };
        let findings = parallel::try_map(&runs, self.options.jobs, check)?;
        // A case that fails anyway has cost its points.
        let was_cut_short = |((_, case), found): (&(_, &Case), &RuleFinding)| {
            found.status == RuleStatus::Skipped
                && results.iter().any(|result| result.name == case.name && result.passed())
        };
        let is_unchecked = !runs.is_empty() && runs.iter().zip(&findings).all(was_cut_short);
        let worst = worst_of(findings, say!("rule.no-case-ended"));
        Ok(match worst.status {
            RuleStatus::Pass if runs.iter().any(|(subject, _)| rules::talks_to_valgrind(&subject.plan)) => {
                rules::unchecked(rule, say!("rule.talks-to-valgrind"))
            }
            _ if is_unchecked && self.grader.machine.tool("valgrind").is_ok() => {
                rules::unchecked(rule, worst.message)
            }
            _ => worst,
        })
    }

    /// An optimiser removes allocations and accesses that valgrind is there to see. `None` if it was built with none,
    /// or builds only with one.
    fn unoptimised(&self, subject: &Subject) -> Result<Option<Subject>> {
        let Some(plan) = subject.plan.unoptimised() else { return Ok(None) };
        let subject = self.grader.subject(plan)?;
        let built = self.grader.check_build(&subject)?.ready();
        Ok(built.map(|_| subject))
    }

    fn run_valgrind(&self, subject: &Subject, case: &Case) -> Result<RuleFinding> {
        let (grader, machine) = (self.grader, self.grader.machine);
        let test = grader.test_of(case, None)?;
        let task = CheckMemory {
            run: RunTest::new(machine, grader.start_of(case, None)?, &test),
            name: (!case.hidden).then_some(&case.name),
            valgrind: UsedTools::new(machine).of_lines(["valgrind"]),
        };
        machine.runner.for_case(case.hidden, || subject.execute(&task))
    }

    /// The rule's cases, else each program's smallest. One that hit a limit would only hit valgrind's, slowly.
    fn valgrind_cases(&self, rule: &Rule, results: &[CaseResult]) -> Vec<&'a Case> {
        let ended = |result: &CaseResult| {
            matches!(result.verdict(), Verdict::Pass | Verdict::WrongOutput | Verdict::Crash)
        };
        let runs_alone = |case: &Case| {
            let is_ours = |suite: &Arc<Suite>| !suite.is_students() && suite.framework.language.is_some();
            !case.settings.uses_interactor && case.suite.as_ref().is_none_or(is_ours)
        };
        let mut cases: Vec<_> = self.options.cases.iter().zip(results).collect();
        cases.retain(|(case, result)| ended(result) && runs_alone(case));
        // One run has all of a suite's tests.
        cases.dedup_by(|a, b| a.0.suite.is_some() && a.0.group == b.0.group);
        if cases.iter().any(|(case, _)| rule.cases.matches(&case.name)) {
            cases.retain(|(case, _)| rule.cases.matches(&case.name));
        } else {
            cases.sort_by_key(|(case, result)| (case.program, case.hidden, result.input_bytes));
            let by_program = cases.chunk_by(|a, b| a.0.program == b.0.program);
            cases = by_program.flat_map(|own| own.iter().take(VALGRIND_CASES).copied()).collect();
        }
        cases.into_iter().map(|(case, _)| *case).collect()
    }
}

/// With no findings, the rule is skipped for `reason`.
fn worst_of(findings: Vec<RuleFinding>, reason: Message) -> RuleFinding {
    let rank = |found: &RuleFinding| (found.status != RuleStatus::Fail, found.status != RuleStatus::Skipped);
    findings.into_iter().min_by_key(rank).unwrap_or_else(|| RuleFinding::skipped(reason))
}
