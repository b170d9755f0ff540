//! Keeping a new input as a case.

use anyhow::{Context, Result};

use super::answers::goldens_of;
use super::shape::Shape;
use crate::addition;
use crate::draft::inside;
use base::{digest, files, golden};
use engine::course::{CASE_FILE, Exercise, FILES_FOLDER, INPUT_FILE, golden_file, pending_file};
use engine::judge::Test;
use sandbox::InputFile;

/// Adds `test` with pending goldens, and returns its name, of which `origin` is a word. The `description` is for
/// whoever reviews the goldens.
pub fn save(
    exercise: &Exercise,
    shape: &Shape,
    test: &Test,
    origin: &str,
    description: Option<&str>,
) -> Result<String> {
    let (input, digest) = (&test.invocation.input, test.invocation.digest());
    let mut own_cases = exercise.cases.iter().filter(|case| case.program == shape.program);
    if let Some(known) = own_cases.find(|case| case.invocation().is_ok_and(|known| known.digest() == digest))
    {
        return Ok(known.name.clone());
    }
    let label = if shape.case.is_some() { digest } else { digest::of_parts([input]) };
    let name = new_name(exercise, shape.program, origin, &label[..8])?;
    let mut own = vec![InputFile::plain(INPUT_FILE, input.clone())];
    if let Some(settings) = shape.case.map(|case| case.folder.join(CASE_FILE)).filter(|path| path.exists()) {
        own.push(InputFile::plain(CASE_FILE, files::read(&settings)?));
    }
    own.extend(test.invocation.files.iter().map(|file| inside(FILES_FOLDER, file)));
    let folder = exercise.root().join(&name);
    addition::write(&folder, &own)?;
    for answer in goldens_of(test) {
        let path = pending_file(&folder.join(golden_file(&answer.output)));
        files::write(&path, golden::described(&answer.bytes, description))?;
    }
    Ok(name)
}

/// A name that matches the program's `cases`, and one of the groups if there are any.
fn new_name(exercise: &Exercise, program: usize, origin: &str, label: &str) -> Result<String> {
    let (groups, own_prefix) = (&exercise.settings.groups, format!("{}-", exercise.name));
    let patterns =
        exercise.case_patterns_of(program).chain(groups.iter().flat_map(|group| &group.cases.patterns));
    let prefixes = patterns.filter_map(|pattern| pattern.strip_suffix('*'));
    let prefixes = prefixes
        .filter(|prefix| prefix.starts_with(&own_prefix) && !prefix.contains(['*', '?', '[', '{', '/']));
    let is_accepted = |name: &String| {
        exercise.program_of(name) == Some(program)
            && (groups.is_empty() || groups.iter().any(|group| group.cases.matches(name)))
    };
    let mut names =
        [own_prefix.as_str()].into_iter().chain(prefixes).map(|prefix| format!("{prefix}{origin}-{label}"));
    names.find(is_accepted).with_context(|| {
        format!("no [[group]] or [[program]] would take the new case; add \"{own_prefix}{origin}-*\" to one")
    })
}
