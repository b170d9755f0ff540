//! Searching for a small input on which a program is wrong.

mod domain;

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

pub use domain::Domain;

use crate::course::{Exercise, Function, INPUT_FILE, PENDING_FILE};
use crate::exercises::LARGEST_SIZE;
use crate::grade::{CaseResult, Contestant, Event, Grader, Listener, Reference};
use crate::{files, golden, parallel, text};

/// The first inputs are the smallest, so that a plain bug needs no shrinking.
const WARM_UP: u32 = 8;
/// How many fresh inputs are run before a stalled shrink gives up.
const FRESH_RUNS: usize = 400;

pub struct Found {
    pub input: Vec<u8>,
    /// The reference's output.
    pub answer: Vec<u8>,
    pub expected: Vec<u8>,
    pub actual: Vec<u8>,
    pub result: CaseResult,
}

pub struct Hunter<'a> {
    grader: &'a Grader<'a>,
    contestant: &'a Contestant,
    reference: Reference,
    domain: Domain<'a>,
    listener: Listener<'a>,
    tried: AtomicUsize,
}

/// The state of one search. Inputs are drawn and judged in one order whatever the number of jobs.
struct Search {
    rng: Rng,
    seen: HashSet<String>,
    deadline: Instant,
    /// How long a stalled shrink may search afresh.
    patience: Duration,
}

impl Search {
    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    fn is_new(&mut self, input: &[u8]) -> bool {
        self.seen.insert(files::digest([input]))
    }
}

impl<'a> Hunter<'a> {
    pub fn new(grader: &'a Grader<'a>, contestant: &'a Contestant, listener: Listener<'a>) -> Result<Self> {
        let judge = &grader.judge;
        let (reference, domain) = (Reference::build(judge)?, Domain::build(judge.machine, judge.exercise)?);
        Ok(Self { grader, contestant, reference, domain, listener, tried: AtomicUsize::new(0) })
    }

    pub fn tried(&self) -> usize {
        self.tried.load(Ordering::Relaxed)
    }

    /// A failure found at the last moment still gets a quarter of the budget for shrinking.
    pub fn hunt(&self, seed: u64, budget: Duration) -> Result<Option<Found>> {
        let mut search = Search {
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
        let jobs = if self.domain.generates_cheaply() { 1 } else { self.grader.judge.machine.jobs };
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
        let jobs = self.grader.judge.machine.jobs;
        let is_simpler = |input: &[u8]| {
            like.is_none_or(|like| self.domain.complexity(input) < self.domain.complexity(&like.input))
        };
        inputs.retain(|input| is_simpler(input) && !search.seen.contains(&files::digest([input])));
        for batch in inputs.chunks(jobs) {
            if !search.has_time() {
                break;
            }
            let findings = parallel::try_map(batch, jobs, |input| self.try_input(input, like))?;
            for (input, found) in batch.iter().zip(findings) {
                if search.is_new(input) && found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    fn try_input(&self, input: &[u8], like: Option<&Found>) -> Result<Option<Found>> {
        let (grader, limits) = (self.grader, self.grader.judge.exercise.settings.limits());
        if self.domain.objection(input)?.is_some() {
            return Ok(None);
        }
        let answer = match self.reference.answer(&grader.judge, input, limits) {
            Err(_) if like.is_some() => return Ok(None),
            answer => {
                answer.with_context(|| format!("on this generated input:\n{}\n", text::excerpt(input, 12)))?
            }
        };
        self.tried.fetch_add(1, Ordering::Relaxed);
        (self.listener)(Event::Finished);
        let name_of = |function: Option<&'a Function>| function.map(|function| function.name.as_str());
        for function in grader.parts(!self.contestant.functions.is_empty()) {
            let is_relevant = like.is_none_or(|like| like.result.function.as_deref() == name_of(function));
            let Some(command) = self.contestant.command(function).filter(|_| is_relevant) else { continue };
            let expected = grader.expectation(function, input, limits, || Ok(answer.clone()))?;
            let (failure, outcome) =
                grader.put_to(&self.contestant.program, command, input, &expected, limits)?;
            let result = CaseResult::new("hunt", name_of(function), input.len(), failure, outcome.usage);
            if !result.passed()
                && like.is_none_or(|like| like.result.kind_of_mistake() == result.kind_of_mistake())
            {
                return Ok(Some(Found {
                    input: input.into(),
                    answer,
                    expected: expected.bytes,
                    actual: outcome.stdout,
                    result,
                }));
            }
        }
        Ok(None)
    }
}

impl Found {
    /// Adds the input as a case with a pending golden, under a name that one of the groups takes.
    pub fn save(&self, exercise: &Exercise) -> Result<String> {
        if let Some(known) =
            exercise.cases.iter().find(|case| exercise.input(case).is_ok_and(|input| input == self.input))
        {
            return Ok(known.name.clone());
        }
        let groups = &exercise.settings.groups;
        let own_prefix = format!("{}-", exercise.name);
        let prefixes = groups
            .iter()
            .flat_map(|group| &group.cases.patterns)
            .filter_map(|pattern| pattern.strip_suffix('*'));
        let prefixes = prefixes
            .filter(|prefix| prefix.starts_with(&own_prefix) && !prefix.contains(['*', '?', '[', '{', '/']));
        let name = [own_prefix.as_str()]
            .into_iter()
            .chain(prefixes)
            .map(|prefix| format!("{prefix}hunt-{}", &files::digest([&self.input])[..8]))
            .find(|name| groups.is_empty() || groups.iter().any(|group| group.cases.matches(name)))
            .with_context(|| {
                format!("no [[group]] would take the new case; add \"{own_prefix}hunt-*\" to one")
            })?;
        let folder = exercise.root().join(&name);
        files::write(&folder.join(INPUT_FILE), &self.input)?;
        files::write(&folder.join(PENDING_FILE), golden::encode(&self.answer))?;
        Ok(name)
    }
}
