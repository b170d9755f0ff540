//! Inputs for an exercise that has too few cases. A student's mistake is seldom one slip from the reference, so the
//! small inputs that catch mutants miss many that a few longer and unlike ones catch.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::HasTime;
use super::comparison::{Role, Tried, Wanted};
use super::drawing::Search;
use super::form::Scale;
use super::pool::Pool;
use base::parallel;

/// For each input that is wanted, so many allowed ones are compared, of at most so many draws.
const COMPARED_FOR_EACH: usize = 4;
const DRAWS_FOR_EACH: usize = 2;
const LARGEST_READABLE_SIZE: u32 = 30;
/// Enough to reach a limit that is low, and to give a rare mistake many chances.
const MIDDLING_SIZE: usize = 600;
/// How many values a large input has at most. The cheap ones come first, since the time may run out.
const LARGE_SIZES: [usize; 4] = [4_000, 40_000, 150_000, 450_000];
const DRAWS_FOR_A_SIZE: usize = 3;
const LARGE_INPUTS: usize = 6;
/// A large input is so many times the size of any case.
const LARGER_BY: usize = 4;
const SMALLEST_LARGE_INPUT: usize = 1 << 10;

impl Search<'_> {
    fn suspects_with(&self, roles: &[Role]) -> Vec<usize> {
        let suspects = &self.comparison.suspects;
        (0..suspects.len()).filter(|&index| roles.contains(&suspects[index].role)).collect()
    }

    /// Up to `count` inputs that are as unlike as can be. The first that are chosen are tried even if the time is up.
    pub fn unlike_inputs(&mut self, count: usize, has_time: HasTime) -> Result<Vec<Tried>> {
        let (mut pool, mut asked) = (Pool::default(), HashSet::new());
        for _ in 0..count * DRAWS_FOR_EACH {
            if pool.len() >= count * COMPARED_FOR_EACH || !has_time() {
                break;
            }
            let mut drawn = self.draw_readable(&pool)?;
            // The search for mutants may still want them, so they do not count as seen.
            drawn.retain(|input| !self.has_seen(input) && asked.insert(input.clone()));
            self.add_allowed(&drawn, &mut pool, has_time)?;
        }
        let suspects = self.suspects_with(&[Role::Witness, Role::KnownWrong]);
        let attempt = |input: &Vec<u8>| self.try_input(input, Wanted::Regardless(&suspects));
        let (mut chosen, mut tried) = (pool.take(count), Vec::new());
        while !chosen.is_empty() {
            tried.extend(parallel::try_map(&chosen, self.comparison.jobs(), attempt)?.into_iter().flatten());
            chosen = pool.take(count - tried.len());
            chosen.retain(|_| has_time());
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
        let (mut rng, mut found, mut largest) = (Rng::with_seed(seed), Vec::new(), None);
        for tokens in LARGE_SIZES {
            match self.large_input(&mut rng, tokens, has_time)? {
                Some(tried) => {
                    found.push(tried);
                    largest = Some(tokens);
                }
                // It was too slow for a right program, most likely.
                None if largest.is_some() => break,
                None => {}
            }
        }
        for tokens in largest.into_iter().cycle().take(LARGE_INPUTS - found.len()) {
            found.extend(self.large_input(&mut rng, tokens, has_time)?);
        }
        Ok(self.undisputed(found))
    }

    fn large_input(&mut self, rng: &mut Rng, tokens: usize, has_time: HasTime) -> Result<Option<Tried>> {
        let least = (LARGER_BY * self.inputs.largest_case).max(SMALLEST_LARGE_INPUT);
        let suspects = self.suspects_with(&[Role::KnownWrong]);
        for _ in (0..DRAWS_FOR_A_SIZE).take_while(|_| has_time()) {
            if let Some(input) = self.inputs.grown(rng, Scale::Largest(tokens))
                && input.len() >= least
                && self.is_new(&input)
                && let Some(tried) = self.try_input(&input, Wanted::Large(&suspects))?
            {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    fn undisputed(&mut self, all: Vec<Tried>) -> Vec<Tried> {
        let (disputed, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|tried| tried.dispute.is_some());
        self.tried += disputed.len() + rest.len();
        disputed.into_iter().for_each(|own| self.keep_if_simplest(own));
        rest
    }
}
