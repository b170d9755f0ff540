//! Building any program of one exercise, and running a test on it. Grading, hunting and checking all go through here.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::driver::Driver;
use crate::course::{
    Case, CaseSettings, Delivery, Exercise, Function, Invocation, RIGHT_FOLDER, Suite, Tool, WRONG_FOLDER,
};
use crate::handin::{self, Scope};
use crate::judge::{Judge, Oracle, Test};
use crate::program::{self, Author, Machine, Plan, Planner, Program};
use base::fault::{Blame, Fault, Result};
use base::finding::{BuildFailure, Cause, Finding};
use base::parallel::{Lazy, lock};
use base::{digest, files, golden};
use sandbox::Outcome;

type SharedCalls = Arc<Lazy<Vec<u8>>>;

pub struct Grader<'a> {
    pub machine: &'a Machine,
    pub exercise: &'a Exercise,
    pub judge: Judge<'a>,
    pub planner: Planner<'a>,
    driver: Option<Driver>,
    /// By the function and the invocation's digest. Each costs a run of the right version.
    expected_calls: Mutex<HashMap<(String, String), SharedCalls>>,
    /// By case and function.
    test_digests: Mutex<HashMap<(String, Option<String>), String>>,
    /// The programs and languages for which the exercise's own build line is known to work.
    working_builds: Mutex<Vec<(usize, String)>>,
    /// For each suite.
    pub(super) working_frameworks: Vec<Lazy<()>>,
}

pub struct Built {
    pub program: Program,
    /// The marked functions that it defines, each as a program of its own. Empty for a whole program.
    pub functions: Vec<(String, Program)>,
}

impl Built {
    /// The function, or without one the whole program.
    pub fn part(&self, function: Option<&Function>) -> Result<&Program, Finding> {
        let Some(function) = function else { return Ok(&self.program) };
        let found = self.functions.iter().find(|(name, _)| *name == function.name);
        found
            .map(|(_, program)| program)
            .ok_or_else(|| Finding::new(Cause::MissingFunction, say!("call.missing", name = function.name)))
    }
}

/// The file in a kit's case that holds a function's expected calls, since kits hold no right versions.
pub fn calls_file(function: &Function) -> String {
    format!("{}.snap", function.name)
}

/// A driver's calls are no conversation.
fn without_terminal(invocation: Invocation) -> Invocation {
    if invocation.settings.delivery != Delivery::Terminal {
        return invocation;
    }
    let settings = CaseSettings { delivery: Delivery::Stdin, ..(*invocation.settings).clone() };
    Invocation { settings: Arc::new(settings), ..invocation }
}

impl<'a> Grader<'a> {
    pub fn new(machine: &'a Machine, exercise: &'a Exercise) -> Result<Self> {
        let stage_driver = |path| Driver::stage(machine, exercise, path);
        Ok(Self {
            machine,
            exercise,
            judge: Judge::new(machine, exercise)?,
            planner: Planner::new(exercise)?,
            driver: exercise.settings.driver.as_deref().map(stage_driver).transpose()?,
            expected_calls: Mutex::default(),
            test_digests: Mutex::default(),
            working_builds: Mutex::default(),
            working_frameworks: exercise.suites.iter().map(|_| Lazy::default()).collect(),
        })
    }

    /// A failure is the program's own: its tools and the exercise's command have been seen to work.
    pub fn build(&self, plan: &Plan, index: usize) -> Result<Result<Built, BuildFailure>> {
        match program::build(self.machine, plan)? {
            Ok(program) => Ok(Ok(self.with_functions(program, plan)?)),
            Err(failure) => {
                program::try_language_of(self.machine, plan)?;
                let build = |right: &Plan| Ok(program::build(self.machine, right)?.map(drop));
                self.require_working_build(plan, index, &failure, &build).map(|()| Err(failure))
            }
        }
    }

    pub fn with_functions(&self, program: Program, plan: &Plan) -> Result<Built> {
        let functions = match &self.driver {
            Some(driver) => driver.functions_of(self.machine, self.exercise, &program, plan)?,
            None => Vec::new(),
        };
        Ok(Built { program, functions })
    }

    /// A misspelt flag, a missing library or a broken provided file would fail every student. So the
    /// exercise must be able to build something: a trivial program, the reference, or a right example.
    pub(super) fn require_working_build(
        &self,
        plan: &Plan,
        index: usize,
        failure: &BuildFailure,
        build: &dyn Fn(&Plan) -> Result<Result<(), BuildFailure>>,
    ) -> Result<()> {
        let has_provided = !self.exercise.programs[index].provided()?.is_empty();
        let takes_any_program =
            plan.own_build().is_some_and(|line| line.contains("{sources}") || line.contains("{main}"));
        let (mut working, key) = (lock(&self.working_builds), (index, plan.language.id.clone()));
        if !(has_provided || takes_any_program) || !plan.language.is_listed() || working.contains(&key) {
            return Ok(());
        }
        let mut known_right = self.known_right(plan, index)?;
        if !has_provided {
            let own = self.exercise.programs[index].commands(Some(&plan.language));
            known_right.splice(0..0, Plan::of_trial(&plan.language, own)?);
        }
        if known_right.is_empty() {
            return Ok(());
        }
        let mut complaint = failure.output.clone();
        for right in &known_right {
            match build(right)? {
                Ok(()) => {
                    working.push(key);
                    return Ok(());
                }
                Err(failure) if has_provided => complaint = failure.output,
                Err(_) => {}
            }
        }
        let what = plan.own_build().map_or("with its provided files, the exercise".into(), |line| {
            format!("the exercise's command `{line}`")
        });
        Err(Fault::course(format!(
            "{what} builds no {} program that is known to be right, so no one is blamed; \
             mend it, or put such a program in {RIGHT_FOLDER}/\n{complaint}",
            plan.language.name
        )))
    }

    /// The reference and the right examples that are in the language of `like`.
    pub(super) fn known_right(&self, like: &Plan, index: usize) -> Result<Vec<Plan>> {
        let (exercise, settings) = (self.exercise, &self.exercise.programs[index]);
        let reference =
            settings.reference.as_ref().and_then(Tool::program).map(|path| exercise.folder.join(path));
        let paths = reference.into_iter().chain(exercise.listed_in(RIGHT_FOLDER).blame_course()?);
        let handins = paths.filter_map(|path| handin::read(&path, Scope::of(exercise)).ok());
        let plans = handins.filter_map(|handin| self.planner.plan(&handin, index, Author::Teacher).ok());
        Ok(plans.filter(|plan| plan.language.id == like.language.id).collect())
    }

    /// The programs on which a student's tests must pass, the reference first.
    pub(super) fn right_programs(&self, suite: &Suite) -> Result<Vec<Plan>> {
        let settings = &self.exercise.programs[suite.program];
        let reference = settings.reference.as_ref().and_then(Tool::program);
        let reference = self.teachers_plan(reference.map_or(Path::new(""), |path| path), suite.program)?;
        self.known_right(&reference, suite.program)
    }

    /// The one that a student's tests are to catch, to pass `case`.
    pub(super) fn wrong_program(&self, case: &Case) -> Result<Plan> {
        self.teachers_plan(&Path::new(WRONG_FOLDER).join(case.short_name(&self.exercise.name)), case.program)
    }

    pub(super) fn teachers_plan(&self, path: &Path, program: usize) -> Result<Plan> {
        let handin = program::read_teachers(self.exercise, program, path);
        let plan = handin.and_then(|handin| self.planner.plan(&handin, program, Author::Teacher));
        plan.map_err(|fault| self.cannot_build(path, fault))
    }

    /// For the teacher's program at `path`.
    pub(super) fn cannot_build(&self, path: &Path, fault: Fault) -> Fault {
        fault.of_teacher().context(format!("cannot build {}", self.exercise.folder.join(path).display()))
    }

    /// What is marked apart: each function, or the whole program alone.
    pub fn parts(&self, by_function: bool) -> Vec<Option<&'a Function>> {
        if by_function { self.exercise.settings.functions.iter().map(Some).collect() } else { vec![None] }
    }

    /// The case, as a test of one function or of the whole program.
    pub fn test_of(&self, case: &Case, function: Option<&Function>) -> Result<Test> {
        let stored = function
            .filter(|function| function.right.is_none())
            .map(|function| case.folder.join(calls_file(function)));
        let Some(path) = stored.filter(|path| path.exists()) else {
            return self.for_function(Test::of(case)?, function);
        };
        let calls = golden::decode(&files::read(&path).blame_course()?);
        let calls =
            calls.map_err(|damage| Fault::course(format!("{} is damaged: {damage}", path.display())))?;
        Ok(Test { invocation: without_terminal(case.invocation()?), oracle: Oracle::Calls(calls) })
    }

    /// A function with a right version must make the calls that it makes. Any other must pass `whole`.
    pub fn for_function(&self, whole: Test, function: Option<&Function>) -> Result<Test> {
        let with_right_version = function.filter(|function| function.right.is_some());
        let (Some(driver), Some(function)) = (&self.driver, with_right_version) else { return Ok(whole) };
        let invocation = without_terminal(whole.invocation);
        let shared = lock(&self.expected_calls)
            .entry((function.name.clone(), invocation.digest()))
            .or_default()
            .clone();
        let calls =
            shared.get(|| driver.right_calls(self.machine, self.exercise, function, &invocation))?.clone();
        Ok(Test { invocation, oracle: Oracle::Calls(calls) })
    }

    /// The digest of [`Self::test_of`], as it was when first asked for.
    pub fn test_digest(&self, case: &Case, function: Option<&Function>) -> Result<String> {
        let key = (case.name.clone(), function.map(|function| function.name.clone()));
        if let Some(known) = lock(&self.test_digests).get(&key) {
            return Ok(known.clone());
        }
        let mut digest = self.test_of(case, function)?.digest();
        if let Some(suite) = case.suite.as_ref().filter(|suite| suite.is_students()) {
            let programs = self.right_programs(suite)?.into_iter().chain([self.wrong_program(case)?]);
            digest = digest::of_parts(programs.map(|plan| plan.digest()).chain([digest]));
        }
        lock(&self.test_digests).insert(key, digest.clone());
        Ok(digest)
    }

    /// `program` is the function's, if there is one.
    pub fn run(
        &self,
        program: &Program,
        function: Option<&Function>,
        test: &Test,
    ) -> Result<(Option<Finding>, Outcome)> {
        let (finding, outcome) = self.judge.run(program, test)?;
        if let Some((driver, function)) = self.driver.as_ref().zip(function) {
            driver.require_working(
                self.machine,
                self.exercise,
                &function.name,
                &test.invocation,
                &outcome,
            )?;
        }
        Ok((finding, outcome))
    }

    /// Changes with anything, other than a test or a program, that can change a verdict.
    pub fn fingerprint(&self) -> String {
        let functions: Vec<_> =
            self.exercise.settings.functions.iter().map(|function| &function.name).collect();
        let driver = self.driver.as_ref().map(|driver| &driver.fingerprint);
        let kinds: Vec<_> =
            self.exercise.programs.iter().map(|program| (program.is_called, program.is_library)).collect();
        let tables = ["language", "framework", "suite", "sources"].map(|key| self.exercise.keys().get(key));
        digest::of_value(&(
            self.judge.fingerprint(),
            functions,
            driver,
            &self.exercise.defaults.limits,
            kinds,
            tables,
        ))
    }
}
