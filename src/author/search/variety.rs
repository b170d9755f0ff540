//! Inputs for an exercise that has too few cases. A student's mistake is seldom one slip from the reference, so the
//! small inputs that catch mutants miss many that a few longer and unlike ones catch.

use std::collections::HashSet;

use anyhow::Result;
use fastrand::Rng;

use super::HasTime;
use super::comparison::{Role, Tried, Wanted};
use super::drawing::Search;
use super::form::Scale;
use super::novelty;
use base::parallel;

/// For each input that is wanted, so many allowed ones are compared, of at most so many draws.
const COMPARED_FOR_EACH: usize = 5;
const DRAWS_FOR_EACH: usize = 3;
/// How many values a large input has at most, by turns. The cheap ones come first, since the time may run out.
const LARGE_SIZES: [usize; 4] = [3_000, 30_000, 300_000, 300_000];
const DRAWS_FOR_A_SIZE: usize = 3;
const LARGE_INPUTS: usize = 3;
/// A large input is so many times the size of any case.
const LARGER_BY: usize = 4;
const SMALLEST_LARGE_INPUT: usize = 1 << 10;

impl Search<'_> {
    fn suspects_with(&self, roles: &[Role]) -> Vec<usize> {
        let suspects = &self.comparison.suspects;
        (0..suspects.len()).filter(|&index| roles.contains(&suspects[index].role)).collect()
    }

    /// Up to `count` inputs whose answers are as unlike as can be. Only the drawing keeps to the time.
    pub fn unlike_inputs(&mut self, count: usize, has_time: HasTime) -> Result<Vec<Tried>> {
        let (mut solved, mut asked) = (Vec::new(), HashSet::new());
        for _ in 0..count * DRAWS_FOR_EACH {
            if solved.len() >= count * COMPARED_FOR_EACH || !has_time() {
                break;
            }
            let mut drawn = self.draw_readable()?;
            drawn.retain(|input| asked.insert(input.clone()));
            solved.extend(self.solve(&drawn, has_time)?);
        }
        let (chosen, suspects) =
            (novelty::most_unlike(solved, count), self.suspects_with(&[Role::Witness, Role::KnownWrong]));
        let attempt = |input: &Vec<u8>| self.try_input(input, Wanted::Regardless(&suspects));
        let tried = parallel::try_map(&chosen, self.comparison.jobs(), attempt)?;
        Ok(self.undisputed(tried.into_iter().flatten()))
    }

    /// The largest inputs that the limits and the right programs allow, if no case is near them.
    pub fn large_inputs(&mut self, seed: u64, has_time: HasTime) -> Result<Vec<Tried>> {
        let (mut rng, mut found) = (Rng::with_seed(seed), Vec::new());
        for tokens in LARGE_SIZES {
            found.extend(self.large_input(&mut rng, tokens, has_time)?);
        }
        let smaller = found.len().saturating_sub(LARGE_INPUTS);
        Ok(self.undisputed(found.into_iter().skip(smaller)))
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

    fn undisputed(&mut self, all: impl Iterator<Item = Tried>) -> Vec<Tried> {
        let (disputed, rest): (Vec<_>, Vec<_>) = all.partition(|tried| tried.dispute.is_some());
        self.tried += disputed.len() + rest.len();
        disputed.into_iter().for_each(|own| self.keep_if_simplest(own));
        rest
    }
}
