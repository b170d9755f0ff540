//! What an exercise's own programs and its statement hint about its inputs. Bugs often lie just beside their numbers.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::{Captures, regex};

use super::form::{Hints, Number, Statement};
use crate::statement;
use base::files;
use base::messages::Lang;
use engine::course::{Exercise, RIGHT_FOLDER, Tool};
use engine::program;

/// From the reference, or a right example where it is built in, and from the validator.
pub fn hints(exercise: &Exercise, index: usize) -> Hints {
    let settings = &exercise.programs[index];
    let path_of = |tool: &Option<Tool>| tool.as_ref().and_then(Tool::program).cloned();
    let right = path_of(&settings.reference).or_else(|| first_right_example(exercise));
    let paths = right.into_iter().chain(path_of(&settings.validator));
    // As in `2**31`, `1_000` and `1e9`.
    let number = regex!(
        r"\b(?:(?<base>\d{1,2}) ?\*\* ?(?<power>\d{1,2})|(?<plain>\d[\d_']*(?:\.\d+)?)(?:e(?<tens>\d{1,2}))?)"
    );
    let quoted = regex!(r#"["']([[:alpha:]]{2,})(?:\\n)?["']"#);
    let (mut constants, mut keywords) = (BTreeSet::new(), BTreeSet::new());
    for handin in paths.flat_map(|path| program::read_teachers(exercise, index, &path)) {
        for source in handin.sources(&settings.languages) {
            constants.extend(number.captures_iter(&source.text).filter_map(value_of));
            keywords.extend(quoted.captures_iter(&source.text).map(|found| found[1].to_owned()));
        }
    }
    // One statement for several programs does not say whose limits it gives.
    let statement = read_statement(exercise).filter(|_| exercise.programs.len() == 1).unwrap_or_default();
    Hints { constants: constants.into_iter().collect(), keywords, statement: Statement::read(&statement) }
}

/// An imported one may be in TeX.
fn read_statement(exercise: &Exercise) -> Option<String> {
    let name = statement::names(exercise, Lang::En).into_iter().next().unwrap_or("statement.tex".into());
    Some(String::from_utf8_lossy(&files::read(&exercise.folder.join(name)).ok()?).into())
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
