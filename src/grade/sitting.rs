//! One submission's way through the build, the cases and the rules.
//!
//! Every step asks the cache first, and the program is built only when a step misses.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Result, anyhow};

use super::cache::{Cache, Lazy};
use super::{CaseResult, Contestant, Event, Grader, Options, Report, RuleResult, crash_line, score};
use crate::course::{Case, Check, Rule};
use crate::judge::Verdict;
use crate::language::Language;
use crate::rules::{self, Finding, Status};
use crate::submission::{BuildFailure, Handin, Location, Plan, Recipe};
use crate::{files, parallel, text};

/// How many cases valgrind runs, where its rule names none.
const VALGRIND_CASES: usize = 3;
/// Later cases keep their evidence only to show a mistake, so memory stays small in a huge course.
const CASES_WITH_EVIDENCE: usize = 500;

pub struct Sitting<'a> {
    grader: &'a Grader<'a>,
    handin: &'a Handin,
    plan: &'a Plan,
    recipe: Recipe,
    options: Options<'a>,
    cache: Cache,
    built: Lazy<Result<Contestant, BuildFailure>>,
}

impl<'a> Sitting<'a> {
    pub fn open(
        grader: &'a Grader<'a>,
        handin: &'a Handin,
        plan: &'a Plan,
        options: Options<'a>,
    ) -> Result<Self> {
        let recipe = Recipe::new(grader.judge.machine, handin, plan, &grader.judge.exercise.settings)?;
        let cache = match options.cache {
            None => Cache::default(),
            Some((folder, grader_id)) => {
                let parts =
                    [grader_id, grader.fingerprint()?, &recipe.fingerprint(), &handin.digest(), &plan.entry];
                Cache::open(folder, &files::digest(parts))?
            }
        };
        Ok(Self { grader, handin, plan, recipe, options, cache, built: Lazy::default() })
    }

    fn built(&self) -> Result<&Result<Contestant, BuildFailure>> {
        self.built.get(|| self.grader.enter(self.handin, self.plan, &self.recipe))
    }

    fn contestant(&self) -> Result<&Contestant> {
        self.built()?
            .as_ref()
            .map_err(|failure| anyhow!("a program that built before no longer does:\n{}", failure.output))
    }

    pub fn grade(&self) -> Result<Report> {
        let build =
            || Ok(self.built()?.as_ref().map(|built| !built.functions.is_empty()).map_err(Clone::clone));
        let mut report = match self.cache.get_or(|| Ok("build".into()), build)? {
            Ok(by_function) => self.run_all(by_function)?,
            Err(failure) => self.grader.not_run(self.options.cases, failure)?,
        };
        report.main_file = Some(self.plan.entry.clone());
        let used: Vec<_> = match &self.handin.lone {
            Some(_) => self.handin.files.keys().collect(),
            None => [&self.plan.entry]
                .into_iter()
                .chain(self.plan.units.iter().skip(1).map(|unit| &unit.source.path))
                .collect(),
        };
        if used.len() > 1 || self.handin.lone.is_none() {
            let used: Vec<_> = used.iter().take(12).map(|name| text::brief(name, 60)).collect();
            report.notes.insert(0, t!("note.files", files = used.join(", ")));
        }
        Ok(report)
    }

    fn run_all(&self, by_function: bool) -> Result<Report> {
        let (grader, options) = (self.grader, self.options);
        let exercise = grader.judge.exercise;
        let parts = grader.parts(by_function);
        let runs = parts.iter().flat_map(|part| options.cases.iter().map(move |case| (*part, *case)));
        let runs: Vec<_> = runs.enumerate().collect();
        let smallest = Mutex::new(HashMap::new());
        (options.listener)(Event::Planned(runs.len() + exercise.settings.rules.len()));
        let mut report = grader.empty_report();
        report.cases = parallel::try_map(&runs, options.jobs, |&(index, (function, case))| -> Result<_> {
            let key = || {
                Ok(format!(
                    "case {:?} {}",
                    function.map(|function| &function.name),
                    grader.case_digest(case)?
                ))
            };
            let result = self.cache.get_or(key, || grader.run_case(self.contestant()?, function, case))?;
            (options.listener)(Event::Finished);
            let mut result = grader.placed(result, case);
            let (kind, size) = (
                (result.function.clone(), result.verdict, result.cause.clone()),
                (result.hidden, result.input_bytes, index),
            );
            let may_be_example = *parallel::lock(&smallest)
                .entry(kind)
                .and_modify(|least| *least = size.min(*least))
                .or_insert(size)
                == size;
            result.evidence.take_if(|_| index >= CASES_WITH_EVIDENCE && !may_be_example);
            Ok(result)
        })?;
        report.keep_examples_only(CASES_WITH_EVIDENCE);
        self.locate_crashes(&mut report)?;
        report.rules = exercise
            .settings
            .rules
            .iter()
            .map(|rule| self.apply(rule, by_function, &report.cases))
            .collect::<Result<_>>()?;
        if self.plan.language() == Some(Language::Python) && !exercise.settings.functions.is_empty() {
            report.notes.push(if by_function { t!("note.by-function") } else { self.why_whole_program() });
        }
        score::add_up(&mut report, exercise, by_function);
        Ok(report)
    }

    fn why_whole_program(&self) -> String {
        let functions = &self.grader.judge.exercise.settings.functions;
        if functions.iter().any(|function| self.plan.units[0].defines(&function.name)) {
            return t!("note.whole-program");
        }
        let names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        t!("note.no-function", names = names.join(", "))
    }

    /// Only for the case that will show each kind of crash, since a rerun costs a build.
    fn locate_crashes(&self, report: &mut Report) -> Result<()> {
        let mistakes = report.mistakes();
        let crashes =
            mistakes.iter().map(|mistake| mistake.example).filter(|case| case.verdict == Verdict::Crash);
        let titles: Vec<_> = crashes.map(CaseResult::title).collect();
        for result in report
            .cases
            .iter_mut()
            .filter(|case| case.verdict == Verdict::Crash && titles.contains(&case.title()))
        {
            let location = self.crash_location(result)?;
            if let Some((evidence, location)) = result.evidence.as_mut().zip(location) {
                result.message = format!("{} {}", result.message, t!("end.location", location = location));
                evidence.location = Some(location);
            }
        }
        Ok(())
    }

    fn crash_location(&self, result: &CaseResult) -> Result<Option<Location>> {
        let printed =
            result.evidence.as_ref().and_then(|evidence| crash_line::in_traceback(self.plan, evidence));
        let by_signal = !matches!(result.cause.as_deref(), Some("exit-status" | "process-limit"));
        match self.options.cases.iter().find(|case| case.name == result.name) {
            Some(case) if by_signal && printed.is_none() => self.cache.get_or(
                || Ok(format!("crash {}", self.grader.case_digest(case)?)),
                || {
                    crash_line::by_rerun(
                        self.grader,
                        self.handin,
                        self.plan,
                        &self.grader.judge.exercise.input(case)?,
                        case.limits,
                    )
                },
            ),
            _ => Ok(printed),
        }
    }

    fn apply(&self, rule: &Rule, by_function: bool, results: &[CaseResult]) -> Result<RuleResult> {
        let finding =
            match rules::reason_to_skip(rule, self.plan, &self.grader.judge.exercise.settings, by_function) {
                Some(reason) => Finding::skipped(reason),
                None if rule.check == Check::Valgrind => self.check_memory(rule, results)?,
                None => rules::check_source(rule, self.plan),
            };
        (self.options.listener)(Event::Finished);
        Ok(self.grader.rule_result(rule, finding))
    }

    /// The rule's cases, else the smallest. One that hit a limit would only hit valgrind's, slowly.
    fn memory_cases(&self, rule: &Rule, results: &[CaseResult]) -> Vec<&Case> {
        let ended = |result: &CaseResult| {
            matches!(result.verdict, Verdict::Pass | Verdict::WrongOutput | Verdict::Crash)
        };
        let mut cases: Vec<_> =
            self.options.cases.iter().copied().zip(results).filter(|(_, result)| ended(result)).collect();
        if cases.iter().any(|(case, _)| rule.cases.matches(&case.name)) {
            cases.retain(|(case, _)| rule.cases.matches(&case.name));
        } else {
            cases.sort_by_key(|(case, result)| (case.hidden, result.input_bytes));
            cases.truncate(VALGRIND_CASES);
        }
        cases.into_iter().map(|(case, _)| case).collect()
    }

    fn check_memory(&self, rule: &Rule, results: &[CaseResult]) -> Result<Finding> {
        let judge = &self.grader.judge;
        let findings = parallel::try_map(&self.memory_cases(rule, results), self.options.jobs, |case| {
            let valgrind = judge.machine.tool("valgrind").ok().map(|tool| tool.fingerprint());
            let key = || {
                Ok(format!(
                    "valgrind {valgrind:?} {} {} {}",
                    case.name,
                    case.hidden,
                    self.grader.case_digest(case)?
                ))
            };
            self.cache
                .get_or(key, || rules::check_memory(judge, &self.contestant()?.program, self.plan, case))
        })?;
        let worst = findings
            .into_iter()
            .min_by_key(|finding| (finding.status != Status::Fail, finding.status != Status::Skipped));
        Ok(worst.unwrap_or_else(|| Finding::skipped(t!("rule.no-case-ended"))))
    }
}
