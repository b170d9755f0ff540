//! Finds the stretches of code that two works have in common, for a person to compare.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::fingerprints::{FileTokens, hash_all};
use super::pairs::{Passage, Span};
use super::tokens::Token;

/// Long matches are claimed first, so that a chance short one cannot break them up.
const SEED_LENGTHS: [usize; 3] = [64, 24, 9];
/// Places tried for one seed. Without a bound, repetitive code takes quadratic time.
const MOST_CANDIDATES: usize = 8;
/// Matches with at most this many tokens between them, on both sides, are one passage.
const WIDEST_GAP: usize = 12;

/// The tokens of a work from end to end.
struct Side<'a> {
    places: Vec<TokenInFile<'a>>,
}

struct TokenInFile<'a> {
    path: &'a str,
    file: usize,
    token: Token,
    /// Neither starter code nor part of a match.
    is_free: bool,
}

struct Match {
    left: Range<usize>,
    right: Range<usize>,
}

/// In the order of the left work. No token is matched twice.
pub fn between(left: &[FileTokens], right: &[FileTokens]) -> Vec<Passage> {
    let (mut left, mut right) = (Side::new(left), Side::new(right));
    let mut matches: Vec<Match> =
        SEED_LENGTHS.iter().flat_map(|&length| claim_matches(&mut left, &mut right, length)).collect();
    matches.sort_unstable_by_key(|found| found.left.start);
    matches.dedup_by(|next, previous| {
        let continues = left.is_near(previous.left.end, next.left.start)
            && right.is_near(previous.right.end, next.right.start);
        if continues {
            (previous.left.end, previous.right.end) = (next.left.end, next.right.end);
        }
        continues
    });
    let passage = |found: Match| Passage { left: left.span(found.left), right: right.span(found.right) };
    matches.into_iter().map(passage).collect()
}

fn claim_matches(left: &mut Side, right: &mut Side, seed_length: usize) -> Vec<Match> {
    let mut starts_of_seed: HashMap<u32, VecDeque<usize>> = HashMap::new();
    for start in 0..right.places.len() {
        if let Some(seed) = right.seed(start, seed_length) {
            starts_of_seed.entry(seed).or_default().push_back(start);
        }
    }
    let mut matches = Vec::new();
    for start in 0..left.places.len() {
        let seed = left.seed(start, seed_length);
        let Some(candidates) = seed.and_then(|seed| starts_of_seed.get_mut(&seed)) else { continue };
        while candidates.pop_front_if(|other| right.seed(*other, seed_length).is_none()).is_some() {}
        let lengths = candidates.iter().take(MOST_CANDIDATES).map(|&other| {
            let pairs = left.free_shapes(start).zip(right.free_shapes(other));
            (other, pairs.take_while(|(a, b)| a == b).count())
        });
        let longest = lengths.rev().max_by_key(|&(_, length)| length);
        if let Some((other, length)) = longest.filter(|&(_, length)| length >= seed_length) {
            let found = Match { left: start..start + length, right: other..other + length };
            left.claim(found.left.clone());
            right.claim(found.right.clone());
            matches.push(found);
        }
    }
    matches
}

impl<'a> Side<'a> {
    fn new(files: &[FileTokens<'a>]) -> Self {
        let places = files.iter().enumerate().flat_map(|(file, own)| {
            let (path, tokens) = (own.path, own.tokens.iter().zip(&own.is_given));
            tokens.map(move |(&token, is_given)| TokenInFile { path, file, token, is_free: !is_given })
        });
        Self { places: places.collect() }
    }

    /// From `start` to the first token that is taken, or to the end of the file.
    fn free_shapes(&self, start: usize) -> impl Iterator<Item = u32> {
        let file = self.places[start].file;
        let free = self.places[start..].iter().take_while(move |place| place.is_free && place.file == file);
        free.map(|place| place.token.shape())
    }

    fn seed(&self, start: usize, length: usize) -> Option<u32> {
        let places = self.places.get(start..start + length)?;
        let is_whole = places[0].file == places[length - 1].file && places.iter().all(|place| place.is_free);
        is_whole.then(|| hash_all(places.iter().map(|place| place.token.shape())))
    }

    fn claim(&mut self, tokens: Range<usize>) {
        self.places[tokens].iter_mut().for_each(|place| place.is_free = false);
    }

    fn is_near(&self, end: usize, start: usize) -> bool {
        (end..=end + WIDEST_GAP).contains(&start) && self.places[end - 1].file == self.places[start].file
    }

    fn span(&self, tokens: Range<usize>) -> Span {
        let (first, last) = (&self.places[tokens.start], &self.places[tokens.end - 1]);
        let (first_line, last_line) = (first.token.first_line as usize, last.token.last_line as usize);
        Span { file: first.path.to_owned(), first_line, last_line }
    }
}
