//! Who says what the right answer to a new input is: the validator and the reference.

use std::time::Duration;

use anyhow::Result;

use super::domain::Domain;
use super::running::with_cpu_at_most;
use super::shape::Shape;
use base::fault::{self, Fault};
use base::text;
use engine::course::{Golden, Invocation};
use engine::grade::{Grader, Reference};
use engine::judge::{Oracle, Test};

pub struct AnswerKey<'a> {
    pub grader: &'a Grader<'a>,
    pub domain: Domain<'a>,
    reference: Reference,
}

/// A new input, with its right answer.
pub struct Solved {
    pub test: Test,
    /// What the reference took.
    pub cpu: Duration,
}

pub enum Reply {
    Solved(Solved),
    /// The validator refuses the input, or it seems cut short.
    NotAllowed,
    ReferenceFails(Fault),
}

/// The reference's outputs, stdout first. An interactor needs none.
pub fn goldens_of(test: &Test) -> &[Golden] {
    if let Oracle::Goldens(goldens) = &test.oracle { goldens } else { &[] }
}

impl<'a> AnswerKey<'a> {
    pub fn new(grader: &'a Grader<'a>, program: usize) -> Result<Self> {
        let reference = Reference::build(grader, program)?;
        Ok(Self { grader, reference, domain: Domain::build(grader.machine, grader.exercise, program)? })
    }

    /// The reference must answer within `patience`.
    pub fn ask(&self, shape: &Shape, input: &[u8], patience: Duration) -> Result<Reply> {
        let solved = match self.ask_in_haste(shape, input, patience)? {
            Reply::Solved(solved) => solved,
            other => return Ok(other),
        };
        // C reads on past the end without complaint. It shows when one more line changes the answer.
        let is_cut_short =
            self.spare_line(shape)?.is_some_and(|line| !self.ignores(line, &solved.test, patience));
        Ok(if is_cut_short { Reply::NotAllowed } else { Reply::Solved(solved) })
    }

    /// The same, but an input that is cut short gets by. It is for choosing which inputs to `ask` about.
    pub fn ask_in_haste(&self, shape: &Shape, input: &[u8], patience: Duration) -> Result<Reply> {
        let invocation = shape.with_input(input);
        if !self.domain.allows_drawn(input, &invocation.settings)? {
            return Ok(Reply::NotAllowed);
        }
        match self.solve(invocation, patience) {
            Ok(solved) => Ok(Reply::Solved(solved)),
            Err(Fault::Machine(error)) => Err(error),
            Err(fault) => Ok(Reply::ReferenceFails(fault)),
        }
    }

    /// Whether the reference still gives the same answer with `line` added to the input.
    fn ignores(&self, line: &[u8], test: &Test, patience: Duration) -> bool {
        let input = [test.invocation.input.trim_ascii_end(), b"\n", line].concat();
        let longer = self.solve(Invocation { input, ..test.invocation.clone() }, patience);
        longer.is_ok_and(|longer| goldens_of(&longer.test) == goldens_of(test))
    }

    /// A line that the reference ignores when it is added to each of a few cases. `None` if there is no such line, or
    /// if inputs are vouched for and so need no such test.
    pub(super) fn spare_line<'s>(&self, shape: &'s Shape) -> Result<Option<&'s [u8]>> {
        const CASES_TRIED: usize = 4;
        let find = || -> Result<_> {
            let cases = shape.cases.iter().take(CASES_TRIED);
            let cases = cases.filter(|case| !self.domain.vouches() && !case.settings.uses_interactor);
            let invocations = cases.map(|case| case.invocation()).collect::<Result<Vec<_>, _>>()?;
            let line = invocations.first().and_then(|first| text::lines(&first.input).next()).map(Vec::from);
            let ignores = |line: &[u8], invocation: &Invocation| {
                let solved = self.solve(invocation.clone(), Duration::MAX);
                solved.is_ok_and(|solved| self.ignores(line, &solved.test, Duration::MAX))
            };
            Ok(line.filter(|line| invocations.iter().all(|invocation| ignores(line, invocation))))
        };
        Ok(shape.spare_line.get(find)?.as_deref())
    }

    fn solve(&self, invocation: Invocation, patience: Duration) -> fault::Result<Solved> {
        let quick = with_cpu_at_most(&invocation, patience);
        let (oracle, usage) = if invocation.settings.uses_interactor {
            let test = Test { invocation: quick, oracle: Oracle::Interactor(Vec::new()) };
            let usage = self.reference.require_pass(self.grader, test.clone())?;
            (test.oracle, usage)
        } else {
            let (goldens, outcome) = self.reference.answer(self.grader, None, &quick)?;
            (Oracle::Goldens(goldens), outcome.usage)
        };
        Ok(Solved { test: Test { invocation, oracle }, cpu: usage.cpu })
    }
}
