//! One exercise's folder in a repository that the server keeps for a student.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::regex;

use super::bundle::{Bundle, programs_of};
use super::repository::{add_for_grading, require_unsolved_starter, visible_cases};
use super::{leaks, may_attach, strays};
use base::files;
use engine::course::{Exercise, STARTER_FOLDER};
use engine::grade::Grader;
use engine::handin::{COURSE_MAKEFILES, File};

/// What a file is to the student's work.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Part {
    /// The start of it.
    Starter,
    /// Grading has its own copy.
    Provided,
    /// None of it: the statement, a public case or the course's Makefile.
    Material,
}

/// By path. `linked` are the files that the statement names. Where what grades the public cases would give a secret
/// away, as a checker that holds the reference does, the cases come without it.
pub fn handout(grader: &Grader, linked: &BTreeSet<String>) -> Result<BTreeMap<String, (Part, File)>> {
    require_unsolved_starter(grader)?;
    gather(grader, linked, true).or_else(|_| gather(grader, linked, false))
}

fn gather(
    grader: &Grader,
    linked: &BTreeSet<String>,
    can_be_graded: bool,
) -> Result<BTreeMap<String, (Part, File)>> {
    let (exercise, visible) = (grader.exercise, visible_cases(grader.exercise));
    let (mut kit, top) = (Bundle::default(), Path::new(""));
    if can_be_graded && !visible.is_empty() {
        add_for_grading(&mut kit, grader, &visible)?;
    } else {
        kit.add_cases(exercise, &visible)?;
    }
    add_statements(&mut kit, exercise)?;
    let mut parts = BTreeMap::new();
    for path in linked.iter().filter(|path| may_attach(exercise, path.as_ref())) {
        kit.add(path, files::read(&exercise.folder.join(path))?);
        // The work may come to need any other file, such as a header or a list of words.
        let is_to_read = regex!(r"(?i)\.(png|jpe?g|gif|svg|webp|avif|pdf|md)$").is_match(path);
        parts.extend((!is_to_read).then(|| (PathBuf::from(path), Part::Starter)));
    }
    let all_cases = Vec::from_iter(&exercise.cases);
    for program in programs_of(exercise, if visible.is_empty() { &all_cases } else { &visible }) {
        kit.add_missing(top, program.provided()?);
        parts.extend(program.provided()?.iter().map(|file| (PathBuf::from(&file.name), Part::Provided)));
    }
    let starter = exercise.folder.join(STARTER_FOLDER);
    if starter.is_dir() {
        kit.add_copies(top, &starter)?;
        parts.extend(files::list_tree(&starter)?.into_iter().map(|path| (path, Part::Starter)));
    }
    strays::remove(&mut kit, &[], std::slice::from_ref(exercise));
    leaks::refuse(&kit, std::slice::from_ref(exercise))?;
    add_makefiles(&mut kit);
    let with_part = |(path, file): (PathBuf, File)| {
        (path.to_string_lossy().into_owned(), (parts.get(&path).copied().unwrap_or(Part::Material), file))
    };
    Ok(kit.files.into_iter().map(with_part).collect())
}

/// In every language.
fn add_statements(kit: &mut Bundle, exercise: &Exercise) -> Result<()> {
    for path in files::children(&exercise.folder)? {
        if regex!(r"^statement(\.\w\w)?\.(md|pdf)$").is_match(&files::name_of(&path)) {
            kit.add(files::name_of(&path), files::read(&path)?);
        }
    }
    Ok(())
}

/// Neither ever changes, so neither conflicts with the student's own.
fn add_makefiles(kit: &mut Bundle) {
    for (name, contents) in COURSE_MAKEFILES {
        if !kit.files.keys().any(|path| path.as_os_str().eq_ignore_ascii_case(name)) {
            kit.add(name, contents);
        }
    }
}
