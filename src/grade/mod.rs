//! Schedules the runs of one submission, scores them, and emits events. It never prints.

mod cache;
mod contestant;
mod crash_line;
mod detect;
mod driver;
mod reference;
mod result;
mod score;
mod sitting;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};

pub use contestant::{Contestant, Expectation};
pub use detect::detect;
pub use reference::Reference;
pub use result::{CaseResult, GroupResult, Mistake, Report, RuleResult, SCHEMA, rounded, tidy};

use crate::course::{Case, Exercise, Function, RIGHT_FOLDER, Tool};
use crate::judge::{Failure, Judge, Verdict};
use crate::language::Language;
use crate::rules::Finding;
use crate::submission::{BuildFailure, Handin, Machine, Plan, Recipe, Unusable};
use crate::{files, parallel};
use cache::Lazy;
use driver::Driver;
use sitting::Sitting;

#[derive(Clone, Copy)]
pub enum Event {
    /// This many more pieces of work are coming.
    Planned(usize),
    Finished,
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub cases: &'a [&'a Case],
    pub jobs: usize,
    /// Refuse a program that is not in the language of the exercise's `sources`.
    pub require_sources: bool,
    /// A folder for results, and what identifies this grader and its settings.
    pub cache: Option<(&'a Path, &'a str)>,
    pub listener: Listener<'a>,
}

impl<'a> Options<'a> {
    pub fn new(cases: &'a [&'a Case], jobs: usize) -> Self {
        Self { cases, jobs, require_sources: false, cache: None, listener: &|_| () }
    }
}

/// Grades any number of submissions on one exercise.
pub struct Grader<'a> {
    pub judge: Judge<'a>,
    driver: Option<Driver>,
    /// By case and function. Each costs a run of the right version.
    transcripts: HashMap<(&'a str, &'a str), Lazy<Expectation>>,
    case_digests: Lazy<HashMap<String, String>>,
    fingerprint: Lazy<String>,
    /// The languages for which the exercise's own build command is known to work.
    vouched: Mutex<Vec<Language>>,
}

impl<'a> Grader<'a> {
    pub fn new(machine: &'a Machine, exercise: &'a Exercise) -> Result<Self> {
        let judge = Judge::new(machine, exercise)?;
        let driver = exercise.settings.driver.as_ref().map(|path| Driver::stage(&judge, path)).transpose()?;
        let with_right_version =
            exercise.settings.functions.iter().filter(|function| function.right.is_some());
        let transcripts = with_right_version
            .flat_map(|function| {
                exercise.cases.iter().map(|case| ((&*case.name, &*function.name), Lazy::default()))
            })
            .collect();
        Ok(Self {
            judge,
            driver,
            transcripts,
            case_digests: Lazy::default(),
            fingerprint: Lazy::default(),
            vouched: Mutex::default(),
        })
    }

    /// An [`Unusable`] error means that there was nothing to grade; see [`Self::not_run`].
    pub fn grade(&self, handin: &Handin, options: Options) -> Result<Report> {
        self.grade_plan(handin, &Plan::choose(handin, &self.judge.exercise.settings)?, options)
    }

    pub fn grade_plan(&self, handin: &Handin, plan: &Plan, options: Options) -> Result<Report> {
        ensure!(!options.cases.is_empty(), "{} has no case to run", self.judge.exercise.name);
        if options.require_sources {
            plan.require_named_sources(handin, &self.judge.exercise.settings)?;
        }
        Sitting::open(self, handin, plan, options)?.grade()
    }

    /// Builds a hand-in, for those who put inputs of their own to it.
    pub fn enter(
        &self,
        handin: &Handin,
        plan: &Plan,
        recipe: &Recipe,
    ) -> Result<Result<Contestant, BuildFailure>> {
        Ok(match self.judge.machine.build(handin, plan, recipe)? {
            Ok(program) => Ok(Contestant { functions: self.function_commands(&program, plan)?, program }),
            Err(failure) => self.vouch_for_build_command(plan, &failure).map(|()| Err(failure))?,
        })
    }

    /// A misspelt flag or a missing library in the exercise's own command would fail every student.
    /// So it must build something: a trivial program, the reference, or a right example.
    fn vouch_for_build_command(&self, plan: &Plan, failure: &BuildFailure) -> Result<()> {
        let (machine, exercise, language) = (self.judge.machine, self.judge.exercise, plan.language());
        let names_sources = |command: &String| command.contains("{sources}") || command.contains("{main}");
        let Some((command, known)) =
            exercise.settings.commands(language).build.filter(names_sources).zip(language)
        else {
            return Ok(());
        };
        let mut vouched = parallel::lock(&self.vouched);
        if vouched.contains(&known) {
            return Ok(());
        }
        let mut paths = exercise.listed_in(RIGHT_FOLDER)?;
        if let Some(Tool::Program(reference)) = &exercise.settings.reference {
            paths.push(exercise.folder.join(reference));
        }
        for witness in
            [Handin::trial(known)].into_iter().chain(paths.iter().filter_map(|path| Handin::read(path).ok()))
        {
            if machine.builds(&witness, &exercise.settings, language)? {
                vouched.push(known);
                return Ok(());
            }
        }
        bail!(
            "the exercise's command `{command}` builds no {} program that is known to be right, so no one is blamed; mend it, or put such a program in {RIGHT_FOLDER}/\n{}",
            known.name(),
            failure.output
        )
    }

    pub fn grade_reference(&self, options: Options) -> Result<Report> {
        let contestant = Contestant::whole(Reference::build(&self.judge)?.program);
        (options.listener)(Event::Planned(options.cases.len()));
        let mut report = self.empty_report();
        report.cases = parallel::try_map(options.cases, options.jobs, |case| {
            let result = self.run_case(&contestant, None, case);
            (options.listener)(Event::Finished);
            Ok::<_, anyhow::Error>(self.placed(result?, case))
        })?;
        score::add_up(&mut report, self.judge.exercise, false);
        Ok(report)
    }

    /// The report of a hand-in that gave no program.
    pub fn not_run(&self, cases: &[&Case], failure: BuildFailure) -> Result<Report> {
        let exercise = self.judge.exercise;
        let mut report = self.empty_report();
        for case in cases {
            // A broken course is exit 2 even when the student's build is broken too.
            exercise.golden(case)?;
            let not_run = Failure::new(Verdict::NotRun, "build-failed", failure.message.clone());
            report.cases.push(
                self.placed(CaseResult::new(&case.name, None, 0, Some(not_run), Default::default()), case),
            );
        }
        report.rules = exercise
            .settings
            .rules
            .iter()
            .map(|rule| self.rule_result(rule, Finding::skipped(t!("rule.not-built"))))
            .collect();
        report.build_failure = Some(failure);
        score::add_up(&mut report, exercise, false);
        Ok(report)
    }

    /// [`Self::grade`], where a hand-in with nothing to grade is the student's result too.
    pub fn grade_or_refuse(&self, handin: &Handin, options: Options) -> Result<Report> {
        self.grade(handin, options)
            .or_else(|error| self.not_run(options.cases, error.downcast::<Unusable>()?.into()))
    }

    fn empty_report(&self) -> Report {
        Report { schema: SCHEMA, exercise: Some(self.judge.exercise.name.clone()), ..Report::default() }
    }

    fn rule_result(&self, rule: &crate::course::Rule, finding: Finding) -> RuleResult {
        RuleResult {
            name: rule.name.clone(),
            finding,
            penalty: 0.0,
            max_penalty: self.judge.exercise.settings.penalty(rule),
        }
    }

    /// Adds what the settings say of the case, which is no part of a cached result.
    fn placed(&self, result: CaseResult, case: &Case) -> CaseResult {
        let declared =
            case.group.map_or(score::ONLY_GROUP, |index| &self.judge.exercise.settings.groups[index].name);
        let group = result.function.clone().unwrap_or_else(|| declared.into());
        CaseResult { name: case.name.clone(), group, hidden: case.hidden, ..result }
    }

    fn run_case(
        &self,
        contestant: &Contestant,
        function: Option<&Function>,
        case: &Case,
    ) -> Result<CaseResult> {
        let exercise = self.judge.exercise;
        let name = function.map(|function| function.name.as_str());
        let input = exercise.input(case)?;
        let Some(command) = contestant.command(function) else {
            let missing = contestant::missing_function(name.unwrap_or_default());
            return Ok(CaseResult::new(&case.name, name, input.len(), Some(missing), Default::default()));
        };
        let work_out = || self.expectation_of_case(function, case, &input);
        let expected = match name.and_then(|name| self.transcripts.get(&(&case.name, name))) {
            Some(shared) => shared.get(work_out).cloned()?,
            None => work_out()?,
        };
        let (failure, outcome) =
            self.put_to(&contestant.program, command, &input, &expected, case.limits).map_err(|error| {
                if error.is::<Unusable>() {
                    error
                } else {
                    error.context(format!("cannot judge {}", case.name))
                }
            })?;
        Ok(CaseResult::new(&case.name, name, input.len(), failure, outcome.usage))
    }

    /// Changes with the case's input, golden and limits.
    pub fn case_digest(&self, case: &Case) -> Result<&str> {
        let exercise = self.judge.exercise;
        let digest = |case: &'a Case| -> Result<_> {
            let limits = format!("{:?}", case.limits).into_bytes();
            let stored = exercise
                .settings
                .functions
                .iter()
                .filter_map(|function| std::fs::read(case.folder.join(function.stored_calls())).ok());
            Ok((
                case.name.clone(),
                files::digest(
                    [exercise.input(case)?, exercise.golden(case)?, limits].into_iter().chain(stored),
                ),
            ))
        };
        let digests = self.case_digests.get(|| exercise.cases.iter().map(digest).collect())?;
        digests.get(case.name.as_str()).map(String::as_str).context("the case is not of this exercise")
    }

    /// Changes with anything, other than a case or a submission, that can change a verdict.
    pub fn fingerprint(&self) -> Result<&String> {
        self.fingerprint.get(|| {
            let (exercise, settings) = (self.judge.exercise, &self.judge.exercise.settings);
            let checker = match &settings.checker {
                Some(Tool::Program(path)) => Handin::read(&exercise.folder.join(path))?.digest(),
                other => format!("{other:?}"),
            };
            let functions: Vec<_> = settings.functions.iter().map(|function| &function.name).collect();
            let driver = self.driver.as_ref().map(|driver| &driver.fingerprint);
            let comparing = (settings.compare, settings.tolerance, settings.ignore_case, settings.input);
            let checking = (checker, settings.checker_protocol, &settings.checker_args);
            Ok(format!("{comparing:?} {checking:?} {functions:?} {driver:?} {:?}", settings.limits()))
        })
    }
}
