//! Which notebooks of a folder are assignments, and for which tool.

use std::path::{Path, PathBuf};

use base::files;
use base::notebook::{self, Notebook};
use regex::regex;

use super::otter_tests;
use crate::import::source::listing;

/// What nbgrader makes beside `source/`.
const MADE_BY_NBGRADER: [&str; 4] = ["release", "submitted", "autograded", "feedback"];

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    OtterMaster,
    /// Its tests are in its metadata, or in `tests/`.
    OtterReleased,
    Nbgrader,
}

pub fn tool_of(path: &Path) -> Option<Tool> {
    let is_notebook = notebook::is_named_as_one(&files::name_of(path)) && path.is_file();
    let read = Notebook::of_sources("", &is_notebook.then(|| files::read(path).ok())??).ok()?;
    let says = |words: &regex::Regex| read.cells.iter().any(|cell| words.is_match(&cell.source));
    let has_test_files = || !otter_tests::files_beside(path).is_empty();
    if says(regex!(r"(?im)^(?:#\s+)?BEGIN QUESTION\s*\n\s*\w+:")) {
        Some(Tool::OtterMaster)
    } else if read.cells.iter().any(|cell| cell.metadata["nbgrader"]["grade"] == true) {
        Some(Tool::Nbgrader)
    } else {
        let has_tests = read.metadata["otter"]["tests"].as_object().is_some_and(|tests| !tests.is_empty());
        let is_alone = || notebooks_in(files::folder_of(path)).count() == 1;
        (has_tests || (has_test_files() && (says(regex!(r"\.(?:check|grade|check_all)\(")) || is_alone())))
            .then_some(Tool::OtterReleased)
    }
}

pub fn notebooks_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    listing(folder).filter(|path| notebook::is_named_as_one(&files::name_of(path)))
}

/// The assignments that `folder` itself holds. The notebooks of one of nbgrader's are known by their folder.
pub fn paths_in(folder: &Path) -> Vec<PathBuf> {
    // `otter assign` makes two copies, and only the autograder's has the hidden tests.
    let inner = Some(folder.join("autograder")).filter(|_| folder.join("student").is_dir());
    let all = notebooks_in(folder).chain(inner.iter().flat_map(|inner| notebooks_in(inner)));
    let found: Vec<_> = all.filter_map(|path| Some((tool_of(&path)?, path))).collect();
    let of =
        |tool| found.iter().filter(|(own, _)| *own == tool).map(|(_, path)| path.clone()).collect::<Vec<_>>();
    match (of(Tool::OtterMaster), of(Tool::Nbgrader)) {
        (masters, _) if !masters.is_empty() => masters,
        (_, graded) if !graded.is_empty() => vec![folder.into()],
        _ => of(Tool::OtterReleased),
    }
}

/// Whether it holds only copies of notebooks that are elsewhere, or students' work on them. `has_assignment` is about
/// the folder above it.
pub fn holds_copies(folder: &Path, has_assignment: bool) -> bool {
    let name = files::name_of(folder);
    let is_made_by_otter =
        ["autograder", "student", "tests"].contains(&&*name) || folder.join("autograder").is_dir();
    name == ".ipynb_checkpoints"
        || (has_assignment && is_made_by_otter)
        || (MADE_BY_NBGRADER.contains(&&*name) && folder.with_file_name("source").is_dir())
}
