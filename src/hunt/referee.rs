//! Who says what the right answer to a new input is: the validator, the reference and the right examples.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::domain::Domain;
use super::shape::Shape;
use crate::course::{CaseSettings, Golden, Invocation, RIGHT_FOLDER};
use crate::fault::{self, Fault};
use crate::grade::{Built, CaseResult, Grader, Reference};
use crate::handin::{self, Handin, Scope};
use crate::judge::{Oracle, Test};
use crate::program::{Author, Plan};
use crate::runner::Outcome;
use crate::{files, parallel, text};

pub struct Referee<'a> {
    pub grader: &'a Grader<'a>,
    pub domain: Domain<'a>,
    reference: Reference,
}

/// A new input, with its right answer.
pub struct Question {
    pub test: Test,
    /// The reference's outputs, stdout first. An interactor needs none.
    pub answer: Vec<Golden>,
    /// What the reference took.
    pub cpu: Duration,
}

pub struct Failure {
    pub result: CaseResult,
    pub expected: Vec<u8>,
    pub outcome: Outcome,
}

impl Failure {
    /// The program could not even read the input. Unless something vouches for that, the input is the likelier culprit.
    pub fn is_of_reading(&self) -> bool {
        const COMPLAINTS: [&str; 7] = [
            "EOFError",
            "ValueError",
            "InputMismatchException",
            "NoSuchElementException",
            "NumberFormatException",
            "ParseIntError",
            "ParseFloatError",
        ];
        let said = String::from_utf8_lossy(&self.outcome.stderr);
        COMPLAINTS.iter().any(|complaint| said.contains(complaint))
    }
}

pub struct Example {
    /// From the exercise's folder.
    pub name: String,
    pub handin: Handin,
    pub plan: Plan,
}

/// The same, but with at most this much CPU time.
pub fn hurried(invocation: &Invocation, cpu: Duration) -> Invocation {
    let limits = invocation.settings.limits;
    let settings = CaseSettings {
        limits: if cpu < limits.cpu { limits.with_cpu(cpu) } else { limits },
        ..(*invocation.settings).clone()
    };
    Invocation { settings: Arc::new(settings), ..invocation.clone() }
}

/// The programs in `right/` or `wrong/` that are of this one of the exercise's programs.
pub fn examples(grader: &Grader, folder: &str, program: usize) -> Result<Vec<Example>> {
    let exercise = grader.exercise;
    let example = |path: std::path::PathBuf| {
        let handin = handin::read(&path, Scope::of(exercise)).ok().filter(|_| exercise.is_example(&path))?;
        let plan = grader.planner.plans(&handin, Author::Teacher).ok()?.swap_remove(program).ok()?;
        Some(Example { name: format!("{folder}/{}", files::name_of(&path)), handin, plan })
    };
    Ok(exercise.listed_in(folder)?.into_iter().filter_map(example).collect())
}

/// Those that build on this machine, each with its name.
pub fn right_programs(grader: &Grader, program: usize) -> Result<Vec<(String, Built)>> {
    let build =
        |example: &Example| Some((example.name.clone(), grader.build(&example.plan, program).ok()?.ok()?));
    Ok(parallel::map(&examples(grader, RIGHT_FOLDER, program)?, grader.machine.jobs, build)
        .into_iter()
        .flatten()
        .collect())
}

impl<'a> Referee<'a> {
    pub fn new(grader: &'a Grader<'a>, program: usize) -> Result<Self> {
        let reference = Reference::build(grader, program)?;
        Ok(Self { grader, reference, domain: Domain::build(grader.machine, grader.exercise, program)? })
    }

    /// `None` if the validator refuses the input, or it seems cut short. The reference must answer within `patience`.
    pub fn ask(
        &self,
        shape: &Shape,
        input: &[u8],
        patience: Duration,
    ) -> Result<Option<fault::Result<Question>>> {
        let invocation = shape.with(input);
        if self.domain.objection(input, &invocation.settings)?.is_some() {
            return Ok(None);
        }
        match self.question(invocation, patience) {
            Err(Fault::Machine(error)) => Err(error),
            Ok(question) if self.reads_past_the_end(shape, &question, patience)? => Ok(None),
            answered => Ok(Some(answered)),
        }
    }

    /// C reads on past the end without complaint. It shows when one more line changes the answer.
    fn reads_past_the_end(&self, shape: &Shape, question: &Question, patience: Duration) -> Result<bool> {
        let Some(line) = self.spare_line(shape)? else { return Ok(false) };
        Ok(!self.ignores(line, &question.test.invocation, &question.answer, patience))
    }

    fn ignores(&self, line: &[u8], invocation: &Invocation, answer: &[Golden], patience: Duration) -> bool {
        let longer = Invocation {
            input: [invocation.input.trim_ascii_end(), b"\n", line].concat(),
            ..invocation.clone()
        };
        self.question(longer, patience).is_ok_and(|question| question.answer == answer)
    }

    /// `None` unless the reference ignores it after each of a few cases. Where inputs are vouched for, none is needed.
    pub(super) fn spare_line<'s>(&self, shape: &'s Shape) -> Result<Option<&'s [u8]>> {
        const CASES_TRIED: usize = 4;
        let find = || -> Result<_> {
            let cases = shape
                .cases
                .iter()
                .take(CASES_TRIED)
                .filter(|case| !self.domain.vouches() && !case.settings.uses_interactor);
            let invocations = cases.map(|case| case.invocation()).collect::<Result<Vec<_>, _>>()?;
            let line = invocations.first().and_then(|first| text::lines(&first.input).next()).map(Vec::from);
            let ignores = |line: &[u8], invocation: &Invocation| {
                let asked = self.question(invocation.clone(), Duration::MAX);
                asked.is_ok_and(|question| self.ignores(line, invocation, &question.answer, Duration::MAX))
            };
            Ok(line.filter(|line| invocations.iter().all(|invocation| ignores(line, invocation))))
        };
        Ok(shape.spare_line.get(find)?.as_deref())
    }

    fn question(&self, invocation: Invocation, patience: Duration) -> fault::Result<Question> {
        let quick = hurried(&invocation, patience);
        if invocation.settings.uses_interactor {
            let oracle = Oracle::Interactor(Vec::new());
            let usage = self
                .reference
                .require_pass(self.grader, &Test { invocation: quick, oracle: oracle.clone() })?;
            return Ok(Question { test: Test { invocation, oracle }, answer: Vec::new(), cpu: usage.cpu });
        }
        let (answer, outcome) = self.reference.answer(self.grader, None, &quick)?;
        Ok(Question {
            test: Test { invocation, oracle: Oracle::Goldens(answer.clone()) },
            answer,
            cpu: outcome.usage.cpu,
        })
    }
}

/// Runs the program, or each of its marked functions that is `wanted`, up to the first failure. With none, returns
/// the longest time that a run took.
pub fn try_on(
    grader: &Grader,
    built: &Built,
    whole: &Test,
    cpu: Duration,
    wanted: &dyn Fn(&CaseResult) -> bool,
) -> fault::Result<Result<Duration, Failure>> {
    let mut longest = Duration::ZERO;
    for function in grader.parts(!built.functions.is_empty()) {
        let Ok(program) = built.part(function) else { continue };
        let test = grader.for_function(whole.clone(), function)?;
        let test = Test { invocation: hurried(&test.invocation, cpu), ..test };
        let (finding, outcome) = grader.run(program, function, &test)?;
        let function = function.map(|function| function.name.clone());
        let result = CaseResult { function, ..CaseResult::new(finding, &test.invocation, outcome.usage) };
        if !result.passed() && wanted(&result) {
            return Ok(Err(Failure { result, expected: test.expected_stdout().into(), outcome }));
        }
        longest = longest.max(outcome.usage.cpu);
    }
    Ok(Ok(longest))
}
