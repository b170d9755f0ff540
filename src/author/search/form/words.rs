//! New words, and words that name what an earlier line has brought in.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::column::{ColumnId, InputColumn};
use super::document::{Joint, List, Piece};
use super::relations::Columns;

pub type Words = BTreeMap<ColumnId, BTreeSet<String>>;

/// A row of characters is one word of their column.
pub fn gather(list: &List, words: &mut Words) {
    for item in &list.items {
        match item {
            Piece::List(inner) => gather(inner, words),
            Piece::Token(token) if list.joint == Joint::Nothing => {
                words.entry(token.column).or_default().insert(list.text());
                return;
            }
            Piece::Token(token) => drop(words.entry(token.column).or_default().insert(token.text.clone())),
        }
    }
}

/// For each column of words that are all among those of an earlier part, in every example, that part's column.
pub fn sources(documents: &[List], columns: &Columns) -> BTreeMap<ColumnId, ColumnId> {
    let words_of = |document| {
        let mut words = Words::new();
        gather(document, &mut words);
        words
    };
    let all = documents.iter().map(words_of).collect_vec();
    let is_among = |own: ColumnId, other: ColumnId| {
        let has =
            |words: &Words| Some(words.get(&own)?.is_subset(words.get(&other).unwrap_or(&BTreeSet::new())));
        other.part < own.part && all.iter().filter_map(has).all(|is_among| is_among)
    };
    let has_words =
        |column: &InputColumn| column.range.is_none() && column.seen.iter().any(|own| own.len() > 1);
    let of_words = columns.iter().filter(|(_, column)| has_words(column) && !column.has_keywords);
    of_words
        .filter_map(|(&own, _)| Some((own, *columns.keys().find(|&&other| is_among(own, other))?)))
        .collect()
}

/// As long as one of those seen, and with letters of the same case in the same places.
pub fn new_name(seen: &[String], rng: &mut Rng) -> String {
    let model = rng.choice(seen).map_or("", String::as_str);
    model
        .chars()
        .map(|letter| if letter.is_uppercase() { rng.uppercase() } else { rng.lowercase() })
        .collect()
}
