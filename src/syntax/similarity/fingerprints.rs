//! Reduces a work to hashes of its runs of tokens and of its text, without those of the starter code.

use std::collections::HashSet;

use super::tokens::{self, Token, Vocabulary};
use super::written;
use crate::Source;

/// Tokens in a phrase, which lies within one statement and so survives the reordering of statements.
/// The statement's two ends count as tokens.
const PHRASE: usize = 3;
/// Tokens in a stretch, which is too long to be shared often by chance.
const STRETCH: usize = 12;
const END_OF_STATEMENT: Token =
    Token { text: u32::MAX, is_renamable: false, starts_statement: false, first_line: 0, last_line: 0 };

/// Each list is sorted and has no repeats.
pub struct Fingerprints {
    pub phrases: Box<[u32]>,
    pub stretches: Box<[u32]>,
    pub lines: Box<[u32]>,
    pub layouts: Box<[u32]>,
    pub words: Box<[u32]>,
}

pub struct Starter {
    vocabulary: Vocabulary,
    stretches: HashSet<u32>,
    /// Its fingerprints of every other kind.
    others: HashSet<u32>,
}

pub struct FileTokens<'a> {
    pub path: &'a str,
    pub tokens: Vec<Token>,
    /// For each token, whether it came with the starter.
    pub is_given: Vec<bool>,
}

impl Starter {
    pub fn new(sources: &[Source]) -> Self {
        let (files, vocabulary) = tokens::read(sources, &Vocabulary::default());
        let stretches = files.iter().flat_map(|tokens| tokens.windows(STRETCH).map(fingerprint)).collect();
        let phrases = files.iter().flat_map(|tokens| phrases(tokens));
        let written = written::lines(sources).chain(written::layouts(sources)).chain(written::words(sources));
        Self { vocabulary, stretches, others: phrases.chain(written).collect() }
    }

    pub fn fingerprints(&self, sources: &[Source]) -> Fingerprints {
        let files = self.read(sources);
        Fingerprints {
            phrases: self.not_given(files.iter().flat_map(|file| phrases(&file.tokens)).collect()),
            stretches: sorted_set(files.iter().flat_map(own_stretches).collect()),
            lines: self.not_given(written::lines(sources).collect()),
            layouts: self.not_given(written::layouts(sources).collect()),
            words: self.not_given(written::words(sources).collect()),
        }
    }

    fn not_given(&self, mut prints: Vec<u32>) -> Box<[u32]> {
        prints.retain(|print| !self.others.contains(print));
        sorted_set(prints)
    }

    pub fn read<'a>(&self, sources: &'a [Source]) -> Vec<FileTokens<'a>> {
        let (files, _) = tokens::read(sources, &self.vocabulary);
        let files = sources.iter().zip(files).map(|(source, tokens)| FileTokens {
            path: &source.path,
            is_given: self.given_among(&tokens),
            tokens,
        });
        files.collect()
    }

    fn given_among(&self, tokens: &[Token]) -> Vec<bool> {
        let mut is_given = vec![false; tokens.len()];
        if !self.stretches.is_empty() {
            for (start, run) in tokens.windows(STRETCH).enumerate() {
                if self.stretches.contains(&fingerprint(run)) {
                    is_given[start..start + STRETCH].fill(true);
                }
            }
        }
        is_given
    }
}

fn phrases(tokens: &[Token]) -> Vec<u32> {
    let mut prints = Vec::with_capacity(tokens.len());
    let mut padded = Vec::new();
    for statement in tokens.chunk_by(|_, next| !next.starts_statement) {
        padded.clear();
        padded.push(END_OF_STATEMENT);
        padded.extend_from_slice(statement);
        padded.push(END_OF_STATEMENT);
        prints.extend(padded.windows(PHRASE).map(fingerprint));
    }
    prints
}

fn own_stretches(file: &FileTokens) -> impl Iterator<Item = u32> {
    let stretches = file.tokens.windows(STRETCH).zip(file.is_given.windows(STRETCH));
    stretches.filter(|(_, is_given)| !is_given.contains(&true)).map(|(stretch, _)| fingerprint(stretch))
}

fn sorted_set(mut prints: Vec<u32>) -> Box<[u32]> {
    prints.sort_unstable();
    prints.dedup();
    // A copy, as shrinking in place leaves holes in the heap that add up over a large class.
    prints.as_slice().into()
}

/// A renamable name counts by where in the run it first appears: `a = a + b` equals `x = x + y`
/// and differs from `x = y + z`.
fn fingerprint(run: &[Token]) -> u32 {
    let first_place = |token: &Token| run.iter().take_while(|other| other.text != token.text).count() as u32;
    hash_all(run.iter().map(|token| if token.is_renamable { first_place(token) } else { token.text }))
}

pub fn hash_all(values: impl IntoIterator<Item = u32>) -> u32 {
    let mix =
        |state: u64, value| (state.rotate_left(29) ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (values.into_iter().fold(1, mix) >> 32) as u32
}
