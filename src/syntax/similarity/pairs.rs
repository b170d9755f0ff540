//! What is compared, and what comes of it.

use serde::{Deserialize, Serialize};

use crate::Source;

/// The score from which a pair is worth a teacher's look.
pub const DEFAULT_MIN_SCORE: f64 = 0.9;

pub struct Work<'a> {
    pub sources: &'a [Source],
    /// Works of one team are never paired.
    pub team: usize,
}

pub struct RankOptions {
    pub top: usize,
    pub min_score: f64,
    pub jobs: usize,
}

/// Lines of one file, counted from 1, both ends included.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub file: String,
    pub first_line: usize,
    pub last_line: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub left: Span,
    pub right: Span,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Alike {
    /// The most alike, best first.
    pub pairs: Vec<Pair>,
    /// How many reach the lowest score, kept or not.
    pub total: usize,
}

/// Two works by their indexes, `left < right`, with a score from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub left: usize,
    pub right: usize,
    pub score: f64,
    pub passages: Vec<Passage>,
}
