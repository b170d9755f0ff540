//! Finding a repository's tests, in either form.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::json;
use super::step::Step;
use super::workflow::{self, GRADERS};
use crate::draft::Draft;
use crate::import::source::Source;
use base::files;

const JSON_FILE: &str = ".github/classroom/autograding.json";

/// The file that holds a repository's tests. A workflow with graders of its own is the newer form.
pub fn file_in(repository: &Path) -> Option<PathBuf> {
    let has_graders = |path: &PathBuf| {
        files::read_text(path).is_ok_and(|text| text.contains(GRADERS) && text.contains("-grader"))
    };
    let workflows = files::children(&repository.join(".github/workflows")).unwrap_or_default();
    let loose = [repository.join("classroom.yml")].into_iter();
    let workflow = workflows.into_iter().chain(loose).filter(|path| path.is_file()).find(has_graders);
    let as_json = [JSON_FILE, "autograding.json"].map(|name| repository.join(name));
    workflow.or(as_json.into_iter().find(|path| path.is_file()))
}

/// `None` if the file was taken out of its repository.
pub fn repository_of(file: &Path) -> Option<PathBuf> {
    let github = file.ancestors().nth(2).filter(|folder| files::name_of(folder) == ".github")?;
    Some(files::folder_of(github).into())
}

pub fn read(source: &Source, path: &Path, draft: &mut Draft) -> Result<Vec<Step>> {
    if files::extension_of(path) == "json" {
        json::read(source, path, draft)
    } else {
        workflow::read(source, path, draft)
    }
}
