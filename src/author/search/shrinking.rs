//! Making an input small, while it still shows what it showed.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::comparison::Tried;
use super::drawing::{Attempt, Search, try_in_order};
use super::{Goal, HasTime};
use base::digest;

/// For one new case, since others wait for their turn.
const MOST_STEPS_TRIED: usize = 600;
const MOST_FRESH_TRIED: usize = 400;
const FRESH_IN_A_ROUND: usize = 16;

pub struct Shrinker<'a> {
    search: &'a Search<'a>,
    /// It drops an input that no longer shows the same.
    attempt: Attempt<'a>,
    /// The digests of the inputs that were tried in vain.
    rejected: HashSet<String>,
    pub best: Tried,
}

impl<'a> Shrinker<'a> {
    pub fn new(search: &'a Search<'a>, first: Tried, attempt: Attempt<'a>) -> Self {
        Self { search, attempt, rejected: HashSet::new(), best: first }
    }

    /// Drops parts and lowers numbers, for as long as some step works.
    pub fn take_steps(&mut self, has_time: HasTime) -> Result<()> {
        loop {
            let most = match self.search.comparison.goal {
                Goal::FailingInput => usize::MAX,
                Goal::NewCases => MOST_STEPS_TRIED.saturating_sub(self.rejected.len()),
            };
            if !self.try_simpler(self.search.inputs.simpler(self.best.input()), most, has_time)? {
                return Ok(());
            }
        }
    }

    /// A smaller input may share nothing with the best: a smaller world needs another seed. Returns whether it found one.
    pub fn draw_afresh(&mut self, rng: &mut Rng, has_time: HasTime) -> Result<bool> {
        let Search { comparison, inputs, .. } = self.search;
        let domain = &comparison.key.domain;
        let (rounds, limit) =
            (if domain.generates_cheaply() { 100 } else { 6 }, self.rejected.len() + MOST_FRESH_TRIED);
        for round in 0..rounds {
            if !has_time() || self.rejected.len() >= limit {
                break;
            }
            let mut fresh = if domain.has_generator() {
                let largest = (2 << (round % 7)).min(self.search.largest_size());
                let sizes: Vec<_> = (0..FRESH_IN_A_ROUND).map(|_| rng.u32(1..=largest)).collect();
                inputs.generated(rng, &sizes, comparison.jobs())?
            } else {
                inputs.varied(rng, FRESH_IN_A_ROUND, true)
            };
            fresh.sort_by(|a, b| domain.complexity(a).cmp(&domain.complexity(b)));
            if self.try_simpler(fresh, usize::MAX, has_time)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes the first that works, among the first `most` that are simpler and new. Returns whether there was one.
    fn try_simpler(&mut self, mut inputs: Vec<Vec<u8>>, most: usize, has_time: HasTime) -> Result<bool> {
        let (comparison, mut listed) = (self.search.comparison, HashSet::new());
        let to_beat = comparison.key.domain.complexity(self.best.input());
        inputs.retain(|input| {
            let digest = digest::of_parts([input]);
            let is_simpler = comparison.key.domain.complexity(input) < to_beat;
            is_simpler && !self.rejected.contains(&digest) && listed.insert(digest)
        });
        inputs.truncate(most);
        let results = try_in_order(&inputs, comparison.jobs(), has_time, self.attempt, &|_| true)?;
        for (input, tried) in inputs.iter().zip(results) {
            if let Some(simpler) = tried {
                self.best = simpler;
                return Ok(true);
            }
            self.rejected.insert(digest::of_parts([input]));
        }
        Ok(false)
    }
}
