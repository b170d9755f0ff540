//! Where two outputs part.

use serde::{Deserialize, Serialize};

use crate::messages::Message;
use crate::text;

const LINES_BEFORE: usize = 2;
const LINES_FROM_DIFFERENCE: usize = 6;
const LINE_WIDTH: usize = 96;

/// The first place where two outputs differ, and the few lines around it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Difference {
    /// Of the program's output, from 1. The column counts characters.
    pub line: usize,
    pub column: usize,
    /// From 0.
    pub byte: usize,
    /// The word of each side at that place; empty at the end of the output.
    pub expected_word: String,
    pub actual_word: String,
    /// The number of the first of `actual`.
    pub first_line: usize,
    pub expected: Vec<Message>,
    pub actual: Vec<Message>,
    /// How many shown characters lie before the place.
    pub caret: usize,
}

fn starts_character(byte: &u8) -> bool {
    byte & 0xc0 != 0x80
}

/// Bytes of a stray encoding count one each.
fn characters(bytes: &[u8]) -> usize {
    bytes.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

fn line_start(bytes: &[u8], offset: usize) -> usize {
    bytes[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)
}

fn word_at(bytes: &[u8], offset: usize) -> String {
    let is_gap = |byte: &u8| byte.is_ascii_whitespace();
    match bytes.get(offset) {
        None => String::new(),
        Some(byte) if is_gap(byte) && (offset == 0 || is_gap(&bytes[offset - 1])) => text::visible([*byte]),
        Some(_) => {
            let start = bytes[..offset].iter().rposition(is_gap).map_or(0, |gap| gap + 1);
            let length =
                bytes[offset..].iter().take(200).position(is_gap).unwrap_or((bytes.len() - offset).min(200));
            text::brief(&bytes[start.max(offset.saturating_sub(30))..offset + length], 60)
        }
    }
}

/// Where a line shown from `skip` bytes in really starts: on a whole character.
fn crop_start(line: &[u8], skip: usize) -> usize {
    if skip == 0 {
        return 0;
    }
    let start = skip.min(line.len());
    (start..line.len()).take(4).find(|&index| starts_character(&line[index])).unwrap_or(start)
}

/// Spaces at the end become dots, and a missing newline is said in words.
fn show_line(line: &[u8], skip: usize) -> Message {
    let content = text::without_newline(line);
    let mut shown = text::brief(&content[crop_start(content, skip)..], LINE_WIDTH);
    let trailing = shown.len() - shown.trim_end_matches(' ').len();
    shown.replace_range(shown.len() - trailing.., &"·".repeat(trailing));
    let lacks_newline = content.len() == line.len() && !shown.ends_with('…');
    if skip > 0 && !content.is_empty() {
        shown.insert(0, '…');
    }
    if lacks_newline { say!("diff.no-newline", line = shown) } else { shown.into() }
}

impl Difference {
    /// `with_context` is for exact comparisons: under a lenient one, the lines around may differ and be right.
    pub fn at(
        expected: &[u8],
        expected_at: usize,
        actual: &[u8],
        actual_at: usize,
        with_context: bool,
    ) -> Self {
        let start = line_start(actual, actual_at);
        let line = 1 + actual[..start].iter().filter(|&&byte| byte == b'\n').count();
        // The bytes may part in the middle of a character that both sides began alike.
        let inside_character = actual.get(actual_at).is_some_and(|byte| !starts_character(byte))
            && actual[start..actual_at].last().is_some_and(|byte| !byte.is_ascii());
        let lead = actual[start..actual_at].iter().rposition(starts_character).filter(|_| inside_character);
        let before = &actual[start..lead.map_or(actual_at, |lead| start + lead)];
        let skip = if before.len() > LINE_WIDTH * 2 / 3 { before.len() - LINE_WIDTH / 3 } else { 0 };
        let (lines_before, lines_from) =
            if with_context { (LINES_BEFORE.min(line - 1), LINES_FROM_DIFFERENCE) } else { (0, 1) };
        let window = |bytes: &[u8], at: usize| {
            let from = (0..lines_before)
                .fold(line_start(bytes, at), |from, _| line_start(bytes, from.saturating_sub(1)));
            let lines = text::lines(&bytes[from..]).take(lines_before + lines_from);
            lines.map(|line| show_line(line, skip)).collect()
        };
        let shown_before = &before[crop_start(before, skip)..];
        Self {
            line,
            column: 1 + characters(before),
            byte: actual_at,
            expected_word: word_at(expected, expected_at),
            actual_word: word_at(actual, actual_at),
            first_line: line - lines_before,
            expected: window(expected, expected_at),
            actual: window(actual, actual_at),
            caret: text::visible(shown_before).chars().count() + usize::from(skip > 0),
        }
    }
}
