//! Fingerprints of the text as it was written. Tokens leave out names, comments and spacing, which no task forces.

use super::fingerprints::hash_all;
use crate::Source;

/// Without their indentation, which editors choose.
pub fn lines(sources: &[Source]) -> impl Iterator<Item = u32> {
    texts_of_lines(sources).map(hash_bytes)
}

/// Each line's signs and spaces, and where its words stand. Renaming leaves these as they were.
pub fn layouts(sources: &[Source]) -> impl Iterator<Item = u32> {
    texts_of_lines(sources).map(|line| {
        let pieces = line.chunk_by(|&byte, &next| is_in_word(byte) && is_in_word(next));
        hash_all(pieces.map(|piece| if is_in_word(piece[0]) { u32::MAX } else { piece[0].into() }))
    })
}

/// Those of comments and strings too.
pub fn words(sources: &[Source]) -> impl Iterator<Item = u32> {
    let words = sources.iter().flat_map(|source| source.text.as_bytes().split(|&byte| !is_in_word(byte)));
    words.filter(|word| !word.is_empty()).map(hash_bytes)
}

fn texts_of_lines(sources: &[Source]) -> impl Iterator<Item = &[u8]> {
    let lines = sources.iter().flat_map(|source| source.text.lines());
    lines.map(|line| line.as_bytes().trim_ascii()).filter(|line| !line.is_empty())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn hash_bytes(text: &[u8]) -> u32 {
    hash_all(text.iter().map(|&byte| byte.into()))
}
