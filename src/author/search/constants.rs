//! The numbers that an exercise's own programs are written with. Bugs often lie just beside them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::{Captures, regex};

use super::form::Number;
use engine::course::{Exercise, RIGHT_FOLDER, Tool};
use engine::program;

/// The numbers in the reference, or in a right example where it is built in, and the validator's limits.
pub fn constants(exercise: &Exercise, index: usize) -> Vec<Number> {
    let settings = &exercise.programs[index];
    let path_of = |tool: &Option<Tool>| tool.as_ref().and_then(Tool::program).cloned();
    let right = path_of(&settings.reference).or_else(|| first_right_example(exercise));
    let paths = right.into_iter().chain(path_of(&settings.validator));
    // As in `2**31`, `1_000` and `1e9`.
    let number = regex!(
        r"\b(?:(?<base>\d{1,2}) ?\*\* ?(?<power>\d{1,2})|(?<plain>\d[\d_']*(?:\.\d+)?)(?:e(?<tens>\d{1,2}))?)"
    );
    let mut found = BTreeSet::new();
    for handin in paths.flat_map(|path| program::read_teachers(exercise, index, &path)) {
        for source in handin.sources(&settings.languages) {
            found.extend(number.captures_iter(&source.text).filter_map(value_of));
        }
    }
    found.into_iter().collect()
}

fn first_right_example(exercise: &Exercise) -> Option<PathBuf> {
    let listed = exercise.listed_in(RIGHT_FOLDER).ok()?;
    listed.into_iter().find(|path| exercise.is_example(path))?.canonicalize().ok()
}

fn value_of(found: Captures) -> Option<Number> {
    let whole = |name| found.name(name).and_then(|digits| digits.as_str().parse::<u32>().ok());
    let (factor, base, power) = match found.name("plain") {
        Some(plain) => (plain.as_str().replace(['_', '\''], ""), 10, whole("tens").unwrap_or(0)),
        None => ("1".into(), whole("base")?, whole("power")?),
    };
    let scale = i64::from(base).checked_pow(power)?;
    let value = Number::read(&factor)?.0.checked_mul(scale.into())?;
    Some(Number(value)).filter(Number::fits)
}
