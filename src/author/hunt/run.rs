//! The search, with the submission as its one suspect.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use crate::search::{
    self, AnswerKey, Comparison, Failure, Goal, Role, Runnable, Search, Shape, Shrinker, Suspect, Tried,
    Wanted, search_all,
};
use base::messages::Lang;
use engine::grade::{Event, Grader, Listener, Options};
use engine::handin::Handin;
use engine::judge::Test;
use engine::program::Plan;

pub struct Hunt<'a> {
    pub grader: &'a Grader<'a>,
    pub seed: u64,
    pub time: Duration,
    /// Whether to add the input to the course as a case.
    pub saves: bool,
    /// For saying why the submission cannot be run.
    pub lang: Lang,
    pub listener: Listener<'a>,
}

#[derive(Default)]
pub struct Hunted {
    /// The inputs on which the submission was run, those of the shrinking included.
    pub tried: usize,
    pub(super) found: Option<Found>,
}

pub(super) struct Found {
    pub test: Test,
    pub failure: Failure,
    /// Neither a generator nor a validator says that the input is allowed, though it stays inside what the cases show.
    pub is_unvouched: bool,
    /// The name of the case that was made of it.
    pub saved: Option<String>,
}

impl Hunt<'_> {
    /// The programs that are handed in share the time. If any has a generator, only those that do are hunted.
    pub fn run(&self, handin: &Handin) -> Result<Hunted> {
        let plans = self
            .grader
            .plans(handin, Options::new(&self.grader.exercise.samples(), self.grader.machine.jobs))?;
        let mut usable: Vec<_> =
            plans.iter().enumerate().filter_map(|(index, plan)| Some((index, plan.as_ref().ok()?))).collect();
        if let ([], Err(unusable)) = (&usable[..], &plans[0]) {
            bail!(unusable.0.words(self.lang));
        }
        let has_generator =
            |(index, _): &(usize, _)| self.grader.exercise.programs[*index].generator.is_some();
        if usable.iter().any(has_generator) {
            usable.retain(has_generator);
        }
        let mut all = Hunted::default();
        for &(program, plan) in &usable {
            let own = self.in_program(program, plan, self.time / usable.len() as u32)?;
            all = Hunted { tried: all.tried + own.tried, ..own };
            if all.found.is_some() {
                break;
            }
        }
        Ok(all)
    }

    fn in_program(&self, program: usize, plan: &Plan, time: Duration) -> Result<Hunted> {
        let (grader, goal) = (self.grader, Goal::FailingInput);
        let shapes = Shape::all(grader.exercise, program, goal)?;
        let built = Runnable::require(grader, plan, self.lang)?;
        let suspect = Suspect { name: String::new(), role: Role::Submission, program: Some(built) };
        let mut comparison = Comparison::new(goal, AnswerKey::new(grader, program)?, vec![suspect]);
        if !comparison.key.domain.has_generator() {
            comparison.add_right_examples(program, None)?;
        }
        let (mut searches, mut refusals) = Search::for_each(&comparison, &shapes, self.seed);
        if searches.is_empty() {
            return Err(refusals.remove(0));
        }
        let deadline = Instant::now() + time;
        search_all(&mut searches, &|| Instant::now() < deadline, self.listener)?;
        let tried = searches.iter().map(|search| search.tried).sum();
        ensure!(
            tried > 0,
            "no input was tried: the time is too short, or the validator or the reference refuses each new one, \
             or the program can read none, or the cases are too few to show what else is allowed"
        );
        let caught = searches.iter_mut().find_map(|search| Some((search.catching.pop()?, &*search)));
        let Some((first, search)) = caught else { return Ok(Hunted { tried, found: None }) };
        let (Tried { test, failure, .. }, tried_later) = self.shrink(search, first, deadline, time / 4)?;
        let saved = if self.saves { search::save(search, &test, "hunt", None)? } else { None };
        let found = failure.map(|failure| Found {
            is_unvouched: !comparison.key.domain.vouches(),
            test,
            failure,
            saved,
        });
        Ok(Hunted { tried: tried + tried_later, found })
    }

    /// A failure found at the last moment still gets `patience`, and so does each fresh draw after a stall. Also
    /// returns how many inputs it tried.
    fn shrink(
        &self,
        search: &Search,
        first: Tried,
        deadline: Instant,
        patience: Duration,
    ) -> Result<(Tried, usize)> {
        let Some(Failure { result, .. }) = &first.failure else { return Ok((first, 0)) };
        let mistake = result.clone();
        let count = AtomicUsize::new(0);
        let fails_alike = |input: &[u8]| {
            let tried = search.try_input(input, Wanted::Like(&mistake))?;
            if tried.is_some() {
                count.fetch_add(1, Ordering::Relaxed);
                (self.listener)(Event::Finished);
            }
            Ok(tried.filter(|tried| !tried.caught.is_empty()))
        };
        let (mut shrinker, mut rng) =
            (Shrinker::new(search, first, &fails_alike), Rng::with_seed(self.seed).fork());
        let deadline = deadline.max(Instant::now() + patience);
        loop {
            shrinker.take_steps(&|| Instant::now() < deadline)?;
            let sooner = deadline.min(Instant::now() + patience);
            if !shrinker.draw_afresh(&mut rng, &|| Instant::now() < sooner)? {
                return Ok((shrinker.best, count.load(Ordering::Relaxed)));
            }
        }
    }
}
