//! Slips of form. A cause is named only if undoing it makes the output right.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Regex, regex};

use super::compare::{accepts, is_space, pieces};
use crate::course::{Compare, Comparison};
use base::finding::Cause;
use base::{encoding, text};

/// Beyond this ratio of sizes, no slip of form explains the difference, and looking would be slow.
pub const MOST_PADDING: usize = 8;
/// Added to a byte that is not UTF-8, it gives the private character that stands for it.
const STRAY_BYTE_BASE: u32 = 0x10_ff00;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?").expect("a fixed pattern"));

/// A slip of form, and what erases it from both sides.
type Slip = (Cause, fn(&str) -> String);

/// In the order in which they are applied, which is also from narrow to broad.
const SLIPS: [Slip; 11] = [
    (Cause::Encoding, |output| encoding::decode(&restore_stray_bytes(output)).into_owned()),
    (Cause::LineEndings, |output| output.replace("\r\n", "\n").replace('\r', "\n")),
    (Cause::TrailingSpace, |output| {
        output.split('\n').map(|line| line.trim_end_matches([' ', '\t'])).join("\n")
    }),
    (Cause::FinalNewline, |output| format!("{}\n", output.strip_suffix('\n').unwrap_or(output))),
    (Cause::BlankLines, |output| output.split_inclusive('\n').filter(|line| *line != "\n").collect()),
    (Cause::LetterCase, str::to_lowercase),
    (Cause::Accents, |output| if output.is_ascii() { output.into() } else { text::without_accents(output) }),
    (Cause::DecimalComma, |output| regex!("([0-9]),([0-9])").replace_all(output, "$1.$2").into_owned()),
    (Cause::NumberFormat, |output| {
        NUMBER.replace_all(output, |found: &regex::Captures| plain_number(&found[0])).into_owned()
    }),
    (Cause::Spacing, |output| output.replace([' ', '\t', '\u{a0}'], "")),
    (Cause::Spacing, |output| output.split_whitespace().join(" ")),
];

pub fn find_causes(comparison: &Comparison, expected: &[u8], stdout: &[u8], stderr: &[u8]) -> Vec<Cause> {
    if !stderr.is_empty() && is_split_between(expected, stdout, stderr, comparison) {
        return vec![Cause::WrongStream];
    }
    if stdout.trim_ascii().is_empty() && !expected.trim_ascii().is_empty() {
        return vec![Cause::NoOutput];
    }
    if comparison.mode == Compare::Regex {
        return Vec::new();
    }
    let (wanted, got) = (escape_stray_bytes(expected), escape_stray_bytes(stdout));
    let sizes_are_near = got.len().max(wanted.len()) <= 4096 + MOST_PADDING * got.len().min(wanted.len());
    if sizes_are_near && let Some(slips) = fewest_slips(comparison, &wanted, &got) {
        return slips;
    }
    let cause = if comparison.mode.searches() || comparison.mode == Compare::Unordered {
        None
    } else if expected.starts_with(stdout) {
        Some(Cause::CutShort)
    } else {
        near_numbers(&wanted, &got).or(has_extra_text(&wanted, &got).then_some(Cause::ExtraText))
    };
    cause.into_iter().collect()
}

/// An offset into each side, of the first word that no slip of form explains. `None` once a line has more words or
/// fewer, since the rest then cannot be paired.
pub fn first_wrong_word(expected: &[u8], actual: &[u8]) -> Option<(usize, usize)> {
    const MOST_SLIPPED_WORDS: usize = 200;
    fn lines_of_words(output: &[u8]) -> impl Iterator<Item = Vec<(usize, &[u8])>> {
        let lines = pieces(output, |byte| *byte == b'\n').map(|(start, line)| {
            let words = pieces(line, is_space).filter(|(_, word)| !word.is_empty());
            words.map(|(offset, word)| (start + offset, word)).collect_vec()
        });
        lines.filter(|words| !words.is_empty())
    }
    let erased = |word: &[u8]| SLIPS.iter().fold(escape_stray_bytes(word), |word, (_, erase)| erase(&word));
    let lines = lines_of_words(expected).zip(lines_of_words(actual));
    let paired = lines.take_while(|(wanted, got)| wanted.len() == got.len());
    let words = paired.flat_map(|(wanted, got)| wanted.into_iter().zip(got));
    let mut unlike = words.filter(|((_, wanted), (_, got))| wanted != got).take(MOST_SLIPPED_WORDS);
    let ((expected_at, _), (actual_at, _)) =
        unlike.find(|((_, wanted), (_, got))| erased(wanted) != erased(got))?;
    Some((expected_at, actual_at))
}

/// Bytes that are not UTF-8 become private characters, so that no two outputs merge.
fn escape_stray_bytes(bytes: &[u8]) -> String {
    let mut output = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        output.push_str(chunk.valid());
        let stray = chunk.invalid().iter().map(|&byte| STRAY_BYTE_BASE + u32::from(byte));
        output.extend(stray.filter_map(char::from_u32));
    }
    output
}

fn restore_stray_bytes(output: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(output.len());
    for character in output.chars() {
        match u32::from(character).checked_sub(STRAY_BYTE_BASE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// One spelling for each value. Whole numbers stay text, since they may exceed a double's precision.
fn plain_number(written: &str) -> String {
    if written.contains(['e', 'E']) {
        return written.parse::<f64>().map_or_else(|_| written.into(), |value| value.to_string());
    }
    let trimmed =
        if written.contains('.') { written.trim_end_matches('0').trim_end_matches('.') } else { written };
    let digits = trimmed.trim_start_matches('0');
    if digits.starts_with(|c: char| c.is_ascii_digit()) { digits.into() } else { format!("0{digits}") }
}

fn fewest_slips(comparison: &Comparison, expected: &str, actual: &str) -> Option<Vec<Cause>> {
    let explain_all = |slips: &[Slip]| {
        let erased = |output: &str| slips.iter().fold(output.to_owned(), |output, (_, erase)| erase(&output));
        accepts(comparison, erased(expected).as_bytes(), erased(actual).as_bytes())
    };
    // No slip of form adds or drops a digit from 1 to 9, but for an exponent. This spares the search
    // on most wrong outputs, and on all huge unrelated ones.
    let digits =
        |output: &str| output.bytes().filter(|byte| (b'1'..=b'9').contains(byte)).collect::<Vec<_>>();
    if expected.len() > 64 << 10 && digits(expected) != digits(actual) {
        return None;
    }
    if let Some((cause, _)) = SLIPS.into_iter().find(|slip| explain_all(std::slice::from_ref(slip))) {
        return Some(vec![cause]);
    }
    // Reading "1,3" as a number can hide that only a space is missing, so try without that too.
    let without_numbers =
        SLIPS.into_iter().filter(|(cause, _)| !matches!(cause, Cause::DecimalComma | Cause::NumberFormat));
    let mut slips =
        [SLIPS.to_vec(), without_numbers.collect()].into_iter().find(|slips| explain_all(slips))?;
    for index in (0..slips.len()).rev() {
        let others = [&slips[..index], &slips[index + 1..]].concat();
        if explain_all(&others) {
            slips = others;
        }
    }
    Some(slips.into_iter().map(|(cause, _)| cause).dedup().collect())
}

fn is_split_between(expected: &[u8], stdout: &[u8], stderr: &[u8], comparison: &Comparison) -> bool {
    let (mut out, mut err) = (text::lines(stdout).peekable(), text::lines(stderr).peekable());
    let interleaved =
        text::lines(expected).all(|line| out.next_if_eq(&line).or_else(|| err.next_if_eq(&line)).is_some());
    (interleaved && out.next().is_none()) || (stdout.is_empty() && accepts(comparison, expected, stderr))
}

/// The same words, with numbers that differ only in how many decimals they have, or in the last ones.
fn near_numbers(expected: &str, actual: &str) -> Option<Cause> {
    if !NUMBER.split(expected).eq(NUMBER.split(actual)) {
        return None;
    }
    let decimals = |number: &str| number.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let mut cause = Cause::NumberFormat;
    for (wanted, got) in NUMBER.find_iter(expected).zip(NUMBER.find_iter(actual)) {
        let (wanted, got) = (wanted.as_str(), got.as_str());
        if wanted == got {
            continue;
        }
        let value = wanted.parse::<f64>().ok()?;
        let gap = (value - got.parse::<f64>().ok()?).abs();
        let last_digit = 10f64.powi(-(decimals(wanted).min(decimals(got)).min(300) as i32));
        if decimals(wanted) != decimals(got) && gap <= last_digit * 0.500_001 {
            continue;
        }
        // A float keeps about seven digits.
        if decimals(wanted).min(decimals(got)) == 0 || gap > (last_digit * 1.001).max(value * 1e-6) {
            return None;
        }
        cause = Cause::Rounding;
    }
    Some(cause)
}

/// Every expected line is there, in order, among other lines or beside a prompt.
fn has_extra_text(expected: &str, actual: &str) -> bool {
    let holds = |line: &str, wanted: &str| {
        let Some((before, after)) = line.rsplit_once(wanted).filter(|_| !wanted.is_empty()) else {
            return line == wanted;
        };
        let joins = |a: Option<char>, b: Option<char>| {
            [a, b].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() || "-.".contains(c)))
        };
        let stands_apart = !joins(before.chars().last(), wanted.chars().next())
            && !joins(wanted.chars().last(), after.chars().next());
        let is_text =
            |extra: &str| extra.is_empty() || extra.contains(char::is_alphabetic) || extra.ends_with("> ");
        stands_apart && is_text(before) && is_text(after)
    };
    let mut lines = actual.split_terminator('\n');
    expected.split_terminator('\n').all(|wanted| lines.any(|line| holds(line, wanted)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXPECTED: &str = "Posição: 1, 3\nTempo total: 70642.10s\n\nFerros: 197\n";

    fn causes(actual: impl AsRef<[u8]>) -> Vec<Cause> {
        find_causes(&Comparison::default(), EXPECTED.as_bytes(), actual.as_ref(), b"")
    }

    #[test]
    fn each_slip_is_named_alone() {
        for (from, to, cause) in [
            ("3\n", "3 \n", Cause::TrailingSpace),
            ("197\n", "197", Cause::FinalNewline),
            ("\n", "\r\n", Cause::LineEndings),
            ("\n\n", "\n", Cause::BlankLines),
            ("197\n", "197\n\n", Cause::BlankLines),
            ("1, 3", "1,3", Cause::Spacing),
            ("3\nTempo", "3 Tempo", Cause::Spacing),
            ("Tempo total", "Tempo Total", Cause::LetterCase),
            ("Posição", "Posicao", Cause::Accents),
            ("ã", "a\u{303}", Cause::Accents),
            (".10", ",10", Cause::DecimalComma),
            (".10", ".1", Cause::NumberFormat),
            (".10", ".099998", Cause::NumberFormat),
            ("70642.10", "7.06421e+04", Cause::NumberFormat),
            (".10", ".09", Cause::Rounding),
            ("Posição", "Digite m e n: Posição", Cause::ExtraText),
            ("Ferros", "debug 7\nFerros", Cause::ExtraText),
            ("Ferros: 197\n", "", Cause::CutShort),
            (EXPECTED, "\n", Cause::NoOutput),
        ] {
            assert_eq!(causes(EXPECTED.replace(from, to)), [cause], "{to:?}");
        }
        assert_eq!(causes(encoding_rs::WINDOWS_1252.encode(EXPECTED).0), [Cause::Encoding]);
    }

    #[test]
    fn several_slips_are_all_named() {
        assert_eq!(
            causes(EXPECTED.replace('\n', " \r\n").replace("1, 3", "1,3")),
            [Cause::LineEndings, Cause::Spacing]
        );
    }

    #[test]
    fn no_cause_is_claimed_that_leaves_a_difference() {
        for to in ["198 \n", "19\n", "1197\n", "1970\n", "-197\n", "196\n"] {
            assert_eq!(causes(EXPECTED.replace("197\n", to)), [], "{to:?}");
        }
        assert_eq!(causes(EXPECTED.replace(".10", ".90")), []);
    }

    #[test]
    fn the_wrong_stream_is_seen_in_whole_or_in_part() {
        for (stdout, stderr) in [("", "a\nb\n"), ("b\n", "a\n")] {
            assert_eq!(
                find_causes(&Comparison::default(), b"a\nb\n", stdout.as_bytes(), stderr.as_bytes()),
                [Cause::WrongStream]
            );
        }
    }
}
