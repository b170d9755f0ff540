//! Who says what the right answer to a new input is: the validator and the reference.

use std::time::Duration;

use anyhow::Result;

use super::attempt::with_cpu_at_most;
use super::domain::Domain;
use super::shape::Shape;
use base::fault::{self, Fault};
use base::text;
use engine::course::{Golden, Invocation};
use engine::grade::{Grader, Reference};
use engine::judge::{Oracle, Test};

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
        let invocation = shape.with_input(input);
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

    /// Whether the reference still gives `answer` with `line` added to the input.
    fn ignores(&self, line: &[u8], invocation: &Invocation, answer: &[Golden], patience: Duration) -> bool {
        let longer = Invocation {
            input: [invocation.input.trim_ascii_end(), b"\n", line].concat(),
            ..invocation.clone()
        };
        self.question(longer, patience).is_ok_and(|question| question.answer == answer)
    }

    /// A line that the reference ignores when it is added to each of a few cases. `None` if there is no such line, or
    /// if inputs are vouched for and so need no such test.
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
        let quick = with_cpu_at_most(&invocation, patience);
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
