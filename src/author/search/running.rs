//! Building a program, and running a test on it. No other part of a search does either.

use std::sync::Arc;
use std::time::Duration;

use base::digest::Digested;
use base::fault::{Blame, Result};
use base::files;
use base::messages::Lang;
use engine::course::{CaseSettings, Invocation};
use engine::grade::{CaseResult, Grader, Options};
use engine::handin::{self, Handin, Scope};
use engine::judge::Test;
use engine::program::{Author, Build, Plan};
use engine::trial::{BuildWhole, Judged, RunTest, Start, Subject, WatchTest};
use sandbox::Outcome;

/// A program that is yet to be built.
pub struct Planned {
    pub name: String,
    pub handin: Handin,
    pub plan: Plan,
}

pub struct Runnable<'a> {
    grader: &'a Grader<'a>,
    subject: Box<Subject>,
    /// The marked functions that it defines. Empty for a whole program.
    functions: Vec<String>,
}

pub struct Failure {
    pub result: CaseResult,
    pub expected: Vec<u8>,
    pub outcome: Outcome,
}

/// How a program did on one test.
pub struct Ran {
    /// The longest that one run took.
    pub cpu: Duration,
    pub failure: Option<Failure>,
}

impl Planned {
    /// `None` unless `handin` holds this one of the exercise's programs.
    pub fn of(grader: &Grader, name: String, handin: Handin, program: usize, author: Author) -> Option<Self> {
        let plans = match author {
            Author::Student => grader.plans(&handin, Options::new(&grader.exercise.samples(), 1)),
            Author::Teacher => grader.planner.plans(&handin, author),
        };
        let plan = plans.ok()?.swap_remove(program).ok()?;
        Some(Self { name, handin, plan })
    }

    /// Those in the exercise's `folder`, which is `right` or `wrong`, named by their paths from there.
    pub fn examples(grader: &Grader, folder: &str, program: usize) -> Result<Vec<Self>> {
        let exercise = grader.exercise;
        let paths =
            exercise.listed_in(folder).blame_course()?.into_iter().filter(|path| exercise.is_example(path));
        let example = |path: std::path::PathBuf| {
            let handin = handin::read(&path, Scope::of(exercise)).ok()?;
            Self::of(grader, format!("{folder}/{}", files::name_of(&path)), handin, program, Author::Teacher)
        };
        Ok(paths.filter_map(example).collect())
    }
}

impl<'a> Runnable<'a> {
    fn try_to_build(grader: &'a Grader<'a>, plan: &Plan) -> Result<Build<Self>> {
        let subject = Box::new(grader.subject(plan.clone())?);
        Ok(subject.execute(&BuildWhole)?.map(|functions| Self { grader, subject, functions }))
    }

    /// `None` if it does not build.
    pub fn build(grader: &'a Grader<'a>, plan: &Plan) -> Result<Option<Self>> {
        Self::try_to_build(grader, plan).map(Build::ready)
    }

    /// A failure to build is an error, in `lang` if it is the program's own fault.
    pub fn require(grader: &'a Grader<'a>, plan: &Plan, lang: Lang) -> anyhow::Result<Self> {
        match Self::try_to_build(grader, plan)? {
            Build::Ready(built) => Ok(built),
            Build::Failed(failure) => anyhow::bail!("{}\n{}", failure.message.words(lang), failure.output),
        }
    }

    /// Whether it is marked by its functions, and lacks one.
    pub fn lacks_a_function(&self) -> bool {
        (1..self.grader.exercise.settings.functions.len()).contains(&self.functions.len())
    }

    /// If `function` is one of its marked functions, no other is run from now on.
    pub fn narrow_to(&mut self, function: &str) {
        if self.functions.iter().any(|name| name == function) {
            self.functions = vec![function.into()];
        }
    }

    /// Runs the program, or each of its marked functions, up to the first failure. With `like`, only the same kind of
    /// mistake is a failure.
    pub fn run(&self, whole: &Test, most_cpu: Duration, like: Option<&CaseResult>) -> Result<Ran> {
        let (grader, mut cpu) = (self.grader, Duration::ZERO);
        let parts = grader.parts(!self.functions.is_empty()).into_iter();
        let parts = parts.filter(|part| part.is_none_or(|function| self.functions.contains(&function.name)));
        for function in parts {
            let test = grader.for_function(whole.clone(), function)?;
            let test =
                Digested::new(Test { invocation: with_cpu_at_most(&test.invocation, most_cpu), ..test });
            let task = WatchTest(RunTest::new(grader.machine, Start::of_whole(function), &test));
            let (Judged { finding, .. }, Some(outcome)) = self.subject.execute(&task)? else { continue };
            let function = function.map(|function| function.name.clone());
            let result = CaseResult { function, ..CaseResult::new(finding, &test.invocation, outcome.usage) };
            cpu = cpu.max(outcome.usage.cpu);
            let is_like = |like: &CaseResult| like.kind_of_mistake() == result.kind_of_mistake();
            if !result.passed() && like.is_none_or(is_like) {
                let expected = test.expected_stdout().into();
                return Ok(Ran { cpu, failure: Some(Failure { result, expected, outcome }) });
            }
        }
        Ok(Ran { cpu, failure: None })
    }
}

pub fn with_cpu_at_most(invocation: &Invocation, cpu: Duration) -> Invocation {
    let limits = invocation.settings.limits;
    let limits = if cpu < limits.cpu { limits.with_cpu(cpu) } else { limits };
    let settings = CaseSettings { limits, ..(*invocation.settings).clone() };
    Invocation { settings: Arc::new(settings), ..invocation.clone() }
}
