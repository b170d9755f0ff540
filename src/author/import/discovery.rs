//! Which assignments a folder holds, and of which tool each is.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::report::Imported;
use super::source::Source;
use super::{classroom, coderunner, gradescope, kattis, labelled, notebooks, ostep, pairs, vpl};
use crate::addition;
use crate::draft::Draft;
use base::{files, text};
use builtin::LABELLED_FOLDERS;
use engine::course::AUTOGRADER_SCRIPT;

const DEEPEST: usize = 8;

#[derive(Clone, Copy)]
enum Format {
    Classroom,
    Classroom50,
    CodeRunner,
    Gradescope,
    Kattis,
    Labelled,
    Notebooks,
    Ostep,
    Pairs,
    Vpl,
}

/// `path` is a tool's file, the folder of one assignment, or a folder of many. Its exercises are added to the course
/// at `course`.
pub fn import(path: &Path, name: Option<&str>, course: &Path) -> Result<Imported> {
    ensure!(path.exists(), "{} does not exist", path.display());
    let (source, found) = if path.is_dir() {
        let source = Source::new(path, name)?;
        let found = in_folder(&source, path, 0)?;
        (source, if found.is_empty() { with_pairs(path, name)? } else { found })
    } else {
        let (root, assignment) = of_file(path)?;
        (Source::new(&root, name)?, vec![assignment])
    };
    source.expect_exercises(found.len());
    let (mut drafts, mut refusals) = (Vec::new(), Vec::new());
    for (format, path) in &found {
        match convert(&source, *format, path, &mut refusals) {
            Ok(own) => drafts.extend(own),
            Err(error) if found.len() > 1 => refusals.push(format!("{error:#}")),
            Err(error) => return Err(error),
        }
    }
    let refusals: Vec<_> = refusals.iter().map(text::visible).collect();
    ensure!(!drafts.is_empty(), "nothing in {} can be imported\n{}", path.display(), refusals.join("\n"));
    for draft in &mut drafts {
        if draft.has_file("provided") {
            draft.keys.set("provided", "provided");
        }
        draft.lift_shared_keys();
    }
    let has_course_file = addition::add(course, &mut drafts)?;
    Ok(Imported { drafts, refusals, has_course_file })
}

fn convert(source: &Source, format: Format, path: &Path, refusals: &mut Vec<String>) -> Result<Vec<Draft>> {
    let draft = match format {
        Format::Vpl => return vpl::import(source, path),
        Format::CodeRunner => return coderunner::import(source, path, refusals),
        Format::Classroom => classroom::import(source, path),
        Format::Classroom50 => return classroom::fifty::import(source, path, refusals),
        Format::Gradescope => gradescope::import(source, path),
        Format::Kattis => kattis::import(source, path),
        Format::Labelled => labelled::import(source, path),
        Format::Notebooks => notebooks::import(source, path),
        Format::Ostep => ostep::import(source, path),
        Format::Pairs => pairs::import(source, path),
    };
    Ok(vec![draft?])
}

/// The folder that links must stay in, and the file's assignment.
fn of_file(path: &Path) -> Result<(PathBuf, (Format, PathBuf))> {
    let folder = files::folder_of(path);
    Ok(match &*files::extension_of(path) {
        _ if files::name_of(path) == "problem.yaml" => (folder.into(), (Format::Kattis, folder.into())),
        "cases" => (vpl::activity_of(path), (Format::Vpl, path.into())),
        "ipynb" => (folder.into(), (Format::Notebooks, path.into())),
        "xml" => (folder.into(), (Format::CodeRunner, path.into())),
        "zip" => (folder.into(), (Format::Gradescope, path.into())),
        _ if files::name_of(path) == AUTOGRADER_SCRIPT => {
            (folder.into(), (Format::Gradescope, folder.into()))
        }
        "json" if classroom::fifty::is_one(path) => (folder.into(), (Format::Classroom50, path.into())),
        "json" | "yml" | "yaml" => {
            (classroom::repository_of(path).unwrap_or(folder.into()), (Format::Classroom, path.into()))
        }
        _ => bail!(
            "{} is no file that can be imported; unpack it first if it is an archive, and name its folder",
            path.display()
        ),
    })
}

fn in_folder(source: &Source, folder: &Path, depth: usize) -> Result<Vec<(Format, PathBuf)>> {
    let whole = if labelled::is_in(folder) {
        Some((Format::Labelled, folder.into()))
    } else if kattis::is_in(folder) {
        Some((Format::Kattis, folder.into()))
    } else if let Some(file) = classroom::fifty::file_in(folder) {
        Some((Format::Classroom50, file))
    } else if gradescope::is_in(folder) {
        Some((Format::Gradescope, folder.into()))
    } else if let Some(file) = classroom::file_in(folder) {
        Some((Format::Classroom, file))
    } else {
        ostep::tests_in(folder).map(|tests| (Format::Ostep, tests))
    };
    if let Some(whole) = whole {
        return Ok(vec![whole]);
    }
    let mut found: Vec<_> =
        notebooks::paths_in(folder).into_iter().map(|path| (Format::Notebooks, path)).collect();
    let (has_notebooks, mut others) = (!found.is_empty(), Vec::new());
    let counts = |child: &PathBuf| source.holds(child) && !notebooks::holds_copies(child, has_notebooks);
    for child in files::children(folder)?.into_iter().filter(counts) {
        if child.is_dir() && !child.is_symlink() && depth < DEEPEST && files::name_of(&child) != "__MACOSX" {
            let inner = in_folder(source, &child, depth + 1)?;
            others.extend(inner.is_empty().then_some(child));
            found.extend(inner);
        } else if child.is_file() && files::name_of(&child).ends_with("evaluate.cases") {
            found.push((Format::Vpl, child));
        } else if child.is_file() && coderunner::is_quiz(&child) {
            found.push((Format::CodeRunner, child));
        }
    }
    // Beside an assignment's own file, a folder of inputs is only its data.
    if found.iter().any(|(_, path)| files::folder_of(path) != folder || path.is_dir()) {
        others.retain(|other| pairs::are_in(other));
        found.extend(others.into_iter().map(|other| (Format::Pairs, other)));
    }
    Ok(found)
}

/// For a folder with no tool's files. Given a `name`, it is one exercise.
fn with_pairs(folder: &Path, name: Option<&str>) -> Result<Vec<(Format, PathBuf)>> {
    ensure!(
        pairs::are_in(folder),
        "{} holds no tests that can be imported: VPL's vpl_evaluate.cases; GitHub Classroom's autograding.json or workflow; \
         Classroom 50's assignments.json; Gradescope's run_autograder; \
         OSTEP's tests/N.run; CodeRunner's XML; a notebook of Otter's or nbgrader's; a Kattis package; NAME.in beside NAME.res, .out or .ans; or {LABELLED_FOLDERS}",
        folder.display()
    );
    let apart = if name.is_none() { pairs::separate_assignments(folder)? } else { Vec::new() };
    let folders = if apart.is_empty() { vec![folder.into()] } else { apart };
    Ok(folders.into_iter().map(|folder| (Format::Pairs, folder)).collect())
}
