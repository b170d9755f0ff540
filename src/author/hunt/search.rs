//! Drawing inputs until one fails, and shrinking it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::attempt::{Failure, try_on, try_until};
use super::examples::right_programs;
use super::inputs::Inputs;
use super::referee::Referee;
use super::shape::Shape;
use base::{digest, parallel, text};
use builtin::LARGEST_SIZE;
use engine::course::Golden;
use engine::grade::{Built, CaseResult, Event, Grader, Listener};

/// The first inputs are the smallest, so that a plain bug needs no shrinking.
const WARM_UP: u32 = 8;
/// How many fresh inputs are run before a stalled shrink gives up.
const FRESH_RUNS: usize = 400;
/// So many batches in a row with no new input mean that the cases allow no more.
const BARREN_BATCHES: usize = 200;

pub struct Found {
    pub input: Vec<u8>,
    /// The reference's outputs, stdout first.
    pub answer: Vec<Golden>,
    pub failure: Failure,
    /// Neither a generator nor a validator says that the input is allowed.
    pub is_unvouched: bool,
    /// It also has a value or a length that no case has.
    pub goes_beyond_cases: bool,
}

pub struct Hunt<'a> {
    grader: &'a Grader<'a>,
    built: &'a Built,
    referee: Referee<'a>,
    /// With no generator, an input that one of these fails is not used.
    rights: Vec<(String, Built)>,
    listener: Listener<'a>,
    tried: AtomicUsize,
}

enum Trial {
    Refused,
    Passes,
    Fails(Box<Found>),
}

/// The state of one search. Inputs are drawn and judged in one order whatever the number of jobs.
struct Search<'s> {
    shape: &'s Shape<'s>,
    inputs: Inputs<'s>,
    rng: Rng,
    seen: HashSet<String>,
    deadline: Instant,
    /// How long a stalled shrink may search afresh.
    patience: Duration,
}

impl Search<'_> {
    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    /// Returns whether it is new.
    fn mark_seen(&mut self, input: &[u8]) -> bool {
        self.seen.insert(digest::of_parts([input]))
    }
}

impl<'a> Hunt<'a> {
    pub fn new(
        grader: &'a Grader<'a>,
        built: &'a Built,
        program: usize,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let referee = Referee::new(grader, program)?;
        let rights =
            if referee.domain.has_generator() { Vec::new() } else { right_programs(grader, program)? };
        Ok(Self { grader, built, referee, rights, listener, tried: AtomicUsize::new(0) })
    }

    pub fn tried(&self) -> usize {
        self.tried.load(Ordering::Relaxed)
    }

    /// A failure found at the last moment still gets a quarter of the budget for shrinking.
    pub fn search(&self, shape: &Shape, seed: u64, budget: Duration) -> Result<Option<Found>> {
        let mut search = Search {
            shape,
            inputs: Inputs::new(&self.referee, shape)?,
            rng: Rng::with_seed(seed),
            seen: HashSet::new(),
            deadline: Instant::now() + budget,
            patience: budget / 4,
        };
        let mut sizes = Rng::with_seed(!seed);
        let (mut drawn, mut barren) = (0, 0);
        loop {
            let next_size = |_| {
                drawn += 1;
                if drawn <= WARM_UP { drawn } else { sizes.u32(1..=LARGEST_SIZE) }
            };
            let batch: Vec<_> = (0..WARM_UP).map(next_size).collect();
            let inputs = self.draw(&mut search, &batch)?;
            let seen_before = search.seen.len();
            if let Some(found) = self.first_failing(&mut search, inputs, None)? {
                search.deadline = search.deadline.max(Instant::now() + search.patience);
                return self.shrink(&mut search, found, batch.into_iter().max().unwrap_or(1)).map(Some);
            }
            barren = if search.seen.len() == seen_before { barren + 1 } else { 0 };
            if !search.has_time() || barren > BARREN_BATCHES {
                ensure!(
                    self.tried() > 0,
                    "no input was tried: the time is too short, or the validator or the reference refuses each new one"
                );
                return Ok(None);
            }
        }
    }

    fn draw(&self, search: &mut Search, sizes: &[u32]) -> Result<Vec<Vec<u8>>> {
        match self.referee.domain.has_generator() {
            true => search.inputs.generated(&mut search.rng, sizes, self.grader.machine.jobs),
            false => Ok(search.inputs.varied(&mut search.rng, sizes.len())),
        }
    }

    fn shrink(&self, search: &mut Search, mut best: Found, size: u32) -> Result<Found> {
        while search.has_time() {
            let candidates = search.inputs.simpler(&best.input);
            let smaller = match self.first_failing(search, candidates, Some(&best))? {
                Some(smaller) => Some(smaller),
                None => self.search_afresh(search, &best, size)?,
            };
            let Some(smaller) = smaller else { break };
            best = smaller;
        }
        Ok(best)
    }

    /// A smaller failing input may share nothing with this one: a smaller world needs another seed.
    fn search_afresh(&self, search: &mut Search, best: &Found, largest: u32) -> Result<Option<Found>> {
        let (started, tried_before) = (Instant::now(), self.tried());
        let rounds = if self.referee.domain.generates_cheaply() { 100 } else { 6 };
        for round in 0..rounds {
            if !search.has_time()
                || started.elapsed() > search.patience
                || self.tried() - tried_before >= FRESH_RUNS
            {
                break;
            }
            let most = (2 << (round % 7)).min(largest);
            let sizes: Vec<_> = (0..16).map(|_| search.rng.u32(1..=most)).collect();
            let mut inputs = self.draw(search, &sizes)?;
            inputs.retain(|input| best.goes_beyond_cases || !search.inputs.is_doubtful(input));
            inputs.sort_by(|a, b| self.referee.domain.complexity(a).cmp(&self.referee.domain.complexity(b)));
            if let Some(found) = self.first_failing(search, inputs, Some(best))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// With `like`, only a simpler input that fails in the same way counts.
    fn first_failing(
        &self,
        search: &mut Search,
        mut inputs: Vec<Vec<u8>>,
        like: Option<&Found>,
    ) -> Result<Option<Found>> {
        let jobs = self.grader.machine.jobs;
        let is_simpler = |input: &[u8]| {
            like.is_none_or(|like| {
                self.referee.domain.complexity(input) < self.referee.domain.complexity(&like.input)
            })
        };
        inputs.retain(|input| is_simpler(input) && !search.seen.contains(&digest::of_parts([input])));
        for batch in inputs.chunks(jobs) {
            if !search.has_time() {
                break;
            }
            let trials = parallel::try_map(batch, jobs, |input| self.try_input(search, input, like))?;
            for (input, trial) in batch.iter().zip(trials) {
                match trial {
                    _ if !search.mark_seen(input) => {}
                    Trial::Fails(found) => return Ok(Some(*found)),
                    Trial::Passes => search.inputs.keep(input),
                    Trial::Refused => {}
                }
            }
        }
        Ok(None)
    }

    fn try_input(&self, search: &Search, input: &[u8], like: Option<&Found>) -> Result<Trial> {
        let is_generated = self.referee.domain.has_generator() && like.is_none();
        let question = match self.referee.ask(search.shape, input, Duration::MAX)? {
            Some(asked) if is_generated => {
                asked.with_context(|| format!("on this generated input:\n{}\n", text::excerpt(input, 12)))?
            }
            Some(Ok(question)) => question,
            Some(Err(_)) | None => return Ok(Trial::Refused),
        };
        self.tried.fetch_add(1, Ordering::Relaxed);
        (self.listener)(Event::Finished);
        let is_wanted = |result: &CaseResult| {
            like.is_none_or(|like| like.failure.result.kind_of_mistake() == result.kind_of_mistake())
        };
        let Err(failure) = try_until(self.grader, self.built, &question.test, Duration::MAX, &is_wanted)?
        else {
            return Ok(Trial::Passes);
        };
        if failure.could_not_read_input() && !self.referee.domain.vouches() {
            return Ok(Trial::Refused);
        }
        for (_, right) in &self.rights {
            if try_on(self.grader, right, &question.test, Duration::MAX)?.is_err() {
                return Ok(Trial::Refused);
            }
        }
        Ok(Trial::Fails(Box::new(Found {
            input: input.into(),
            answer: question.answer,
            failure,
            is_unvouched: !self.referee.domain.vouches(),
            goes_beyond_cases: search.inputs.is_doubtful(input),
        })))
    }
}
