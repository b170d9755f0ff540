//! What the references' parsers share.

use std::ops::RangeInclusive;

use base::text;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct InputError {
    line: usize,
    cause: String,
}

impl From<InputError> for String {
    fn from(error: InputError) -> Self {
        error.to_string()
    }
}

pub fn refuse<T>(line: usize, cause: impl Into<String>) -> Result<T, InputError> {
    Err(InputError { line, cause: cause.into() })
}

/// Lines with their numbers, from the first that is not blank to the last. Never empty.
pub fn numbered_lines(input: &str) -> Result<impl Iterator<Item = (usize, &str)>, InputError> {
    if input.trim().is_empty() {
        return refuse(1, "the input is empty");
    }
    Ok((1..).zip(input.trim_end().lines()).skip_while(|(_, line)| line.trim().is_empty()))
}

pub fn integer(line: usize, word: &str, what: &str, range: RangeInclusive<i128>) -> Result<i128, InputError> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match word.parse::<i128>() {
        Ok(value) if range.contains(&value) => Ok(value),
        Err(error) if !matches!(error.kind(), PosOverflow | NegOverflow) => {
            refuse(line, format!("{what} must be a whole number, not `{}`", text::brief(word, 30)))
        }
        _ => {
            let (low, high) = range.into_inner();
            refuse(line, format!("{what} must be from {low} to {high}, not {}", text::brief(word, 30)))
        }
    }
}
