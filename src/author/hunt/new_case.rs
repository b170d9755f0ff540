//! Keeping a new input as a case.

use anyhow::{Context, Result};

use super::shape::Shape;
use base::{digest, files, golden};
use engine::course::{CASE_FILE, Exercise, FILES_FOLDER, Golden, INPUT_FILE, golden_file, pending_file};

pub struct NewCase<'a> {
    pub input: &'a [u8],
    pub answer: &'a [Golden],
    /// A word for its name.
    pub origin: &'a str,
    /// For whoever reviews its goldens.
    pub description: Option<String>,
}

impl NewCase<'_> {
    /// Adds it with pending goldens, and returns its name.
    pub fn save(&self, exercise: &Exercise, shape: &Shape) -> Result<String> {
        let invocation = shape.with_input(self.input);
        let digest = invocation.digest();
        let mut own_cases = exercise.cases.iter().filter(|case| case.program == shape.program);
        if let Some(known) =
            own_cases.find(|case| case.invocation().is_ok_and(|known| known.digest() == digest))
        {
            return Ok(known.name.clone());
        }
        let label = if shape.case.is_some() { digest } else { digest::of_parts([self.input]) };
        let name = new_name(exercise, shape.program, self.origin, &label[..8])?;
        let folder = exercise.root().join(&name);
        files::write(&folder.join(INPUT_FILE), self.input)?;
        if let Some(settings) =
            shape.case.map(|case| case.folder.join(CASE_FILE)).filter(|path| path.exists())
        {
            files::write(&folder.join(CASE_FILE), files::read(&settings)?)?;
        }
        for file in &invocation.files {
            let path = folder.join(FILES_FOLDER).join(&file.name);
            match &file.bytes {
                None => std::fs::create_dir_all(&path)?,
                Some(bytes) if file.executable => {
                    files::write(&path, bytes).and_then(|()| files::make_executable(&path))?
                }
                Some(bytes) => files::write(&path, bytes)?,
            }
        }
        for answer in self.answer {
            files::write(
                &pending_file(&folder.join(golden_file(&answer.output))),
                golden::described(&answer.bytes, self.description.as_deref()),
            )?;
        }
        Ok(name)
    }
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
