//! Finds pairs of submissions that share code. `docs/similarity.md` explains the method.

mod fingerprints;
mod index;
mod names;
mod passages;
mod ranking;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
mod tokens;
mod trimming;

use serde::Serialize;

use crate::language::Source;
use crate::parallel;
use fingerprints::Starter;

/// The score from which a pair is worth a teacher's look.
pub const DEFAULT_MIN_SCORE: f64 = 0.9;

pub struct Work<'a> {
    pub sources: &'a [Source],
    /// Works of one team are never paired.
    pub team: usize,
}

pub struct Options {
    pub top: usize,
    pub min_score: f64,
    pub jobs: usize,
}

/// Lines of one file, counted from 1, both ends included.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Span {
    pub file: String,
    pub first_line: usize,
    pub last_line: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Passage {
    pub left: Span,
    pub right: Span,
}

/// Two works by their indexes, `left < right`, with a score from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    pub left: usize,
    pub right: usize,
    pub score: f64,
    pub passages: Vec<Passage>,
}

/// The most similar pairs, best first. The result does not depend on `options.jobs`.
pub fn rank(works: &[Work], starter: &[Source], options: &Options) -> Vec<Pair> {
    let starter = Starter::new(starter);
    let prints = parallel::map(works, options.jobs, |work| starter.fingerprints(work.sources));
    let teams: Vec<usize> = works.iter().map(|work| work.team).collect();
    let best = ranking::best_pairs(prints, &teams, options);

    // Parsing the few reported works again costs less than holding the tokens of the whole class.
    let mut reported: Vec<usize> = best.iter().flat_map(|pair| [pair.left, pair.right]).collect();
    reported.sort_unstable();
    reported.dedup();
    let codes = parallel::map(&reported, options.jobs, |&work| starter.read(works[work].sources));
    let code_of = |work: usize| &codes[reported.partition_point(|&other| other < work)];
    parallel::map(&best, options.jobs, |pair| Pair {
        left: pair.left,
        right: pair.right,
        score: pair.score,
        passages: passages::between(code_of(pair.left), code_of(pair.right)),
    })
}
