//! Keeping a new input as a case.

use anyhow::{Result, ensure};

use super::answers::goldens_of;
use super::drawing::Search;
use crate::addition;
use crate::draft::inside;
use base::{digest, files, golden};
use engine::course::{CASE_FILE, Case, Exercise, FILES_FOLDER, INPUT_FILE, golden_file, pending_file};
use engine::judge::Test;
use sandbox::InputFile;

/// Adds `test` with pending goldens, and returns its name, of which `origin` is a word. The `description` is for
/// whoever reviews the goldens. `None` if it must be hidden, and no name would make it so.
pub fn save(search: &Search, test: &Test, origin: &str, description: Option<&str>) -> Result<Option<String>> {
    let (exercise, shape) = (search.comparison.key.grader.exercise, search.shape);
    let (input, digest) = (&test.invocation.input, test.invocation.digest());
    let is_the_same = |case: &&Case| {
        case.program == shape.program && case.invocation().is_ok_and(|own| own.digest() == digest)
    };
    if let Some(known) = exercise.cases.iter().find(is_the_same) {
        return Ok(Some(known.name.clone()));
    }
    let label = if shape.case.is_some() { digest } else { digest::of_parts([input]) };
    let (ending, is_secret) = (format!("{origin}-{}", &label[..8]), search.inputs.reveal_hidden);
    let Some(name) = new_name(exercise, shape.program, &ending, is_secret) else {
        let pattern = format!("{}-{origin}-*", exercise.name);
        ensure!(is_secret, "no [[group]] or [[program]] would take the new case; add \"{pattern}\" to one");
        return Ok(None);
    };
    let mut own = vec![InputFile::plain(INPUT_FILE, input.clone())];
    if let Some(settings) = shape.case.map(|case| case.folder.join(CASE_FILE)).filter(|path| path.exists()) {
        own.push(InputFile::plain(CASE_FILE, files::read(&settings)?));
    }
    own.extend(test.invocation.files.iter().map(|file| inside(FILES_FOLDER, file)));
    let folder = exercise.root().join(&name);
    addition::write(&folder, &own)?;
    for answer in goldens_of(test) {
        let path = pending_file(&folder.join(golden_file(&answer.output)));
        golden::write(&path, &answer.bytes, description)?;
    }
    Ok(Some(name))
}

/// A name that matches the program's `cases`, one of the groups if there are any, and `hidden` if it `is_secret`.
fn new_name(exercise: &Exercise, program: usize, ending: &str, is_secret: bool) -> Option<String> {
    let (groups, hidden) = (&exercise.settings.groups, &exercise.settings.hidden);
    let own_prefix = format!("{}-", exercise.name);
    // A course's pattern, such as `*-secret-*`, leaves the exercise's name open.
    let as_own = |pattern: &String| match pattern.strip_prefix('*') {
        Some(rest) => format!("{own_prefix}{}", rest.trim_start_matches('-')),
        None => pattern.clone(),
    };
    let hiding: Vec<_> = hidden.patterns.iter().filter(|_| is_secret).map(as_own).collect();
    let of_groups = groups.iter().flat_map(|group| &group.cases.patterns);
    let patterns = exercise.case_patterns_of(program).chain(of_groups).chain(&hiding);
    let prefixes = patterns.filter_map(|pattern| pattern.strip_suffix('*'));
    let prefixes = prefixes
        .filter(|prefix| prefix.starts_with(&own_prefix) && !prefix.contains(['*', '?', '[', '{', '/']));
    let is_accepted = |name: &String| {
        exercise.program_of(name) == Some(program)
            && (groups.is_empty() || groups.iter().any(|group| group.cases.matches(name)))
            && (!is_secret || hidden.matches(name))
    };
    [&*own_prefix].into_iter().chain(prefixes).map(|prefix| format!("{prefix}{ending}")).find(is_accepted)
}
