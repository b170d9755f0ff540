//! Trying one new input on the reference, the right examples and the suspects.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result};
use regex::bytes::regex;

use super::Goal;
use super::answers::{AnswerKey, Reply, Solved};
use super::inputs::Inputs;
use super::running::{Failure, Planned, Ran, Runnable};
use super::shape::Shape;
use base::fault::{self, Fault};
use base::finding::{Cause, Output, Verdict};
use base::{digest, parallel, text};
use engine::course::{Golden, Invocation, RIGHT_FOLDER, Tool};
use engine::grade::{CaseResult, Grader};
use engine::judge::Test;

/// With nothing to vouch for an input, this share of the programs must agree on it: three in four.
const NEARLY_ALL: (usize, usize) = (3, 4);
/// An input that takes the reference longer is no small case.
const LONGEST_ANSWER: Duration = Duration::from_secs(1);
const ANSWERS_COMPARED: usize = 4;
/// A mutant that loops for ever must not cost a whole time limit.
const SLOWER_THAN_THE_ORIGINAL: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The one program of a hunt.
    Submission,
    /// A hand-in that passes every case. Together, these can outvote the reference.
    Witness,
    Mutant,
    KnownWrong,
}

pub struct Suspect<'a> {
    pub name: String,
    pub role: Role,
    /// `None` for a library, which only the cases can call.
    pub program: Option<Runnable<'a>>,
}

/// The programs that are compared on each input.
pub struct Comparison<'a> {
    pub goal: Goal,
    pub key: AnswerKey<'a>,
    pub suspects: Vec<Suspect<'a>>,
    /// Each must pass an input for it to be used.
    rights: Vec<(String, Runnable<'a>)>,
    /// The index among them of the mutants' original, unless that is the reference.
    original: Option<usize>,
    /// What [`words_digest`] makes of each hidden case's input, where a student will see the input that is found.
    hidden_inputs: HashSet<String>,
    /// How many inputs were dropped since too few programs agree on them.
    pub undecided: AtomicUsize,
}

/// Whom an input is to catch, by their indices among the suspects.
#[derive(Clone, Copy)]
pub enum Wanted<'w> {
    /// Any of these. Students' programs are run in any case.
    Any(&'w [usize]),
    /// Each of these, or the input is dropped.
    All(&'w [usize]),
    /// The one suspect, by this kind of mistake.
    Like(&'w CaseResult),
    /// As `Any`, but none is a mutant, and the input is of use even if it catches none.
    Regardless(&'w [usize]),
    /// The same, for one that is too large to run a whole class on.
    Large(&'w [usize]),
}

/// An input that is allowed, and how the programs did on it.
pub struct Tried {
    pub test: Test,
    /// The indices of the suspects that fail, in order. With a dispute there are none.
    pub caught: Vec<usize>,
    /// That of one who disputes it, or else of the first student's program that is caught.
    pub failure: Option<Failure>,
    pub dispute: Option<Opponents>,
    /// How many of those that were run are taken to be right until an input shows otherwise, the reference included.
    pub voters: usize,
    /// The statement may well rule it out, so it shows nobody to be wrong.
    pub is_beyond_cases: bool,
}

/// Those who contradict the reference: most of the witnesses, or else one right example.
pub struct Opponents {
    pub names: Vec<String>,
    pub are_witnesses: bool,
}

/// The failures so far, on one input.
#[derive(Default)]
struct Failures {
    caught: BTreeSet<usize>,
    /// Only these are looked at again.
    of_students: Vec<(usize, Failure)>,
}

/// How long a mutant may take, where its original took `time`.
pub fn patience_for(time: Duration) -> Duration {
    (time * SLOWER_THAN_THE_ORIGINAL).max(LEAST_PATIENCE)
}

/// A case that a right program only just passes would fail others.
pub(super) fn half_the_limit(invocation: &Invocation) -> Duration {
    invocation.settings.limits.cpu / 2
}

impl Role {
    fn is_students(self) -> bool {
        matches!(self, Self::Submission | Self::Witness)
    }

    /// Only a mutant is held to less than the case's own limit.
    pub fn time_allowed(self, for_a_mutant: Duration) -> Duration {
        if self == Self::Mutant { for_a_mutant } else { Duration::MAX }
    }
}

impl Tried {
    pub fn is_disputed_by_witnesses(&self) -> bool {
        self.dispute.as_ref().is_some_and(|opponents| opponents.are_witnesses)
    }

    pub fn input(&self) -> &[u8] {
        &self.test.invocation.input
    }

    fn disputed(self, failure: Failure, names: Vec<String>, are_witnesses: bool) -> Self {
        Self { failure: Some(failure), dispute: Some(Opponents { names, are_witnesses }), ..self }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(goal: Goal, key: AnswerKey<'a>, suspects: Vec<Suspect<'a>>) -> Self {
        let secret =
            key.grader.exercise.cases.iter().filter(|case| case.hidden && goal == Goal::FailingInput);
        let inputs = secret.filter(|case| case.runs_whole_program()).flat_map(|case| case.invocation());
        let hidden_inputs = inputs.map(|invocation| words_digest(&invocation.input)).collect();
        Self { goal, key, suspects, rights: Vec::new(), original: None, hidden_inputs, undecided: 0.into() }
    }

    /// Returns the names of those that do not build on this machine. `original` names the mutants' original.
    pub fn add_right_examples(&mut self, program: usize, original: Option<&str>) -> Result<Vec<String>> {
        let (grader, mut unbuilt) = (self.grader(), Vec::new());
        let reference = grader.exercise.programs[program].reference.as_ref().and_then(Tool::program);
        let place = |path: &Path| grader.exercise.folder.join(path);
        let mut examples = Planned::examples(grader, RIGHT_FOLDER, program)?;
        // The reference may lie among them, and has one vote all the same.
        examples.retain(|own| reference.is_none_or(|path| place(path) != place(own.name.as_ref())));
        let built =
            parallel::map(&examples, self.jobs(), |own| Runnable::build(grader, &own.plan).ok().flatten());
        for (example, built) in examples.into_iter().zip(built) {
            match built {
                Some(built) => self.rights.push((example.name, built)),
                None => unbuilt.push(example.name),
            }
        }
        self.original = self.rights.iter().position(|(name, _)| Some(name.as_str()) == original);
        Ok(unbuilt)
    }

    fn grader(&self) -> &'a Grader<'a> {
        self.key.grader
    }

    pub fn jobs(&self) -> usize {
        self.grader().machine.jobs
    }

    pub fn witnesses(&self) -> Vec<usize> {
        (0..self.suspects.len()).filter(|&suspect| self.suspects[suspect].role == Role::Witness).collect()
    }

    /// How long a right program may take on a new input.
    pub fn patience(&self, shape: &Shape) -> Duration {
        match self.goal {
            Goal::FailingInput => Duration::MAX,
            Goal::NewCases => LONGEST_ANSWER.min(half_the_limit(&shape.with_input(&[]))),
        }
    }

    /// `None` if the input is dropped: it is outside what the exercise allows, or may well be.
    pub(super) fn try_input(
        &self,
        shape: &Shape,
        inputs: &Inputs,
        input: &[u8],
        wanted: Wanted,
    ) -> Result<Option<Tried>> {
        // A hunt must not clear a program by passing over the course's own faults. A case would only be a bad one.
        let is_strict = self.goal == Goal::FailingInput;
        let is_generated = self.key.domain.has_generator() && !matches!(wanted, Wanted::Like(_));
        let patience = if let Wanted::Large(_) = wanted {
            half_the_limit(&shape.with_input(&[]))
        } else {
            self.patience(shape)
        };
        match self.key.ask(shape, input, patience)? {
            // A hunt has no teacher to ask.
            Reply::Solved(solved) if is_strict && inputs.goes_beyond(&solved.test) => Ok(None),
            Reply::Solved(solved) => match self.compare(solved, inputs, patience, wanted) {
                Err(Fault::Course(_)) if !is_strict => Ok(None),
                compared => Ok(compared?.map(|tried| self.unless_hidden(tried))),
            },
            Reply::ReferenceFails(fault) if is_strict && is_generated => {
                Err(fault).context(format!("on this generated input:\n{}\n", text::excerpt(input, 12)))
            }
            Reply::ReferenceFails(_) | Reply::NotAllowed => Ok(None),
        }
    }

    /// A hidden case's own input catches nobody. It still counts as tried, or the count would tell of it.
    fn unless_hidden(&self, tried: Tried) -> Tried {
        match self.hidden_inputs.contains(&words_digest(tried.input())) {
            true => Tried { caught: Vec::new(), failure: None, dispute: None, ..tried },
            false => tried,
        }
    }

    fn compare(
        &self,
        solved: Solved,
        inputs: &Inputs,
        patience: Duration,
        wanted: Wanted,
    ) -> fault::Result<Option<Tried>> {
        let Some(for_a_mutant) = self.time_for_mutants(&solved, patience, wanted)? else { return Ok(None) };
        let (test, mut failures) = (solved.test, Failures::default());
        let (required, sought, like) = match wanted {
            Wanted::Any(suspects) | Wanted::Regardless(suspects) | Wanted::Large(suspects) => {
                (&[][..], suspects, None)
            }
            Wanted::All(suspects) => (suspects, suspects, None),
            Wanted::Like(result) => (&[][..], &[0][..], Some(result)),
        };
        let fails = |index: usize, failures: &mut Failures| -> fault::Result<bool> {
            let Suspect { role, program, .. } = &self.suspects[index];
            if !failures.caught.contains(&index)
                && let Some(program) = program
                && let Some(failure) = program.run(&test, role.time_allowed(for_a_mutant), like)?.failure
            {
                failures.caught.insert(index);
                failures.of_students.extend(role.is_students().then_some((index, failure)));
            }
            Ok(failures.caught.contains(&index))
        };
        for &index in required {
            if !fails(index, &mut failures)? {
                return Ok(None);
            }
        }
        let is_students = |index: &usize| self.suspects[*index].role.is_students();
        let is_large = matches!(wanted, Wanted::Large(_));
        for index in (0..self.suspects.len()).filter(|index| is_students(index) && !is_large) {
            fails(index, &mut failures)?;
        }
        let is_unvouched = !self.key.domain.vouches();
        if is_unvouched && failures.of_students.iter().any(|(_, failure)| may_be_blameless(failure)) {
            return Ok(None);
        }
        let voters = 1 + self.rights.len() + if is_large { 0 } else { self.witnesses().len() };
        let is_beyond_cases = inputs.goes_beyond(&test);
        let tried =
            |test| Tried { test, caught: Vec::new(), failure: None, dispute: None, voters, is_beyond_cases };
        if let Some((place, names)) = self.majority_against(&test, &failures.of_students) {
            return Ok(Some(tried(test).disputed(failures.of_students.swap_remove(place).1, names, true)));
        }
        let agreed = voters - self.witnesses().iter().filter(|own| failures.caught.contains(own)).count();
        if is_unvouched && agreed * NEARLY_ALL.1 < voters * NEARLY_ALL.0 {
            self.undecided.fetch_add(1, Relaxed);
            return Ok(None);
        }
        for &index in sought.iter().filter(|index| !is_students(index)) {
            fails(index, &mut failures)?;
        }
        let is_of_use = matches!(wanted, Wanted::Regardless(_) | Wanted::Large(_))
            || sought.iter().any(|index| failures.caught.contains(index));
        let for_a_right = match self.goal {
            Goal::NewCases => half_the_limit(&test.invocation),
            Goal::FailingInput => Duration::MAX,
        };
        for (name, right) in self.rights.iter().filter(|_| is_of_use) {
            if let Some(failure) = right.run(&test, for_a_right, None)?.failure {
                let disputes = !is_unvouched && failure.result.verdict() == Verdict::WrongOutput;
                return Ok(disputes.then(|| tried(test).disputed(failure, vec![name.clone()], false)));
            }
        }
        let failure = failures.of_students.into_iter().next().map(|(_, failure)| failure);
        let caught = failures.caught.into_iter().collect();
        Ok(Some(Tried { caught, failure, ..tried(test) }))
    }

    /// `None` if the input is too slow for the mutants' original.
    fn time_for_mutants(
        &self,
        solved: &Solved,
        patience: Duration,
        wanted: Wanted,
    ) -> fault::Result<Option<Duration>> {
        let original = self.original.filter(|_| !matches!(wanted, Wanted::Regardless(_) | Wanted::Large(_)));
        let original = original.map(|index| self.rights[index].1.run(&solved.test, patience, None));
        Ok(match original.transpose()? {
            Some(Ran { cpu, failure: None }) => Some(patience_for(cpu)),
            Some(Ran { failure: Some(failure), .. }) if failure.result.verdict() == Verdict::Timeout => None,
            _ => Some(patience_for(solved.cpu)),
        })
    }

    /// Where most of the witnesses give one same other answer: its place among `failures`, and their names.
    fn majority_against(&self, test: &Test, failures: &[(usize, Failure)]) -> Option<(usize, Vec<String>)> {
        let answered = || {
            failures.iter().enumerate().filter(|(_, (_, own))| own.result.verdict() == Verdict::WrongOutput)
        };
        let is_most = |count: usize| count > 1 && 2 * count > self.witnesses().len();
        if !is_most(answered().count()) {
            return None;
        }
        answered().take(ANSWERS_COMPARED).find_map(|(place, (_, theirs))| {
            let golden = Golden { output: Output::Stdout, bytes: theirs.outcome.stdout.clone() };
            let judge =
                |stdout: &[u8]| self.grader().judge.judge_output(&test.invocation, &golden, stdout, &[]);
            let agrees = |stdout: &[u8]| stdout == golden.bytes || matches!(judge(stdout), Ok(None));
            let allies = answered().filter(|(_, (_, other))| agrees(&other.outcome.stdout));
            let names: Vec<_> = allies.map(|(_, (ally, _))| self.suspects[*ally].name.clone()).collect();
            is_most(names.len()).then_some((place, names))
        })
    }
}

/// The same for an input however it is spaced.
fn words_digest(input: &[u8]) -> String {
    digest::of_parts(input.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()))
}

/// It could not read the input, or it rounds a tie the other way. Unless something vouches for the input, that is then a
/// likelier culprit than the program.
fn may_be_blameless(failure: &Failure) -> bool {
    let complaint =
        regex!("(EOF|Value|ParseInt|ParseFloat)Error|(InputMismatch|NoSuchElement|NumberFormat)Exception");
    failure.result.cause() == Some(&Cause::Rounding) || complaint.is_match(&failure.outcome.stderr)
}
