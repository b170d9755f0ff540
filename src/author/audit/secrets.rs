//! Ways in which a hidden case would reach students.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::problem::{Problem, problem};
use crate::bless::one_for_each_golden;
use base::{digest, files, golden, paths, text};
use engine::course::{CASE_FILE, Case, Exercise, Lint, SETTINGS_FILE, STARTER_FOLDER};

/// For commands that publish: they stop before they write anything. Returns warnings.
pub fn require_secrets_kept(exercise: &Exercise) -> Result<Vec<String>> {
    let (settings, names) = (&exercise.settings, exercise.cases.iter().map(|case| case.name.as_str()));
    let is_meant = exercise.is_inherited("hidden") || settings.allow.contains(&Lint::UnusedPattern);
    if let Some(pattern) = settings.hidden.unmatched(names.clone()).first().filter(|_| !is_meant) {
        bail!(
            "{}: the `hidden` pattern \"{pattern}\" matches no case, so what it should hide would be shown{}\n\
             mend it, or if it is meant, add allow = [\"unused-pattern\"]",
            exercise.folder.join(SETTINGS_FILE).display(),
            text::suggestion(pattern, names)
        );
    }
    match given_out(exercise)?.first().filter(|_| !settings.allow.contains(&Lint::HiddenCaseGivenOut)) {
        Some(found) => bail!("{}: {}", found.subject, found.message),
        None => unused_in_course(exercise),
    }
}

/// A pattern of the course's need not match in each exercise, but one that matches in none may be misspelt.
fn unused_in_course(exercise: &Exercise) -> Result<Vec<String>> {
    if !exercise.is_inherited("hidden") || exercise.settings.allow.contains(&Lint::UnusedPattern) {
        return Ok(Vec::new());
    }
    let names: Vec<_> = files::children(exercise.root())?.iter().map(files::name_of).collect();
    let unused = exercise.settings.hidden.unmatched(names.iter().map(String::as_str));
    Ok(unused.iter().map(|pattern| format!("the course's `hidden` pattern \"{pattern}\" hides no case of any exercise; check its spelling")).collect())
}

/// Starter and provided files that hold an input, a file or a golden that only hidden cases have.
pub fn given_out(exercise: &Exercise) -> Result<Vec<Problem>> {
    if !exercise.cases.iter().any(|case| case.hidden) {
        return Ok(Vec::new());
    }
    let provided = exercise.programs.iter().filter_map(|program| program.provided_folder.clone());
    let mut given = HashMap::new();
    for folder in provided.chain([exercise.folder.join(STARTER_FOLDER)]).filter(|folder| folder.is_dir()) {
        let tree = files::read_tree(&folder)?;
        given.extend(tree.iter().filter_map(|(path, bytes)| Some((content_of(bytes)?, folder.join(path)))));
    }
    if given.is_empty() {
        return Ok(Vec::new());
    }
    let (hidden, visible): (Vec<_>, Vec<_>) = exercise.cases.iter().partition(|case| case.hidden);
    let given_of = |case: &Case| -> Result<Vec<String>> {
        let own = secrets_of(exercise, case)?.into_iter().filter_map(|bytes| content_of(&bytes));
        Ok(own.filter(|content| given.contains_key(content)).collect())
    };
    let mut leaks = HashMap::new();
    for case in one_for_each_golden(&hidden) {
        leaks.extend(given_of(case)?.into_iter().map(|content| (content, &case.name)));
    }
    // What a visible case has too is no secret.
    for case in one_for_each_golden(&visible) {
        if leaks.is_empty() {
            break;
        }
        for content in given_of(case)? {
            leaks.remove(&content);
        }
    }
    let mut problems = Vec::new();
    for (content, case) in &leaks {
        let message = format!(
            "it would give students the hidden case {case}; remove it, or if it is meant, add allow = [\"hidden-case-given-out\"]"
        );
        problems.push(problem(Lint::HiddenCaseGivenOut, &given[content].to_string_lossy(), message));
    }
    problems.sort_by(|a, b| a.subject.cmp(&b.subject));
    Ok(problems)
}

/// Of a suite, the tests, and not the framework or the headers that come with them.
fn secrets_of(exercise: &Exercise, case: &Case) -> Result<Vec<Vec<u8>>> {
    let Some(suite) = &case.suite else {
        let own = files::read_tree(&case.folder)?.into_iter().filter(|(path, _)| path != CASE_FILE);
        return Ok(own.map(|(_, bytes)| bytes).collect());
    };
    let is_test = |name: &str| {
        let is_frameworks = suite.framework.needs_files.iter().any(|needed| needed == paths::name_of(name));
        !is_frameworks && !exercise.languages.is_header(name)
    };
    let tests = suite.files().unwrap_or_default().iter().filter(|file| is_test(&file.name));
    Ok(tests.filter_map(|file| file.bytes.clone()).collect())
}

/// The same for a text however it was saved, and for a golden and its output. `None` if it is blank.
fn content_of(bytes: &[u8]) -> Option<String> {
    let bytes = golden::decode(bytes).unwrap_or_else(|_| bytes.into());
    (!bytes.trim_ascii().is_empty()).then(|| digest::of_text(&bytes))
}
