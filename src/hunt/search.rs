//! Drawing inputs until one fails, and shrinking it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::domain::Domain;
use super::found::Found;
use super::shape::Shape;
use crate::exercises::LARGEST_SIZE;
use crate::grade::{Built, CaseResult, Event, Grader, Listener, Reference};
use crate::judge::{Oracle, Test};
use crate::{files, parallel, text};

/// The first inputs are the smallest, so that a plain bug needs no shrinking.
const WARM_UP: u32 = 8;
/// How many fresh inputs are run before a stalled shrink gives up.
const FRESH_RUNS: usize = 400;

pub struct Hunt<'a> {
    grader: &'a Grader<'a>,
    built: &'a Built,
    reference: Reference,
    domain: Domain<'a>,
    listener: Listener<'a>,
    tried: AtomicUsize,
}

/// The state of one search. Inputs are drawn and judged in one order whatever the number of jobs.
struct Search<'s> {
    shape: &'s Shape<'s>,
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

    fn is_new(&mut self, input: &[u8]) -> bool {
        self.seen.insert(files::digest([input]))
    }
}

impl<'a> Hunt<'a> {
    pub fn new(
        grader: &'a Grader<'a>,
        built: &'a Built,
        program: usize,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let (reference, domain) =
            (Reference::build(grader, program)?, Domain::build(grader.machine, grader.exercise, program)?);
        Ok(Self { grader, built, reference, domain, listener, tried: AtomicUsize::new(0) })
    }

    pub fn tried(&self) -> usize {
        self.tried.load(Ordering::Relaxed)
    }

    /// A failure found at the last moment still gets a quarter of the budget for shrinking.
    pub fn search(&self, shape: &Shape, seed: u64, budget: Duration) -> Result<Option<Found>> {
        let mut search = Search {
            shape,
            rng: Rng::with_seed(seed),
            seen: HashSet::new(),
            deadline: Instant::now() + budget,
            patience: budget / 4,
        };
        let mut sizes = Rng::with_seed(!seed);
        let mut drawn = 0;
        loop {
            let next_size = |_| {
                drawn += 1;
                if drawn <= WARM_UP { drawn } else { sizes.u32(1..=LARGEST_SIZE) }
            };
            let batch: Vec<_> = (0..WARM_UP).map(next_size).collect();
            let inputs = self.generate(&mut search, &batch)?;
            if let Some(found) = self.first_failing(&mut search, inputs, None)? {
                search.deadline = search.deadline.max(Instant::now() + search.patience);
                return self.shrink(&mut search, found, batch.into_iter().max().unwrap_or(1)).map(Some);
            }
            if !search.has_time() {
                ensure!(
                    self.tried() > 0,
                    "no input was tried: the time is too short, or the validator refuses all that the generator makes"
                );
                return Ok(None);
            }
        }
    }

    fn generate(&self, search: &mut Search, sizes: &[u32]) -> Result<Vec<Vec<u8>>> {
        // Seeds fit a C `int`.
        let requests: Vec<_> = sizes.iter().map(|&size| (search.rng.u32(..1 << 31), size)).collect();
        let jobs = if self.domain.generates_cheaply() { 1 } else { self.grader.machine.jobs };
        parallel::try_map(&requests, jobs, |&(seed, size)| self.domain.generate(seed, size))
    }

    fn shrink(&self, search: &mut Search, mut best: Found, size: u32) -> Result<Found> {
        while search.has_time() {
            let candidates = self.domain.simpler(&best.input);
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
        let rounds = if self.domain.generates_cheaply() { 100 } else { 6 };
        for round in 0..rounds {
            if !search.has_time()
                || started.elapsed() > search.patience
                || self.tried() - tried_before >= FRESH_RUNS
            {
                break;
            }
            let most = (2 << (round % 7)).min(largest);
            let sizes: Vec<_> = (0..16).map(|_| search.rng.u32(1..=most)).collect();
            let mut inputs = self.generate(search, &sizes)?;
            inputs.sort_by(|a, b| self.domain.complexity(a).cmp(&self.domain.complexity(b)));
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
            like.is_none_or(|like| self.domain.complexity(input) < self.domain.complexity(&like.input))
        };
        inputs.retain(|input| is_simpler(input) && !search.seen.contains(&files::digest([input])));
        for batch in inputs.chunks(jobs) {
            if !search.has_time() {
                break;
            }
            let findings = parallel::try_map(batch, jobs, |input| self.try_input(search.shape, input, like))?;
            for (input, found) in batch.iter().zip(findings) {
                if search.is_new(input) && found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    fn try_input(&self, shape: &Shape, input: &[u8], like: Option<&Found>) -> Result<Option<Found>> {
        let (grader, invocation) = (self.grader, shape.with(input));
        if self.domain.objection(input, &invocation.settings)?.is_some() {
            return Ok(None);
        }
        let asked = match invocation.settings.uses_interactor {
            true => {
                let test = Test { invocation: invocation.clone(), oracle: Oracle::Interactor(Vec::new()) };
                self.reference.require_pass(grader, &test).map(|()| (Vec::new(), test.oracle))
            }
            false => self
                .reference
                .answer(grader, None, &invocation)
                .map(|(answer, _)| (answer.clone(), Oracle::Goldens(answer))),
        };
        let (answer, oracle) = match asked {
            Err(_) if like.is_some() => return Ok(None),
            answer => {
                answer.with_context(|| format!("on this generated input:\n{}\n", text::excerpt(input, 12)))?
            }
        };
        self.tried.fetch_add(1, Ordering::Relaxed);
        (self.listener)(Event::Finished);
        let whole = Test { invocation, oracle };
        for function in grader.parts(!self.built.functions.is_empty()) {
            let name = function.map(|function| function.name.clone());
            let is_relevant = like.is_none_or(|like| like.result.function == name);
            let Some(program) = self.built.part(function).ok().filter(|_| is_relevant) else { continue };
            let test = grader.for_function(whole.clone(), function)?;
            let (finding, outcome) = grader.run(program, function, &test)?;
            let result =
                CaseResult { function: name, ..CaseResult::new(finding, &test.invocation, outcome.usage) };
            if !result.passed()
                && like.is_none_or(|like| like.result.kind_of_mistake() == result.kind_of_mistake())
            {
                let expected = test.expected_stdout().into();
                return Ok(Some(Found {
                    input: input.into(),
                    answer,
                    expected,
                    actual: outcome.stdout,
                    result,
                }));
            }
        }
        Ok(None)
    }
}
