//! Comparing as another tool does, so that cases which came from it keep their verdicts.

use std::borrow::Cow;

use bstr::ByteSlice;
use regex::regex;

use crate::course::{Compare, Comparison, Like};

const VPL_TOLERANCE: f64 = 1e-4;

/// GitHub Classroom overlooks CRLF, and space at both ends.
pub fn tidied<'a>(comparison: &Comparison, output: &'a [u8]) -> Cow<'a, [u8]> {
    if comparison.like != Like::Classroom {
        return output.into();
    }
    let mut tidy = output.replace("\r\n", "\n").trim_ascii().to_vec();
    tidy.extend((comparison.mode == Compare::Bytes && !tidy.is_empty()).then_some(b'\n'));
    tidy.into()
}

/// `None` where the tool compares as the grader does.
pub fn accepts(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<bool> {
    match (comparison.like, comparison.mode) {
        (Like::Vpl, Compare::LastWords) => Some(vpl_words(actual).ends_with(&vpl_words(expected))),
        (Like::Vpl, Compare::Numbers) => {
            let (wanted, got) = (vpl_numbers(expected), vpl_numbers(actual));
            let takes_the_last = expected.trim_ascii_start().starts_with(b"*");
            let surplus =
                got.len().checked_sub(wanted.len()).filter(|&surplus| surplus == 0 || takes_the_last);
            Some(surplus.is_some_and(|surplus| {
                wanted.iter().zip(&got[surplus..]).all(|(wanted, got)| wanted.accepts(got))
            }))
        }
        _ => None,
    }
}

/// A sign or a point is punctuation too, and only ASCII has letter case.
fn vpl_words(output: &[u8]) -> Vec<Vec<u8>> {
    let words = output.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(<[u8]>::to_ascii_lowercase).collect()
}

pub enum VplNumber {
    Whole(i128),
    Real(f64),
}

impl VplNumber {
    /// What only starts a number, such as a lone `-`, counts as 0.
    pub fn of(word: &str) -> Option<Self> {
        let real = regex!(r"^(?:[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]*)?|[+-]\.)$");
        let digits = word.strip_prefix(['+', '-']).unwrap_or(word);
        match digits.bytes().all(|byte| byte.is_ascii_digit()) {
            _ if word.is_empty() => None,
            true if digits.is_empty() => Some(Self::Whole(0)),
            true => {
                Some(Self::Whole(word.parse().unwrap_or(i128::MAX).clamp(i64::MIN.into(), i64::MAX.into())))
            }
            false => real.is_match(word).then(|| Self::Real(word.parse().unwrap_or(0.0))),
        }
    }

    /// A whole number must be printed as one.
    fn accepts(&self, got: &Self) -> bool {
        let is_near = |wanted: f64, got: f64| {
            ((wanted - got) / if wanted == 0.0 { 1.0 } else { wanted }).abs() < VPL_TOLERANCE
        };
        match (self, got) {
            (Self::Whole(wanted), Self::Whole(got)) => wanted == got,
            (Self::Whole(_), Self::Real(_)) => false,
            (Self::Real(wanted), Self::Whole(got)) => is_near(*wanted, *got as f64),
            (Self::Real(wanted), Self::Real(got)) => is_near(*wanted, *got),
        }
    }
}

fn vpl_numbers(output: &[u8]) -> Vec<VplNumber> {
    let runs = regex!(r"[0-9+.-][0-9+.eE-]*");
    runs.find_iter(&String::from_utf8_lossy(output)).filter_map(|run| VplNumber::of(run.as_str())).collect()
}
