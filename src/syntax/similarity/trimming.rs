//! Keeps from the parser the text that would cost it much and tell us nothing.

use crate::Source;

/// A syntax tree can take 250 times the memory of its text.
const MOST_BYTES: usize = 256 * 1024;
const BLOCK: usize = 512;
const LONGEST_PERIOD: usize = 32;

/// The start of `source`, without the blocks that only repeat a few characters: tree-sitter takes
/// quadratic time on some of those, such as `)))` in Racket and `a<a<a<` in Java. Lines keep their numbers.
pub fn trim(source: &Source) -> Source {
    let mut text = String::new();
    let mut rest = source.text.as_str();
    while !rest.is_empty() && text.len() < MOST_BYTES {
        let block;
        (block, rest) = rest.split_at(rest.floor_char_boundary(BLOCK));
        if is_repetition(block.as_bytes()) && !rest.is_empty() {
            text.extend(block.matches('\n'));
        } else {
            text.push_str(block);
        }
    }
    Source { path: source.path.clone(), syntax: source.syntax.clone(), text }
}

fn is_repetition(block: &[u8]) -> bool {
    (1..=LONGEST_PERIOD).any(|period| block.get(period..).is_some_and(|shifted| block.starts_with(shifted)))
}
