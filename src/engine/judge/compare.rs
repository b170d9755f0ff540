//! Each way of comparing an output with its golden.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Instant;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};
use similar::{Algorithm, DiffOp};

use super::other_graders;
use crate::course::{Compare, Comparison, Like, Spaces};
use base::finding::Difference;
use base::text;

pub fn accepts(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> bool {
    if let Some(verdict) = other_graders::accepts(comparison, expected, actual) {
        return verdict;
    }
    match comparison.mode {
        Compare::Contains if comparison.ignore_case => {
            actual.to_ascii_lowercase().contains_str(text::without_newline(expected).to_ascii_lowercase())
        }
        Compare::Contains => actual.contains_str(text::without_newline(expected)),
        Compare::Regex => pattern(comparison, expected).is_ok_and(|pattern| pattern.is_match(actual)),
        Compare::LastWords => words(actual).ends_with(&words(expected)),
        Compare::Unordered => unmatched_lines(comparison, expected, actual) == (None, None),
        _ => first_mismatch(comparison, expected, actual).is_none(),
    }
}

/// `None` also under a comparison for which no one place is to blame.
pub fn difference(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    if is_binary(expected) {
        return None;
    }
    let (expected_at, actual_at) = first_mismatch(comparison, expected, actual)?;
    let is_exact = comparison.mode == Compare::Bytes && !comparison.ignore_case;
    Some(Difference::at(expected, expected_at, actual, actual_at, is_exact))
}

/// The offset of the first wrong byte, where the golden is no text.
pub fn binary_difference(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<usize> {
    let is_by_byte = comparison.mode == Compare::Bytes && is_binary(expected);
    is_by_byte.then(|| first_unlike_byte(comparison, expected, actual)).flatten()
}

fn is_binary(golden: &[u8]) -> bool {
    !base::encoding::is_text(golden)
}

/// Every diff is of this one type of piece, since each type costs a copy of all the library's algorithms.
pub fn edits(old: &[&[u8]], new: &[&[u8]], deadline: Option<Instant>) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

/// `^` and `$` match at each line's ends.
pub fn pattern(comparison: &Comparison, golden: &[u8]) -> Result<Regex, regex::Error> {
    let written = String::from_utf8_lossy(text::without_newline(golden));
    RegexBuilder::new(&written).multi_line(true).crlf(true).case_insensitive(comparison.ignore_case).build()
}

/// In lower case and without punctuation, but for a number's own sign and point.
fn words(output: &[u8]) -> Vec<String> {
    let pattern = regex::regex!(r"(?:\B-)?[0-9]+(?:[.,][0-9]+)*\b|[\p{L}\p{M}\p{N}]+");
    pattern.find_iter(&String::from_utf8_lossy(output)).map(|word| word.as_str().to_lowercase()).collect()
}

/// The first expected line that the output lacks, and the first that it has too many of.
pub fn unmatched_lines<'a>(
    comparison: &Comparison,
    expected: &'a [u8],
    actual: &'a [u8],
) -> (Option<&'a [u8]>, Option<&'a [u8]>) {
    let lines = |bytes: &'a [u8]| text::lines(bytes.trim_ascii_end()).map(<[u8]>::trim_ascii_end);
    let key = |line: &[u8]| if comparison.ignore_case { line.to_ascii_lowercase() } else { line.to_vec() };
    let mut surplus: HashMap<Vec<u8>, i64> = HashMap::new();
    lines(actual).for_each(|line| *surplus.entry(key(line)).or_default() += 1);
    lines(expected).for_each(|line| *surplus.entry(key(line)).or_default() -= 1);
    (lines(expected).find(|line| surplus[&key(line)] < 0), lines(actual).find(|line| surplus[&key(line)] > 0))
}

/// An offset into each side.
fn first_mismatch(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<(usize, usize)> {
    let ends = (expected.len(), actual.len());
    match comparison.mode {
        Compare::Bytes | Compare::Image => {
            first_unlike_byte(comparison, expected, actual).map(|offset| (offset, offset))
        }
        Compare::Lines => {
            let counts =
                |(_, line): &(_, &[u8])| !comparison.ignore_blank_lines || !line.trim_ascii().is_empty();
            let lines = |bytes| pieces(<[u8]>::trim_ascii_end(bytes), |byte| *byte == b'\n').filter(counts);
            let spaces = comparison.ignore_spaces;
            // Blank lines at the end are gone, so a line that one side lacks is a mismatch.
            first_unlike_piece(lines(expected), lines(actual), ends, |wanted, got| {
                let offset =
                    first_unlike_byte(comparison, &respaced(wanted, spaces), &respaced(got, spaces))?;
                Some(if spaces == Spaces::Trailing { offset } else { 0 })
            })
        }
        Compare::Tokens if comparison.ignore_spaces == Spaces::All => {
            let marks = |bytes| <[u8]>::chunks(bytes, 1).enumerate().filter(|(_, mark)| !is_space(&mark[0]));
            first_unlike_piece(marks(expected), marks(actual), ends, |wanted, got| {
                first_unlike_byte(comparison, wanted, got)
            })
        }
        Compare::Tokens => {
            let tokens = |bytes| pieces(bytes, is_space).filter(|(_, token)| !token.is_empty());
            first_unlike_piece(tokens(expected), tokens(actual), ends, |wanted, got| {
                (first_unlike_byte(comparison, wanted, got).is_some() && !are_close(comparison, wanted, got))
                    .then_some(0)
            })
        }
        Compare::Numbers if comparison.like == Like::Vpl => None,
        Compare::Numbers => first_unlike_piece(numbers(expected), numbers(actual), ends, |wanted, got| {
            (!are_equal(wanted, got) && !are_close(comparison, wanted, got)).then_some(0)
        }),
        Compare::Contains | Compare::Regex | Compare::LastWords | Compare::Unordered => None,
    }
}

/// `line` without the spaces that do not count.
fn respaced(line: &[u8], spaces: Spaces) -> Cow<'_, [u8]> {
    let with_gaps_of = |line, gap: &[u8]| regex::bytes::regex!(r"(?-u)\s+").replace_all(line, gap);
    match spaces {
        Spaces::Trailing => line.trim_ascii_end().into(),
        Spaces::Outer => line.trim_ascii().into(),
        Spaces::Amount => with_gaps_of(line.trim_ascii_end(), b" "),
        Spaces::OuterAndAmount => with_gaps_of(line.trim_ascii(), b" "),
        Spaces::All => with_gaps_of(line, b""),
    }
}

/// The offset of the first byte that differs, or that one side lacks.
fn first_unlike_byte(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<usize> {
    if expected == actual {
        return None;
    }
    let differ = |(a, b): (&u8, &u8)| a != b && !(comparison.ignore_case && a.eq_ignore_ascii_case(b));
    let shorter = (expected.len() != actual.len()).then_some(expected.len().min(actual.len()));
    expected.iter().zip(actual).position(differ).or(shorter)
}

/// A `-` or `.` that follows a letter or digit is punctuation, as in `3-5`.
fn numbers(output: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let number = regex::bytes::regex!(r"(?-u)(?:\.\.+|\B-?\.\d+|(?:\B-)?\d+(?:\.\d+)?)(?:[eE][-+]?\d+)?");
    let found = number.find_iter(output).filter(|found| !found.as_bytes().starts_with(b".."));
    found.map(|found| (found.start(), found.as_bytes()))
}

/// `nan` and `inf` are no numbers here.
fn value_of(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse::<f64>().ok().filter(|value| value.is_finite())
}

/// Long whole numbers are compared by their digits, since they may exceed a double's precision.
fn are_equal(expected: &[u8], actual: &[u8]) -> bool {
    let is_whole = |number: &[u8]| number.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
    let digits =
        |number: &[u8]| number.iter().copied().skip_while(|byte| b"-0".contains(byte)).collect::<Vec<_>>();
    let has_same_value =
        expected == actual || value_of(expected).is_some_and(|value| Some(value) == value_of(actual));
    has_same_value && (!is_whole(expected) || !is_whole(actual) || digits(expected) == digits(actual))
}

/// Within either tolerance.
fn are_close(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> bool {
    let Some((expected, actual)) = value_of(expected).zip(value_of(actual)) else { return false };
    let relative = comparison.relative_tolerance.map(|share| share * expected.abs());
    // The slack keeps 4000.1 within 0.1 of 4000, which binary fractions alone would not.
    let slack =
        |allowed: f64| allowed * 1e-9 + if allowed > 0.0 { expected.abs() * f64::EPSILON } else { 0.0 };
    let mut tolerances = comparison.absolute_tolerance.into_iter().chain(relative);
    tolerances.any(|allowed| (expected - actual).abs() <= allowed + slack(allowed))
}

pub fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

/// The parts between separators, each with its offset.
pub fn pieces(bytes: &[u8], is_separator: fn(&u8) -> bool) -> impl Iterator<Item = (usize, &[u8])> {
    bytes
        .split(is_separator)
        .scan(0, |offset, piece| Some((std::mem::replace(offset, *offset + piece.len() + 1), piece)))
}

/// An offset into each side. A side that runs out of pieces gives its end.
fn first_unlike_piece<'a>(
    mut expected: impl Iterator<Item = (usize, &'a [u8])>,
    mut actual: impl Iterator<Item = (usize, &'a [u8])>,
    (expected_end, actual_end): (usize, usize),
    mismatch_within: impl Fn(&[u8], &[u8]) -> Option<usize>,
) -> Option<(usize, usize)> {
    loop {
        match (expected.next(), actual.next()) {
            (None, None) => return None,
            (Some((expected_at, wanted)), Some((actual_at, got))) => {
                if let Some(inside) = mismatch_within(wanted, got) {
                    return Some((expected_at + inside, actual_at + inside));
                }
            }
            (wanted, got) => {
                let expected_at = wanted.map_or(expected_end, |(at, _)| at);
                return Some((expected_at, got.map_or(actual_end, |(at, _)| at)));
            }
        }
    }
}
