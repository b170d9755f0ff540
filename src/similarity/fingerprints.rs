//! Reduces a work to hashes of its short runs of tokens, without those of the starter code.

use std::collections::HashSet;

use super::tokens::{self, Token, Vocabulary};
use crate::language::Source;

/// Tokens in a fingerprint.
const RUN: usize = 4;
/// Tokens in a row that must match the starter to count as a part of it.
const STARTER_RUN: usize = 8;

pub struct Starter {
    vocabulary: Vocabulary,
    runs: HashSet<u32>,
}

/// The files of one work.
pub struct Code<'a> {
    pub files: Vec<File<'a>>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub tokens: Vec<Token>,
    /// For each token, whether it came with the starter.
    pub is_given: Vec<bool>,
}

impl Starter {
    pub fn new(sources: &[Source]) -> Self {
        let (files, vocabulary) = tokens::read(sources, &Vocabulary::default());
        let runs = files.iter().flat_map(|tokens| tokens.windows(STARTER_RUN).map(fingerprint)).collect();
        Self { vocabulary, runs }
    }

    pub fn read<'a>(&self, sources: &'a [Source]) -> Code<'a> {
        let (files, _) = tokens::read(sources, &self.vocabulary);
        let files = sources.iter().zip(files).map(|(source, tokens)| File {
            path: &source.path,
            is_given: self.given_among(&tokens),
            tokens,
        });
        Code { files: files.collect() }
    }

    fn given_among(&self, tokens: &[Token]) -> Vec<bool> {
        let mut is_given = vec![false; tokens.len()];
        if !self.runs.is_empty() {
            for (start, run) in tokens.windows(STARTER_RUN).enumerate() {
                if self.runs.contains(&fingerprint(run)) {
                    is_given[start..start + STARTER_RUN].fill(true);
                }
            }
        }
        is_given
    }
}

impl Code<'_> {
    /// Sorted, and each one once.
    pub fn fingerprints(&self) -> Box<[u32]> {
        let mut prints = Vec::new();
        for file in &self.files {
            let runs = file.tokens.windows(RUN).zip(file.is_given.windows(RUN));
            prints.extend(runs.filter(|(_, given)| given.contains(&false)).map(|(run, _)| fingerprint(run)));
        }
        prints.sort_unstable();
        prints.dedup();
        prints.into()
    }
}

/// A renamable name counts by where in the run it first appears: `a = a + b` equals `x = x + y`
/// and differs from `x = y + z`.
fn fingerprint(run: &[Token]) -> u32 {
    hash_all(run.iter().map(|token| {
        if token.is_renamable {
            run.iter().take_while(|other| other.text != token.text).count() as u32
        } else {
            token.text
        }
    }))
}

pub fn hash_all(values: impl IntoIterator<Item = u32>) -> u32 {
    let mix =
        |state: u64, value| (state.rotate_left(29) ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (values.into_iter().fold(1, mix) >> 32) as u32
}
