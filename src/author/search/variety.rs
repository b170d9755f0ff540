//! Inputs for an exercise that has too few cases. A student's mistake is seldom one slip from the reference, so the
//! small inputs that catch mutants miss many that a few longer and unlike ones catch.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::HasTime;
use super::comparison::{Role, Tried, Wanted, half_the_limit};
use super::drawing::Search;
use super::form::{Corner, Scale};
use super::pool::Pool;
use base::parallel;

/// For each input that is wanted, so many allowed ones are compared, of at most so many draws.
const COMPARED_FOR_EACH: usize = 8;
const DRAWS_FOR_EACH: usize = 6;
const LARGEST_READABLE_SIZE: u32 = 30;
/// Enough to reach a limit that is low, and to give a rare mistake many chances.
const MIDDLING_SIZE: usize = 600;
/// How many values a large input has at most. The cheap ones come first, since the time may run out.
const LARGE_SIZES: [usize; 4] = [4_000, 40_000, 150_000, 450_000];
/// One of each so many is taken, and a size is given up after so many batches with none.
const DRAWS_FOR_A_LARGE_INPUT: usize = 3;
const BATCHES_FOR_A_SIZE: usize = 3;
const LARGE_INPUTS: usize = 8;
/// A large input is so many times the size of any case.
const LARGER_BY: usize = 4;
const SMALLEST_LARGE_INPUT: usize = 1 << 10;

impl Search<'_> {
    fn suspects_with(&self, roles: &[Role]) -> Vec<usize> {
        let suspects = &self.comparison.suspects;
        (0..suspects.len()).filter(|&index| roles.contains(&suspects[index].role)).collect()
    }

    /// Allowed inputs, to choose `count` unlike ones from.
    pub fn draw_unlike(&mut self, count: usize, has_time: HasTime) -> Result<Pool> {
        let (mut pool, mut asked) = (Pool::default(), HashSet::new());
        for _ in 0..count * DRAWS_FOR_EACH {
            if pool.len() >= count * COMPARED_FOR_EACH || !has_time() {
                break;
            }
            let mut drawn = self.draw_readable(&pool)?;
            // The search for mutants may still want them, so they do not count as seen.
            drawn.retain(|input| !self.has_seen(input) && asked.insert(input.clone()));
            self.add_allowed(&drawn, &mut pool, self.comparison.patience(self.shape), has_time)?;
        }
        Ok(pool)
    }

    /// Up to `count` of those in `pool` that are as unlike as can be.
    pub fn unlike_inputs(&mut self, mut pool: Pool, count: usize, has_time: HasTime) -> Result<Vec<Tried>> {
        let suspects = self.suspects_with(&[Role::Witness, Role::KnownWrong]);
        let attempt = |input: &Vec<u8>| match has_time() {
            true => self.try_input(input, Wanted::Regardless(&suspects)),
            false => Ok(None),
        };
        let (mut chosen, mut tried) = (pool.take(count), Vec::new());
        while !chosen.is_empty() {
            tried.extend(parallel::try_map(&chosen, self.comparison.jobs(), attempt)?.into_iter().flatten());
            chosen = pool.take(count - tried.len());
        }
        Ok(self.undisputed(tried))
    }

    /// New inputs of every origin, none of them too long to read.
    fn draw_readable(&mut self, pool: &Pool) -> Result<Vec<Vec<u8>>> {
        let Self { inputs, rng, comparison, .. } = self;
        let mut drawn = inputs.varied(rng, 1, false);
        drawn.extend(inputs.grown(rng, Scale::Largest(MIDDLING_SIZE)));
        drawn.extend((0..4).filter_map(|_| inputs.grown(rng, Scale::Readable)));
        drawn.extend((0..2).filter_map(|_| inputs.near(pool.rare(rng)?, rng)));
        if comparison.key.domain.has_generator() {
            let sizes = Vec::from_iter((0..8).map(|_| rng.u32(1..=LARGEST_READABLE_SIZE)));
            drawn.extend(inputs.generated(rng, &sizes, comparison.jobs())?);
        }
        Ok(drawn)
    }

    /// Ever larger inputs, if no case is near the limits, and then more of the largest size that worked.
    pub fn large_inputs(&mut self, seed: u64, has_time: HasTime) -> Result<Vec<Tried>> {
        let (mut rng, mut pool) = (Rng::with_seed(seed), Pool::default());
        let (mut found, mut largest) = (Vec::new(), None);
        for tokens in LARGE_SIZES {
            pool.clear();
            match self.large_input(&mut rng, &mut pool, tokens, has_time)? {
                Some(tried) => {
                    found.push(tried);
                    largest = Some(tokens);
                }
                // It was too slow for a right program, most likely.
                None if largest.is_some() => {
                    pool.clear();
                    break;
                }
                None => {}
            }
        }
        for tokens in largest.into_iter().cycle().take(LARGE_INPUTS - found.len()) {
            found.extend(self.large_input(&mut rng, &mut pool, tokens, has_time)?);
        }
        Ok(self.undisputed(found))
    }

    /// The one of a few that is least like those taken from `pool` before.
    fn large_input(
        &mut self,
        rng: &mut Rng,
        pool: &mut Pool,
        tokens: usize,
        has_time: HasTime,
    ) -> Result<Option<Tried>> {
        let suspects = self.suspects_with(&[Role::KnownWrong]);
        let patience = half_the_limit(&self.shape.with_input(&[]));
        for _ in (0..BATCHES_FOR_A_SIZE).take_while(|_| has_time()) {
            let seeds = [(); DRAWS_FOR_A_LARGE_INPUT].map(|()| rng.u64(..));
            let grow = |seed: &u64| self.inputs.grown(&mut Rng::with_seed(*seed), Scale::Largest(tokens));
            let mut drawn =
                Vec::from_iter(parallel::map(&seeds, self.comparison.jobs(), grow).into_iter().flatten());
            drawn.retain(|input| self.is_large(input) && self.is_new(input));
            self.add_allowed(&drawn, pool, patience, has_time)?;
            if let Some(input) = pool.take(1).pop()
                && let Some(tried) = self.try_input(&input, Wanted::Large(&suspects))?
            {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    /// It is much longer than any case, or it reaches a limit that none does.
    fn is_large(&self, input: &[u8]) -> bool {
        let is_new_top =
            |own: &Corner| matches!(own, Corner::Highest(_)) && !self.inputs.corners_of_cases.contains(own);
        input.len() >= (LARGER_BY * self.inputs.largest_case).max(SMALLEST_LARGE_INPUT)
            || (input.len() >= self.inputs.largest_case && self.inputs.corners(input).iter().any(is_new_top))
    }

    fn undisputed(&mut self, all: Vec<Tried>) -> Vec<Tried> {
        let (disputed, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|tried| tried.dispute.is_some());
        self.tried += disputed.len() + rest.len();
        disputed.into_iter().for_each(|own| self.keep_if_simplest(own));
        rest
    }
}
