//! Putting one new input to the reference, the right examples, the class and the other suspects.

use std::time::Duration;

use anyhow::Result;

use super::findings::Dispute;
use super::suspects::{Kind, Suspect, failure_of, patience_for};
use crate::hunt::{self, Failure, Question, Referee, Shape};
use base::fault::{self, Blame, Fault};
use base::finding::{Output, Verdict};
use engine::course::Golden;
use engine::grade::Built;

/// With nothing to vouch for an input, this share of the programs must agree on it: three in four.
const NEARLY_ALL: (usize, usize) = (3, 4);
/// An input that takes the reference longer is no small case.
const LONGEST_ANSWER: Duration = Duration::from_secs(1);
const ANSWERS_COMPARED: usize = 4;

pub struct Panel<'a> {
    pub referee: Referee<'a>,
    /// Each must pass an input for it to be used.
    pub rights: Vec<(String, Built)>,
    /// The place among them of the mutants' original, unless that is the reference.
    pub original: Option<usize>,
    pub suspects: Vec<Suspect>,
}

pub enum Hearing {
    /// It is outside what the exercise allows, or may well be.
    Refused,
    Disputed(Dispute),
    Heard(Heard),
}

pub struct Heard {
    pub question: Question,
    /// Places among the suspects.
    pub caught: Vec<usize>,
}

/// How long a right program may take on a new input.
fn patience_with(shape: &Shape) -> Duration {
    LONGEST_ANSWER.min(shape.with_input(&[]).settings.limits.cpu / 2)
}

/// An input on which the exercise's checker or driver breaks down would make a bad case.
fn unless_unjudged<T>(result: fault::Result<T>, refusal: T) -> Result<T> {
    match result {
        Err(Fault::Course(_)) => Ok(refusal),
        other => Ok(other?),
    }
}

impl Panel<'_> {
    pub fn jobs(&self) -> usize {
        self.referee.grader.machine.jobs
    }

    /// The places of the hand-ins among the suspects.
    pub fn witnesses(&self) -> Vec<usize> {
        (0..self.suspects.len()).filter(|&suspect| self.suspects[suspect].kind == Kind::Handin).collect()
    }

    /// How many are taken to be right until an input shows otherwise, the reference included.
    pub fn programs(&self) -> usize {
        1 + self.rights.len() + self.witnesses().len()
    }

    /// The reference's stdout, unless the input is refused.
    pub fn answer(&self, shape: &Shape, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let asked = self.referee.ask(shape, input, patience_with(shape))?;
        Ok(asked.and_then(Result::ok).map(|question| question.test.expected_stdout().into()))
    }

    /// Also returns how long a mutant may take. `None` if the input is refused, or too slow for the mutants' original.
    fn ask(&self, shape: &Shape, input: &[u8]) -> fault::Result<Option<(Question, Duration)>> {
        let patience = patience_with(shape);
        let Some(Ok(question)) = self.referee.ask(shape, input, patience).blame_machine()? else {
            return Ok(None);
        };
        let mut time = question.cpu;
        if let Some(original) = self.original {
            match hunt::try_on(self.referee.grader, &self.rights[original].1, &question.test, patience)? {
                Ok(taken) => time = taken,
                Err(failure) if failure.result.verdict() == Verdict::Timeout => return Ok(None),
                Err(_) => {}
            }
        }
        Ok(Some((question, patience_for(time))))
    }

    fn failure(
        &self,
        suspect: usize,
        question: &Question,
        patience: Duration,
    ) -> fault::Result<Option<Failure>> {
        let Suspect { kind, built: Some(built), .. } = &self.suspects[suspect] else { return Ok(None) };
        failure_of(self.referee.grader, built, &question.test, kind.time_allowed(patience))
    }

    /// A quick look, which stops at the first of `suspects` that passes.
    pub fn catches_all(&self, shape: &Shape, input: &[u8], suspects: &[usize]) -> Result<bool> {
        unless_unjudged(self.fails_all(shape, input, suspects), false)
    }

    fn fails_all(&self, shape: &Shape, input: &[u8], suspects: &[usize]) -> fault::Result<bool> {
        let Some((question, patience)) = self.ask(shape, input)? else { return Ok(false) };
        for &suspect in suspects {
            if self.failure(suspect, &question, patience)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Every witness is run, and of the other suspects those that are `wanted`.
    pub fn hear(&self, shape: &Shape, input: &[u8], wanted: &dyn Fn(usize) -> bool) -> Result<Hearing> {
        unless_unjudged(self.hear_all(shape, input, wanted), Hearing::Refused)
    }

    fn hear_all(
        &self,
        shape: &Shape,
        input: &[u8],
        wanted: &dyn Fn(usize) -> bool,
    ) -> fault::Result<Hearing> {
        let Some((question, patience)) = self.ask(shape, input)? else { return Ok(Hearing::Refused) };
        let (mut caught, mut dissent) = (Vec::new(), Vec::new());
        for witness in self.witnesses() {
            dissent.extend(self.failure(witness, &question, patience)?.map(|failure| (witness, failure)));
        }
        if !self.referee.domain.vouches() && dissent.iter().any(|(_, failure)| failure.could_not_read_input())
        {
            return Ok(Hearing::Refused);
        }
        if let Some(dispute) = self.dispute_by_class(&question, &dissent) {
            return Ok(Hearing::Disputed(dispute));
        }
        let agreed = self.programs() - dissent.len();
        if !self.referee.domain.vouches() && agreed * NEARLY_ALL.1 < self.programs() * NEARLY_ALL.0 {
            return Ok(Hearing::Refused);
        }
        for suspect in (0..self.suspects.len())
            .filter(|&suspect| self.suspects[suspect].kind != Kind::Handin && wanted(suspect))
        {
            caught.extend(self.failure(suspect, &question, patience)?.map(|_| suspect));
        }
        caught.extend(dissent.iter().map(|(witness, _)| witness));
        caught.sort_unstable();
        if caught.iter().any(|&suspect| wanted(suspect))
            && let Some(objection) = self.objection_by_rights(&question)?
        {
            return Ok(objection);
        }
        Ok(Hearing::Heard(Heard { question, caught }))
    }

    /// `None` if every right example passes.
    fn objection_by_rights(&self, question: &Question) -> fault::Result<Option<Hearing>> {
        for (name, right) in &self.rights {
            let Some(failure) = failure_of(self.referee.grader, right, &question.test, Duration::MAX)? else {
                continue;
            };
            if self.referee.domain.vouches() && failure.result.verdict() == Verdict::WrongOutput {
                return Ok(Some(Hearing::Disputed(dispute(question, &failure, vec![name.clone()], false))));
            }
            return Ok(Some(Hearing::Refused));
        }
        Ok(None)
    }

    /// Where most of the witnesses give one same other answer.
    fn dispute_by_class(&self, question: &Question, dissent: &[(usize, Failure)]) -> Option<Dispute> {
        let answered: Vec<_> =
            dissent.iter().filter(|(_, failure)| failure.result.verdict() == Verdict::WrongOutput).collect();
        let is_most = |count: usize| count > 1 && 2 * count > self.witnesses().len();
        answered.iter().take(ANSWERS_COMPARED).filter(|_| is_most(answered.len())).find_map(|(_, theirs)| {
            let golden = Golden { output: Output::Stdout, bytes: theirs.outcome.stdout.clone() };
            let agrees = |other: &Failure| {
                let judged = || {
                    self.referee.grader.judge.judge_output(
                        &question.test.invocation,
                        &golden,
                        &other.outcome.stdout,
                        &[],
                    )
                };
                other.outcome.stdout == golden.bytes || matches!(judged(), Ok(None))
            };
            let allies = answered.iter().filter(|(_, other)| agrees(other));
            let names: Vec<_> = allies.map(|(witness, _)| self.suspects[*witness].name.clone()).collect();
            is_most(names.len()).then(|| dispute(question, theirs, names, true))
        })
    }
}

fn dispute(question: &Question, failure: &Failure, against: Vec<String>, by_class: bool) -> Dispute {
    Dispute {
        input: question.test.invocation.input.clone(),
        expected: failure.expected.clone(),
        actual: failure.outcome.stdout.clone(),
        against,
        by_class,
        beyond_cases: false,
    }
}
