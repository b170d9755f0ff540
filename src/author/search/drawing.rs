//! Drawing new inputs until they stop catching suspects.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;

use super::answers::Reply;
use super::comparison::{Comparison, Tried, Wanted};
use super::form::Scale;
use super::inputs::Inputs;
use super::pool::Pool;
use super::shape::Shape;
use super::{Goal, HasTime};
use base::{digest, parallel};
use builtin::LARGEST_SIZE;
use engine::grade::{Event, Listener};

/// It does not depend on the number of jobs, and so neither do the results.
const BATCH: usize = 8;
/// With no validator, the first inputs stay within what the cases show, so a bug is found there if it can be. A
/// hunt never leaves that.
const CAUTIOUS_BATCHES: usize = 12;
/// So many batches in a row with no new input mean that the cases allow no more.
const BARREN_BATCHES: usize = 200;
/// A search for new cases ends after so many allowed inputs in a row have caught nothing new.
const IDLE_INPUTS: usize = 400;
const MOST_BATCHES: usize = 2000;
/// For every so many suspects, one more batch is drawn to choose from.
const SUSPECTS_FOR_A_DRAW: usize = 3;
const MOST_DRAWS: usize = 6;

/// Tries an input, and returns it unless it is dropped.
pub(super) type Attempt<'a> = &'a (dyn Fn(&[u8]) -> Result<Option<Tried>> + Sync);

/// The search among the inputs of one shape.
pub struct Search<'a> {
    pub comparison: &'a Comparison<'a>,
    pub shape: &'a Shape<'a>,
    pub inputs: Inputs<'a>,
    pub(super) rng: Rng,
    rng_of_sizes: Rng,
    /// For choosing the inputs that suspects are run on.
    pool: Pool,
    /// Digests.
    seen: HashSet<String>,
    batches: usize,
    barren: usize,
    idle: usize,
    /// How many inputs were allowed.
    pub tried: usize,
    /// The suspects that failed on an input which is not beyond the cases.
    shown_wrong: BTreeSet<usize>,
    /// Those that caught a suspect that no earlier input had, or none with as good a claim to be allowed.
    pub catching: Vec<Tried>,
    /// The simplest of those on which the reference is contradicted.
    pub disputed: Option<Tried>,
}

/// The shapes take turns. Returns the suspects that were caught.
pub fn search_all(searches: &mut [Search], has_time: HasTime, listener: Listener) -> Result<BTreeSet<usize>> {
    let mut caught = BTreeSet::new();
    while let Some(search) =
        searches.iter_mut().filter(|search| search.goes_on(&caught)).min_by_key(|search| search.batches)
        && has_time()
    {
        search.try_batch(&mut caught, has_time, listener)?;
    }
    Ok(caught)
}

impl<'a> Search<'a> {
    /// One for each shape that has inputs to draw, and for each other, why not.
    pub fn for_each(
        comparison: &'a Comparison<'a>,
        shapes: &'a [Shape<'a>],
        seed: u64,
    ) -> (Vec<Self>, Vec<anyhow::Error>) {
        shapes.iter().map(|shape| Self::new(comparison, shape, seed)).partition_result()
    }

    fn new(comparison: &'a Comparison<'a>, shape: &'a Shape<'a>, seed: u64) -> Result<Self> {
        let known = shape.cases.iter().filter(|_| comparison.goal == Goal::NewCases);
        Ok(Self {
            comparison,
            shape,
            inputs: Inputs::new(&comparison.key, shape)?,
            rng: Rng::with_seed(seed),
            rng_of_sizes: Rng::with_seed(!seed),
            pool: Pool::default(),
            seen: known.flat_map(|case| case.invocation()).map(|own| digest::of_parts([own.input])).collect(),
            batches: 0,
            barren: 0,
            idle: 0,
            tried: 0,
            shown_wrong: BTreeSet::new(),
            catching: Vec::new(),
            disputed: None,
        })
    }

    /// `None` if the input is dropped.
    pub fn try_input(&self, input: &[u8], wanted: Wanted) -> Result<Option<Tried>> {
        self.comparison.try_input(self.shape, &self.inputs, input, wanted)
    }

    /// Only the first time that it is asked of an input.
    pub(super) fn is_new(&mut self, input: &[u8]) -> bool {
        self.seen.insert(digest::of_parts([input]))
    }

    pub(super) fn has_seen(&self, input: &[u8]) -> bool {
        self.seen.contains(&digest::of_parts([input]))
    }

    fn goes_on(&self, caught: &BTreeSet<usize>) -> bool {
        // With a class, an input may still show that the reference is wrong.
        let has_work =
            caught.len() < self.comparison.suspects.len() || !self.comparison.witnesses().is_empty();
        let is_spent = self.idle >= IDLE_INPUTS || self.batches >= MOST_BATCHES;
        has_work && self.barren <= BARREN_BATCHES && !(is_spent && self.comparison.goal == Goal::NewCases)
    }

    /// What the generator is asked for at most. A hunt may have time for few inputs, so it soon asks for any size.
    pub(super) fn largest_size(&self) -> u32 {
        match self.comparison.goal {
            Goal::FailingInput if self.batches == 1 => BATCH as u32,
            Goal::FailingInput => LARGEST_SIZE,
            Goal::NewCases => (self.batches as u32 * 2).min(LARGEST_SIZE),
        }
    }

    /// For new cases, where there is both a generator and a validator, generated and varied inputs take turns.
    fn draw(&mut self) -> Result<Vec<Vec<u8>>> {
        let Comparison { goal, key, .. } = self.comparison;
        self.batches += 1;
        let takes_turns = *goal == Goal::NewCases && key.domain.has_validator();
        if !key.domain.has_generator() || (takes_turns && self.batches.is_multiple_of(2)) {
            let is_cautious = *goal == Goal::FailingInput || self.batches <= CAUTIOUS_BATCHES;
            let mut drawn = self.inputs.varied(&mut self.rng, BATCH, is_cautious);
            let afresh = if is_cautious { 0 } else { BATCH / 2 };
            drawn.extend((0..afresh).filter_map(|_| self.inputs.grown(&mut self.rng, Scale::Readable)));
            return Ok(drawn);
        }
        // The first inputs are the smallest, so that a plain bug needs no shrinking.
        let largest = self.largest_size();
        let size = |place: u32| {
            if self.batches == 1 { place.min(largest) } else { self.rng_of_sizes.u32(1..=largest) }
        };
        let sizes: Vec<_> = (1..=BATCH as u32).map(size).collect();
        self.inputs.generated(&mut self.rng, &sizes, self.comparison.jobs())
    }

    /// The more `suspects` there are to be run, the more it pays to choose.
    fn choose(&mut self, suspects: usize, has_time: HasTime) -> Result<Vec<Vec<u8>>> {
        let draws = (1 + suspects / SUSPECTS_FOR_A_DRAW).min(MOST_DRAWS);
        let mut drawn = (0..draws).map(|_| self.draw()).collect::<Result<Vec<_>>>()?.concat();
        drawn.retain(|input| self.is_new(input));
        self.barren = if drawn.is_empty() { self.barren + draws } else { 0 };
        if draws == 1 {
            return Ok(drawn);
        }
        let mut pool = std::mem::take(&mut self.pool);
        self.add_allowed(&drawn, &mut pool, self.comparison.patience(self.shape), has_time)?;
        let chosen = pool.take(BATCH);
        pool.clear();
        self.pool = pool;
        Ok(chosen)
    }

    /// Adds those that the validator and the reference accept.
    pub(super) fn add_allowed(
        &self,
        drawn: &[Vec<u8>],
        pool: &mut Pool,
        patience: Duration,
        has_time: HasTime,
    ) -> Result<()> {
        let (comparison, shape) = (self.comparison, self.shape);
        let ask = |input: &Vec<u8>| {
            has_time().then(|| comparison.key.ask_in_haste(shape, input, patience)).transpose()
        };
        for (input, reply) in drawn.iter().zip(parallel::try_map(drawn, comparison.jobs(), ask)?) {
            if let Some(Reply::Solved(solved)) = reply {
                pool.add(input.clone(), solved.test.expected_stdout(), self.inputs.corners(input));
            }
        }
        Ok(())
    }

    fn try_batch(
        &mut self,
        caught: &mut BTreeSet<usize>,
        has_time: HasTime,
        listener: Listener,
    ) -> Result<()> {
        let comparison = self.comparison;
        let left: Vec<_> =
            (0..comparison.suspects.len()).filter(|suspect| !caught.contains(suspect)).collect();
        let batch = self.choose(left.len(), has_time)?;
        let ends_the_search = |tried: &Tried| tried.caught == left && comparison.witnesses().is_empty();
        let attempt = |input: &[u8]| self.try_input(input, Wanted::Any(&left));
        let results = try_in_order(&batch, comparison.jobs(), has_time, &attempt, &ends_the_search)?;
        for tried in results.into_iter().flatten() {
            self.tried += 1;
            self.idle += 1;
            listener(Event::Finished);
            if tried.dispute.is_some() {
                self.keep_if_simplest(tried);
                continue;
            }
            let known = if tried.is_beyond_cases { &*caught } else { &self.shown_wrong };
            let is_news = tried.caught.iter().any(|suspect| !known.contains(suspect));
            if !tried.is_beyond_cases {
                self.inputs.keep(tried.input());
                self.shown_wrong.extend(&tried.caught);
            }
            if is_news {
                caught.extend(&tried.caught);
                self.catching.push(tried);
                self.idle = 0;
            }
        }
        Ok(())
    }

    pub(super) fn keep_if_simplest(&mut self, disputed: Tried) {
        let rank = |own: &Tried| (!own.is_disputed_by_witnesses(), own.is_beyond_cases, own.input().len());
        if self.disputed.as_ref().is_none_or(|known| rank(&disputed) < rank(known)) {
            self.disputed = Some(disputed);
        }
    }
}

/// What `attempt` makes of each input, up to the first that `is_last`, just as if there were one job.
pub(super) fn try_in_order(
    inputs: &[Vec<u8>],
    jobs: usize,
    has_time: HasTime,
    attempt: Attempt,
    is_last: &(dyn Fn(&Tried) -> bool + Sync),
) -> Result<Vec<Option<Tried>>> {
    let last = AtomicUsize::new(usize::MAX);
    let numbered: Vec<_> = inputs.iter().enumerate().collect();
    let results = parallel::map(&numbered, jobs, |&(index, input)| {
        let result = if index < last.load(Relaxed) && has_time() { attempt(input) } else { Ok(None) };
        if result.as_ref().map_or(true, |tried| tried.as_ref().is_some_and(is_last)) {
            last.fetch_min(index, Relaxed);
        }
        result
    });
    results.into_iter().take(last.into_inner().saturating_add(1)).collect()
}
