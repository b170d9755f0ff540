//! One exercise, made ready on one machine. It turns cases into trials, and plans into the subjects of those.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use base::digest::{self, Digested};
use base::fault::{Blame, Fault, Result};
use base::parallel::{Lazy, LazyMap, lock};
use base::{files, golden};
use sandbox::InputFile;

use super::teachers;
use crate::course::{Case, CaseSettings, Delivery, Exercise, Function, Invocation, Kind, Suite};
use crate::judge::{Judge, Oracle, Test};
use crate::program::{AUTOGRADER_FOLDER, Build, Machine, Plan, Planner};
use crate::transcript::{Posed, Store};
use crate::trial::{
    Autograded, BuildCheck, Built, CodeCases, Driver, Given, Setup, Start, Subject, SuiteTests,
};

/// A class is graded on tests that were read once, up to this many bytes of them.
const MOST_BYTES_HELD: usize = 256 << 20;

type SharedTest = Arc<Digested<Test>>;

pub struct Grader<'a> {
    pub machine: &'a Machine,
    pub exercise: &'a Exercise,
    pub judge: Arc<Judge>,
    pub planner: Planner<'a>,
    driver: Option<Arc<Driver>>,
    cache: Option<PathBuf>,
    /// By the program's index.
    setups: LazyMap<usize, Arc<Setup>>,
    /// By the program's index, and whether the cases are hidden.
    code_cases: LazyMap<(usize, bool), Arc<Digested<CodeCases>>>,
    /// By the suite's index.
    suite_tests: LazyMap<usize, Arc<Digested<SuiteTests>>>,
    /// By the function and the invocation's digest. Each costs a run of the right version.
    expected_calls: LazyMap<(String, String), Vec<u8>>,
    held: Mutex<HeldTests>,
    /// By the case and the function.
    posed: LazyMap<(String, Option<String>), Arc<Posed>>,
    /// What each autograder gives the reference, by the suite's index.
    pub(super) autograded_references: LazyMap<usize, Arc<Autograded>>,
    /// What students' tests run on, by the program's index: the right programs, and a wrong one by its name.
    pub(super) right_subjects: LazyMap<usize, Arc<[Subject]>>,
    pub(super) wrong_subjects: LazyMap<(usize, String), Arc<Subject>>,
    pub(super) yardsticks: super::measuring::Yardsticks,
}

#[derive(Default)]
struct HeldTests {
    /// By the case and the function.
    tests: HashMap<(String, Option<String>), SharedTest>,
    bytes: usize,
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
        let stage_driver = |path| Driver::stage(machine, exercise, path).map(Arc::new);
        Ok(Self {
            machine,
            exercise,
            judge: Arc::new(Judge::new(machine, exercise)?),
            planner: Planner::new(exercise)?,
            driver: exercise.settings.driver.as_deref().map(stage_driver).transpose()?,
            cache: None,
            setups: LazyMap::default(),
            code_cases: LazyMap::default(),
            suite_tests: LazyMap::default(),
            expected_calls: LazyMap::default(),
            held: Mutex::default(),
            posed: LazyMap::default(),
            autograded_references: LazyMap::default(),
            right_subjects: LazyMap::default(),
            wrong_subjects: LazyMap::default(),
            yardsticks: Default::default(),
        })
    }

    /// Keeps each trial's answer in `folder`, and takes it from there when the same trial comes again.
    pub fn caching_in(self, folder: &Path) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Where it keeps transcripts. `None` unless it has a cache.
    pub fn store(&self) -> Option<Store> {
        self.cache.as_deref().map(Store::of_cache)
    }

    /// All that the case gives and expects. `store` is its own, and gets the contents.
    pub fn posed(&self, store: &Store, case: &Case, function: Option<&Function>) -> Result<Arc<Posed>> {
        self.posed.get((case.name.clone(), function.map(|function| function.name.clone())), || {
            let tests = match case.kind() {
                Kind::Whole | Kind::Code => Vec::new(),
                Kind::Appended(file) => vec![InputFile::plain(&file.name, &*file.text)],
                Kind::Suite(suite) | Kind::Autograder(suite) => suite.files()?.to_vec(),
                Kind::StudentsTests(_) => {
                    let wrong = self.wrong_subject(case)?;
                    let sources = wrong.plan.units.iter().map(|unit| &unit.source);
                    sources.map(|source| InputFile::plain(&source.path, &*source.text)).collect()
                }
            };
            Posed::new(store, case, &*self.test_of(case, function)?, &tests).map(Arc::new)
        })
    }

    pub(super) fn setup(&self, program: usize) -> Result<Arc<Setup>> {
        self.setups.get(program, || {
            let (exercise, mut headers) = (self.exercise.clone(), Vec::new());
            for suite in exercise.suites.iter().filter(|suite| suite.program == program) {
                let files = suite.files()?.iter().filter(|file| !suite.framework.owns(&file.name));
                headers.extend(files.filter(|file| exercise.languages.is_header(&file.name)).cloned());
            }
            let settings = exercise.programs[program].clone();
            let asked = teachers::names_asked(&self.planner, &exercise, program);
            let given =
                Given { settings, headers, asked, judge: self.judge.clone(), driver: self.driver.clone() };
            Ok(Arc::new(Setup {
                machine: self.machine.clone(),
                given: Digested::new(given),
                folder: exercise.folder.clone(),
                cache: self.cache.clone(),
                store: self.store(),
                plan_right_programs: Box::new(move || teachers::right_plans(&exercise, program)),
                right_programs: Lazy::default(),
            }))
        })
    }

    /// Nothing is built yet.
    pub fn subject(&self, plan: Plan) -> Result<Subject> {
        Subject::new(self.setup(plan.program)?, plan)
    }

    /// The first trial of any subject.
    pub fn check_build(&self, subject: &Subject) -> Result<Build<Built>> {
        let calls_it = |case: &&Case| {
            case.program == subject.plan.program
                && matches!(case.kind(), Kind::Code | Kind::Appended(_) | Kind::Suite(_))
        };
        let calls = self.exercise.cases.iter().filter(calls_it);
        let first_call = match calls.min_by_key(|case| (case.hidden, case.suite.is_some())) {
            Some(case) => Some((self.start_of(case, None)?, case.hidden)),
            None => None,
        };
        subject.execute(&BuildCheck { first_call })
    }

    /// How `case` starts its program, or that one of its marked functions.
    pub fn start_of(&self, case: &Case, function: Option<&Function>) -> Result<Start> {
        Ok(match case.kind() {
            Kind::Whole => Start::of_whole(function),
            Kind::Code => {
                let number = self.built_with(case).position(|other| other.name == case.name);
                Start::Code(self.code_cases(case)?, number.unwrap_or_default())
            }
            Kind::Appended(file) => Start::Appended(Arc::new(file.clone())),
            Kind::Suite(suite) | Kind::StudentsTests(suite) | Kind::Autograder(suite) => {
                Start::Suite(self.suite_tests(suite)?)
            }
        })
    }

    /// The cases whose code goes into one build with that of `case`.
    fn built_with(&self, case: &Case) -> impl Iterator<Item = &Case> {
        self.exercise.cases.iter().filter(|other| {
            matches!(other.kind(), Kind::Code) && other.program == case.program && other.hidden == case.hidden
        })
    }

    fn code_cases(&self, case: &Case) -> Result<Arc<Digested<CodeCases>>> {
        // One whose input cannot be read is left out, and says so when its own turn comes.
        case.invocation()?;
        self.code_cases.get((case.program, case.hidden), || {
            let read = |(number, case): (usize, &Case)| Some((number, case.invocation().ok()?.input));
            let inputs: BTreeMap<_, _> = self.built_with(case).enumerate().filter_map(read).collect();
            let settings = &self.exercise.programs[case.program];
            Ok(Arc::new(Digested::new(CodeCases::new(self.machine, settings, case.hidden, inputs))))
        })
    }

    pub(super) fn suite_tests(&self, suite: &Arc<Suite>) -> Result<Arc<Digested<SuiteTests>>> {
        self.suite_tests.get(suite.index, || {
            let settings = &self.exercise.programs[suite.program];
            Ok(Arc::new(Digested::new(SuiteTests::new(self.machine, settings, suite, &[])?)))
        })
    }

    /// Fails unless a trivial test passes in the suite's framework.
    pub fn try_framework(&self, suite: &Suite) -> Result<()> {
        if suite.is_autograder() {
            return suite.autograder_source().and_then(|_| {
                self.machine.runner.protection().require_own_root(AUTOGRADER_FOLDER).blame_machine()
            });
        }
        self.setup(suite.program)?.try_framework(suite)
    }

    /// What is marked apart: each function, or the whole program alone.
    pub fn parts(&self, by_function: bool) -> Vec<Option<&'a Function>> {
        if by_function { self.exercise.settings.functions.iter().map(Some).collect() } else { vec![None] }
    }

    /// The case, as a test of one function or of the whole program.
    pub fn test_of(&self, case: &Case, function: Option<&Function>) -> Result<SharedTest> {
        let key = (case.name.clone(), function.map(|function| function.name.clone()));
        if let Some(known) = lock(&self.held).tests.get(&key) {
            return Ok(known.clone());
        }
        let test = Arc::new(Digested::new(self.read_test(case, function)?));
        let mut held = lock(&self.held);
        if self.cache.is_some() && held.bytes + test.size() <= MOST_BYTES_HELD {
            held.bytes += test.size();
            held.tests.insert(key, test.clone());
        }
        Ok(test)
    }

    fn read_test(&self, case: &Case, function: Option<&Function>) -> Result<Test> {
        let without_right_version = function.filter(|function| function.right.is_none());
        let stored = without_right_version.map(|function| case.folder.join(calls_file(function)));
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
        let (Some(driver), Some(Function { name, .. })) = (&self.driver, with_right_version) else {
            return Ok(whole);
        };
        let invocation = without_terminal(whole.invocation);
        let record = || driver.right_calls(self.machine, name, &invocation);
        let calls = self.expected_calls.get((name.clone(), invocation.digest()), record)?;
        Ok(Test { invocation, oracle: Oracle::Calls(calls) })
    }

    /// Of all that the course brings to these cases. It reads each, so a bad golden is found here.
    pub fn digest_of(&self, cases: &[&Case]) -> Result<String> {
        let mut parts = vec![self.exercise.keys().to_string()];
        for case in cases {
            let teachers = match case.kind() {
                Kind::StudentsTests(suite) => {
                    let (rights, wrong) = (self.right_subjects(suite.program)?, self.wrong_subject(case)?);
                    rights.iter().chain([&*wrong]).map(|subject| subject.plan.clone()).collect()
                }
                _ => Vec::new(),
            };
            let (setup, test) = (self.setup(case.program)?, self.test_of(case, None)?);
            let points = format!("{} {:?}", case.share, case.settings.deduction);
            parts.push(digest::of_hashed(&(&case.name, points, &setup.given, test, &case.suite, teachers)));
        }
        Ok(digest::of_parts(parts))
    }
}
