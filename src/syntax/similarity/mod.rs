//! Finds pairs of submissions that share code. `docs/similarity.md` explains the method.

mod evidence;
mod fingerprints;
mod index;
mod likeness;
mod names;
mod pairs;
mod passages;
mod ranking;
mod search;
mod spread;
#[cfg(test)]
mod tests;
mod tokens;
mod trimming;
mod written;

pub use pairs::{Alike, DEFAULT_MIN_SCORE, Pair, Passage, RankOptions, Span, Work};
pub use search::rank;
pub(crate) use tokens::Class as TokenClass;
