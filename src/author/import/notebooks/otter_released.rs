//! A notebook as `otter assign` leaves it, or as one is written by hand: its tests are in its metadata, or in `tests/`.

use std::path::Path;

use anyhow::{Context, Result};
use base::files;
use base::notebook::CellKind;
use engine::course::Holds;
use regex::regex;
use serde_json::{Value, json};

use super::assignment::{self, Assignment, Cell, Notebook, rewritten};
use super::otter_tests::{self, Question};
use super::{markers, otter_master};
use crate::draft::Draft;
use crate::import::source::Source;

const TEST_MIB: u64 = 16;

pub fn read(source: &Source, path: &Path, notebook: &Notebook, draft: &mut Draft) -> Result<Assignment> {
    let (mut assignment, questions) = (Assignment::at(path), questions_of(source, path, notebook)?);
    let count = questions.len();
    for question in questions {
        assignment.tests.extend(question.into_tests("").with_context(|| path.display().to_string())?);
    }
    let as_they_are =
        |cells: &[Cell]| cells.iter().map(|cell| rewritten(cell, &cell.source)).collect::<Vec<_>>();
    let code = || notebook.cells.iter().filter(|cell| cell.kind == CellKind::Code);
    let is_marked = code().any(|cell| markers::has_solutions(&cell.source));
    let gap = regex!(r"(?m)(?:^|=|return)[ \t]*\.\.\.[ \t]*(?:#.*)?$");
    // A solved copy often keeps the comment.
    let unanswered = regex!(r"YOUR CODE HERE.*\s*(?:\z|pass\b|raise NotImplementedError)");
    let gaps = code().filter(|cell| gap.is_match(&cell.source) || unanswered.is_match(&cell.source)).count();
    let students = files::folder_of(path).with_file_name("student").join(files::name_of(path));
    let has_students = files::name_of(files::folder_of(path)) == "autograder" && source.holds(&students);
    if !is_marked && !has_students && gaps * 2 >= count {
        assignment.starter = as_they_are(&notebook.cells);
        draft.note(path, "it has gaps to fill, so it became the starter; set `reference` to a solved copy");
    } else {
        assignment.reference = as_they_are(&notebook.cells);
        if has_students {
            assignment.starter = as_they_are(&assignment::read(source, &students)?.cells);
        } else {
            draft.note(
                path,
                "it seems solved, so it became the reference; put the students' copy in starter/",
            );
        }
    }
    let hides_any = assignment.tests.iter().any(|test| test.is_hidden);
    // With its tests, the starter's own `grader.check` works for students who have Otter.
    if !hides_any && notebook.metadata["otter"].is_object() {
        assignment.starters_metadata = json!({"otter": notebook.metadata["otter"]});
    }
    if !hides_any && assignment.reference.is_empty() {
        let what = "Otter leaves hidden tests out of the students' copy; if there were any, import the master notebook";
        draft.doubt(path, 0, Holds::AboveZero, what);
    }
    if notebook.cells.iter().any(|cell| cell.source.contains("<!-- BEGIN QUESTION")) {
        draft.note(path, "only the master notebook has the points of the questions that a person marks; add `review` rules");
    }
    let config = path.with_file_name("otter_config.json");
    if config.is_file() {
        let config: Value = serde_json::from_str(&source.read_text(&config, 1)?)
            .with_context(|| config.display().to_string())?;
        let variable = config["seed_variable"].as_str().unwrap_or_default();
        assignment.tests.extend(otter_master::seeding(variable, config["seed"].as_f64()));
    }
    Ok(assignment)
}

/// Otter's autograder goes by the files, if there are any.
fn questions_of(source: &Source, path: &Path, notebook: &Notebook) -> Result<Vec<Question>> {
    let test_files = otter_tests::files_beside(path);
    if !test_files.is_empty() {
        let of_file = |file: &std::path::PathBuf| {
            Question::of_python(&files::stem_of(file), &source.read_text(file, TEST_MIB)?)
                .with_context(|| file.display().to_string())
        };
        return test_files.iter().map(of_file).collect();
    }
    let of_metadata = |(name, test): (&String, &Value)| {
        let question = match test.as_str() {
            Some(python) => Question::of_python(name, python),
            None => Question::of_table(name, test.clone()),
        };
        question.with_context(|| format!("{}: the test {name} in its metadata", path.display()))
    };
    notebook.metadata["otter"]["tests"].as_object().into_iter().flatten().map(of_metadata).collect()
}
