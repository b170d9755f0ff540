//! A notebook of nbgrader's `source/`, whose cells' metadata says which are answers and which are tests.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use base::notebook::CellKind;
use engine::course::Holds;
use regex::regex;

use super::assignment::{Assignment, Cell, Notebook, Part, Test, plain_name, rewritten};
use super::markers::replace_blocks;
use super::otter_master::PLACE_FOR_ANSWER;
use crate::draft::Draft;

const PLACE_FOR_CODE: &str = "# YOUR CODE HERE\nraise NotImplementedError()";

pub fn read(path: &Path, notebook: &Notebook, draft: &mut Draft) -> Result<Assignment> {
    let mut assignment = Assignment::at(path);
    let any_has = |words: &str| notebook.cells.iter().any(|cell| cell.source.contains(words));
    // With no marked region, nbgrader takes a whole cell for the solution.
    let is_answer =
        |cell: &&Cell| cell.kind == CellKind::Code && cell.metadata["nbgrader"]["solution"] == true;
    let is_unsolved =
        notebook.cells.iter().filter(is_answer).all(|cell| cell.source.contains("YOUR CODE HERE"));
    let is_released = any_has("YOUR CODE HERE")
        && is_unsolved
        && !any_has("BEGIN SOLUTION")
        && !any_has("BEGIN HIDDEN TESTS");
    let mut last_answer = String::new();
    for (number, cell) in (1..).zip(&notebook.cells) {
        take(&mut assignment, cell, is_released, &mut last_answer)
            .with_context(|| format!("{}: cell {number}", path.display()))?;
    }
    if is_released {
        assignment.reference.clear();
        let what = "this is the students' copy, which has no hidden tests; if there were any, import the one in source/";
        draft.doubt(path, 0, Holds::AboveZero, what);
    }
    Ok(assignment)
}

/// `last_answer` is the label of the latest cell in which students write code.
fn take(assignment: &mut Assignment, cell: &Cell, is_released: bool, last_answer: &mut String) -> Result<()> {
    let (keys, is_code) = (&cell.metadata["nbgrader"], cell.kind == CellKind::Code);
    let (is_answer, is_graded) = (keys["solution"] == true, keys["grade"] == true || keys["task"] == true);
    ensure!(
        !(is_code && regex!(r"(?m)^\s*### (?:HASHED )?AUTOTEST").is_match(&cell.source)),
        "nbgrader makes an AUTOTEST by running the notebook, which an import does not; write it as an assert"
    );
    let visible = replace_blocks(&cell.source, "HIDDEN TESTS", |_| "")?;
    let has_hidden = visible.trim_end() != cell.source.trim_end();
    let stub = if is_code { PLACE_FOR_CODE } else { PLACE_FOR_ANSWER };
    let starter = match replace_blocks(&visible, "SOLUTION", |_| stub)? {
        whole if is_answer && !is_released && whole == visible => stub.into(),
        rest => replace_blocks(&rest, "MARK SCHEME", |_| "")?,
    };
    assignment.starter.push(rewritten(cell, &starter));
    assignment.reference.push(rewritten(cell, &visible));

    let label = keys["grade_id"].as_str().and_then(|_| cell.labels().into_iter().next()).unwrap_or_default();
    let points = keys["points"].as_f64().or_else(|| keys["points"].as_str()?.parse().ok()).unwrap_or(0.0);
    ensure!(!is_graded || !label.is_empty(), "it is graded, but has no `grade_id`; give it one");
    ensure!(points >= 0.0 && points.is_finite(), "its `points` is no number from 0 up; mend it");
    let part = |code: &str| Part::of_code(code).with("replaces", &label);
    if is_graded && (is_answer || !is_code || keys["task"] == true) {
        assignment.by_hand.push((plain_name(&label), points));
    } else if is_graded {
        let test = |name: &str, points, is_hidden, code| {
            Test::new(name, points, is_hidden, part(code).with("after", last_answer))
        };
        let has_code = starter.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        if has_code || !has_hidden {
            assignment.tests.push(test(&label, if has_hidden { 0.0 } else { points }, false, &starter));
        }
        // The hidden lines may need the others.
        assignment
            .tests
            .extend(has_hidden.then(|| test(&format!("{label} hidden"), points, true, &cell.source)));
    } else if is_code && keys["locked"] == true && !is_answer && !label.is_empty() {
        assignment.tests.extend([Test::given(false, part(&starter)), Test::given(true, part(&cell.source))]);
    }
    if is_answer && is_code {
        *last_answer = label;
    }
    Ok(())
}
