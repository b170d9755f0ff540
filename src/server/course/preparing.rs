//! Making an edition from the teacher's files. Nothing serves it yet.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::edition::{self, ABOUT, About, CASES, Edition, FILES};
use crate::folder::Folder;
use base::messages::Lang;
use base::{digest, files};
use engine::course::{Course, Exercise};
use engine::grade::Grader;
use engine::program::Machine;
use gradebook::results::{AssignmentFolder, CACHE, require_no_other_handins};
use gradebook::term::{Assignment, Term, Work};
use gradebook::{Batch, BatchJob, Intake, Schedule, Shard};
use sandbox::{Cancel, Runner};

/// The teacher's own files.
pub struct Origin<'a> {
    pub term_file: &'a Path,
    /// `None` for the bundled course.
    pub cases: Option<&'a Path>,
    pub bundled: &'a [(&'a str, &'a [u8])],
    pub lang: Lang,
}

pub(super) fn prepare(
    folder: &Folder,
    number: i64,
    origin: &Origin,
    runner: &Arc<Runner>,
    jobs: usize,
) -> Result<Edition> {
    let place = edition::folder_of(folder, number);
    if place.exists() {
        std::fs::remove_dir_all(&place)?;
    }
    let machine = Machine::new(Runner::within(runner, Cancel::default())?, jobs);
    let term = Term::load(&std::path::absolute(origin.term_file)?)?;
    let original = Course::find(origin.cases, origin.bundled, &machine.runner)?;
    let course_label = match original.is_embedded() {
        true => original.label.clone(),
        false => original.root.canonicalize()?.display().to_string(),
    };
    copy_tree(&original.root, &place.join(CASES))?;
    term.copy_files(&place.join(FILES))?;
    let (course, mut digests) = (Course::open(&place.join(CASES))?, BTreeMap::new());
    for assignment in term.assignments.iter().filter(|own| own.is_graded() && !own.is_frozen) {
        let is_unwritten = !course.exercise_names.iter().any(|name| name == assignment.exercise());
        if is_unwritten && !assignment.rules.is_due(Timestamp::now()) {
            continue;
        }
        let exercise =
            course.exercise(assignment.exercise()).with_context(|| term.place(assignment, "exercise"))?;
        let graded = grade_other_handins(&machine, &term, assignment, &exercise, &folder.out, origin.lang);
        let Some(mut batch) = graded.with_context(|| assignment.name.clone())? else { continue };
        batch.about.course.clone_from(&course_label);
        files::write(&edition::batch_file(&place, &assignment.name), serde_json::to_vec(&batch)?)?;
        digests.insert(assignment.name.clone(), digest_of(&exercise)?);
    }
    let (term_file, term_text) = (term.path().into(), term.text().into());
    let about = About { term_file, term_text, course_label, lang: origin.lang, digests };
    files::write(&place.join(ABOUT), serde_json::to_vec(&about)?)?;
    rustix::fs::syncfs(std::fs::File::open(&place)?)?;
    Edition::open(folder, number)
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let is_wanted = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name() != ".git";
    for entry in WalkDir::new(from).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        let copied = match entry.file_type().is_dir() {
            true => std::fs::create_dir_all(&target),
            false => std::fs::copy(entry.path(), &target).map(drop),
        };
        copied.with_context(|| format!("cannot copy {}", entry.path().display()))?;
    }
    Ok(())
}

/// Of all that can move a result, so that a new statement regrades nothing.
fn digest_of(exercise: &Exercise) -> Result<String> {
    let mut places = vec![exercise.folder.clone()];
    places.extend(exercise.cases.iter().map(|case| case.folder.clone()).chain(exercise.named_paths()));
    let mut parts = vec![exercise.keys().to_string()];
    for place in places.iter().filter(|place| place.exists()) {
        for path in files::list_tree(place)? {
            let file = if place.is_dir() { place.join(&path) } else { place.clone() };
            if *place != exercise.folder || !path.to_string_lossy().starts_with("statement") {
                let name = file.strip_prefix(exercise.root()).unwrap_or(&file).display().to_string();
                parts.extend([name, digest::of_parts([files::read(&file)?])]);
            }
        }
    }
    Ok(digest::of_parts(parts))
}

/// It also shows that the exercise can be passed here. `None` if its `handins` are yet to come.
fn grade_other_handins(
    machine: &Machine,
    term: &Term,
    assignment: &Assignment,
    exercise: &Exercise,
    out: &Path,
    lang: Lang,
) -> Result<Option<Batch>> {
    let (folder, policy) = (AssignmentFolder::in_term(out, &assignment.name), term.policy(assignment, out)?);
    let (cache, mut intake) = (folder.path.join(CACHE), None);
    match &assignment.work {
        Work::Graded { handins: Some(handins), .. } if !gradebook::is_there(handins)? => {
            let place = term.place(assignment, "handins");
            ensure!(
                !policy.is_due(Timestamp::now()),
                "{place}: it is due, but there is nothing in {}",
                handins.display()
            );
            return Ok(None);
        }
        Work::Graded { handins: Some(handins), .. } => {
            let intake = intake.insert(Intake::read(machine, handins, &[out])?);
            machine.runner.close(&intake.place)?;
            intake.fit_to(Some(exercise))?;
        }
        _ => require_no_other_handins(term, assignment, &folder)?,
    }
    author::audit::require_secrets_kept(exercise)?;
    std::fs::create_dir_all(&cache)?;
    let job = BatchJob {
        grader: &Grader::new(machine, exercise)?.caching_in(&cache),
        course: "",
        cases: &Vec::from_iter(&exercise.cases),
        lang,
        shard: Shard::WHOLE,
        schedule: &Schedule::of(&policy, Some(term)),
        cache: &cache,
        listener: &|_| (),
    };
    Ok(Some(Batch::grade(&job, intake.as_ref().map_or(&[], |intake| &intake.entries))?))
}
