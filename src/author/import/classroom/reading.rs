//! Finding a repository's tests, in either form, and what both are read into.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::json;
use super::workflow::{self, GRADERS};
use crate::draft::Draft;
use crate::import::source::{Source, listing};
use base::files;

const JSON_FILE: &str = ".github/classroom/autograding.json";

#[derive(Default)]
pub struct Step {
    pub line: usize,
    pub name: String,
    pub setup: String,
    /// Empty for a step of a workflow that is no test, and only prepares for those after it.
    pub run: String,
    pub input: String,
    pub output: String,
    pub comparison: String,
    pub minutes: f64,
    pub points: f64,
    /// Of a step that is no test: if it fails, no test after it runs.
    pub stops_the_job: bool,
}

impl Step {
    pub fn test(line: usize, texts: [String; 6], minutes: f64, points: f64) -> Self {
        let [name, setup, run, input, output, comparison] = texts;
        Self { line, name, setup, run, input, output, comparison, minutes, points, stops_the_job: false }
    }
}

/// The file that holds a repository's tests. A workflow with graders of its own is the newer form.
pub fn file_in(repository: &Path) -> Option<PathBuf> {
    let has_graders = |path: &PathBuf| {
        files::read_text(path).is_ok_and(|text| text.contains(GRADERS) && text.contains("-grader"))
    };
    let workflows = listing(&repository.join(".github/workflows")).chain([repository.join("classroom.yml")]);
    let workflow = workflows.filter(|path| path.is_file()).find(has_graders);
    let as_json = [JSON_FILE, "autograding.json"].map(|name| repository.join(name));
    workflow.or(as_json.into_iter().find(|path| path.is_file()))
}

/// `None` if the file was taken out of its repository.
pub fn repository_of(file: &Path) -> Option<PathBuf> {
    let github = file.ancestors().nth(2).filter(|folder| files::name_of(folder) == ".github")?;
    Some(files::folder_of(github).into())
}

pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    let read = if files::extension_of(path) == "json" { json::read } else { workflow::read };
    read(source, path, draft)
}
