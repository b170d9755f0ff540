//! Comparing two outputs by bytes, lines or tokens.

use super::Difference;
use crate::course::{Compare, Settings};

#[derive(Default)]
pub struct Comparison {
    mode: Compare,
    tolerance: Option<f64>,
    ignore_case: bool,
}

impl Comparison {
    pub fn of(settings: &Settings) -> Self {
        let tolerance = settings.tolerance.map(|tolerance| tolerance.0);
        Self { mode: settings.compare, tolerance, ignore_case: settings.ignore_case }
    }

    pub fn accepts(&self, expected: &[u8], actual: &[u8]) -> bool {
        self.first_mismatch(expected, actual).is_none()
    }

    pub fn difference(&self, expected: &[u8], actual: &[u8]) -> Option<Difference> {
        let (expected_at, actual_at) = self.first_mismatch(expected, actual)?;
        Some(Difference::at(
            expected,
            expected_at,
            actual,
            actual_at,
            self.mode == Compare::Bytes && !self.ignore_case,
        ))
    }

    /// An offset into each side.
    fn first_mismatch(&self, expected: &[u8], actual: &[u8]) -> Option<(usize, usize)> {
        match self.mode {
            Compare::Bytes => self.parting(expected, actual).map(|offset| (offset, offset)),
            Compare::Lines => {
                let lines = |bytes| pieces(<[u8]>::trim_ascii_end(bytes), |byte| *byte == b'\n');
                // Blank lines at the end are gone, so a line that one side lacks is a mismatch.
                first_unlike(lines(expected), lines(actual), (expected.len(), actual.len()), |wanted, got| {
                    self.parting(wanted.trim_ascii_end(), got.trim_ascii_end())
                })
            }
            Compare::Tokens => {
                let tokens = |bytes| pieces(bytes, is_space).filter(|(_, token)| !token.is_empty());
                first_unlike(
                    tokens(expected),
                    tokens(actual),
                    (expected.len(), actual.len()),
                    |wanted, got| {
                        (self.parting(wanted, got).is_some() && !self.are_close(wanted, got)).then_some(0)
                    },
                )
            }
        }
    }

    fn parting(&self, expected: &[u8], actual: &[u8]) -> Option<usize> {
        if expected == actual {
            return None;
        }
        let differ = |(a, b): (&u8, &u8)| a != b && !(self.ignore_case && a.eq_ignore_ascii_case(b));
        let shorter = (expected.len() != actual.len()).then_some(expected.len().min(actual.len()));
        expected.iter().zip(actual).position(differ).or(shorter)
    }

    /// Within the tolerance, absolute or relative. `nan` and `inf` are close to nothing.
    fn are_close(&self, expected: &[u8], actual: &[u8]) -> bool {
        let number =
            |token| str::from_utf8(token).ok()?.parse::<f64>().ok().filter(|value| value.is_finite());
        let Some(((expected, actual), tolerance)) = number(expected).zip(number(actual)).zip(self.tolerance)
        else {
            return false;
        };
        // The slack keeps 0.3 within 0.1 of 0.4, which binary fractions alone would not.
        (expected - actual).abs() <= tolerance * expected.abs().max(1.0) * (1.0 + 1e-9)
    }
}

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

/// The parts between separators, each with its offset.
fn pieces(bytes: &[u8], is_separator: fn(&u8) -> bool) -> impl Iterator<Item = (usize, &[u8])> {
    bytes
        .split(is_separator)
        .scan(0, |offset, piece| Some((std::mem::replace(offset, *offset + piece.len() + 1), piece)))
}

fn first_unlike<'a>(
    mut expected: impl Iterator<Item = (usize, &'a [u8])>,
    mut actual: impl Iterator<Item = (usize, &'a [u8])>,
    (expected_end, actual_end): (usize, usize),
    parting: impl Fn(&[u8], &[u8]) -> Option<usize>,
) -> Option<(usize, usize)> {
    loop {
        match (expected.next(), actual.next()) {
            (None, None) => return None,
            (Some((expected_at, wanted)), Some((actual_at, got))) => {
                if let Some(inside) = parting(wanted, got) {
                    return Some((expected_at + inside, actual_at + inside));
                }
            }
            (wanted, got) => {
                return Some((
                    wanted.map_or(expected_end, |(at, _)| at),
                    got.map_or(actual_end, |(at, _)| at),
                ));
            }
        }
    }
}
