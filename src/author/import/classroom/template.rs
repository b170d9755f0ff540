//! The files of the template repository. The tests' own are provided, so that no student can change them. The rest is what
//! students start from.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use crate::draft::Draft;
use crate::import::source::{Source, is_source};
use base::{paths, text};
use engine::course::{Holds, STARTER_FOLDER};
use syntax::is_test_path;

const WORDS_FOR_GRADING: [&str; 6] = ["grade", "grader", "autograde", "autograder", "check", "expected"];

fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with('.'))
}

/// `named` are the paths in the tests' commands.
fn is_teachers(name: &str, named: &[String]) -> bool {
    let is_beside_it = |word: &String| {
        word == name || (word.contains('/') && paths::is_inside(name, paths::folder_of(word)))
    };
    // A hand-in has no dot files, so those that a command needs must come from here.
    let is_needed = is_hidden(name) && named.iter().any(|word| is_hidden(word) && is_beside_it(word));
    // A student's own program may well be called grade.py.
    let is_for_grading = (!is_source(name) || name.ends_with(".sh"))
        && text::slug(name).split('-').any(|word| WORDS_FOR_GRADING.contains(&word));
    (is_test_path(name) || is_needed || is_for_grading)
        && !name.starts_with(".github/workflows/")
        && !name.ends_with("autograding.json")
}

/// Whether a word of a command is the path of one source file.
fn names_source(word: &str) -> bool {
    is_source(word) && !word.contains(['*', '$', ' '])
}

pub fn sources(named: &[String]) -> Vec<String> {
    let is_students =
        |word: &&String| names_source(word) && !word.ends_with(".sh") && !is_teachers(word, named);
    named.iter().filter(is_students).unique().cloned().collect()
}

pub fn add_files(source: &Source, repository: &Path, named: &[String], draft: &mut Draft) -> Result<()> {
    let (mut provided, all) = (Vec::new(), source.list(repository, draft)?);
    for name in all.iter().filter(|name| !name.starts_with("cases/")) {
        let place = match name.as_str() {
            "README.md" => "statement.md".into(),
            _ if is_teachers(name, named) => format!("provided/{name}"),
            _ if is_hidden(name) => continue,
            _ => format!("{STARTER_FOLDER}/{name}"),
        };
        source.copy(&repository.join(name), &place, draft)?;
        provided.extend(place.starts_with("provided/").then_some(name));
    }
    if !provided.is_empty() {
        let provided = text::listed(provided);
        draft.doubt(repository, 0, Holds::ChangedProvided, format!("taken for your tests, and laid over each hand-in: {provided}; move to {STARTER_FOLDER}/ any that students write, and from there any that they must not change"));
    }
    let of_teachers = named.iter().filter(|word| names_source(word) && is_teachers(word, named));
    for absent in of_teachers.filter(|word| !all.contains(word)) {
        let mend = "unless students write it, put it in provided/";
        draft.doubt(
            repository,
            0,
            Holds::Failure,
            format!("the tests name {absent}, which is not here; {mend}"),
        );
    }
    Ok(())
}
