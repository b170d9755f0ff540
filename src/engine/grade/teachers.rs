//! The teacher's own programs: the reference, and the right and wrong examples.

use std::path::Path;

use base::fault::{Blame, Result};

use crate::course::{Exercise, RIGHT_FOLDER};
use crate::handin::{self, Scope};
use crate::program::{self, Author, Plan, Planner};

/// The reference and the right examples that hold the exercise's program of that index.
pub fn right_plans(exercise: &Exercise, program: usize) -> Result<Vec<Plan>> {
    let planner = Planner::new(exercise)?;
    let reference = exercise.programs[program].reference_path().map(|path| exercise.folder.join(path));
    let paths = reference.into_iter().chain(exercise.listed_in(RIGHT_FOLDER).blame_course()?);
    let handins = paths.filter_map(|path| handin::read(&path, Scope::of(exercise)).ok());
    Ok(handins.filter_map(|handin| planner.plan(&handin, program, Author::Teacher).ok()).collect())
}

/// What the reference defines, if cases call the program's functions.
pub fn names_asked(planner: &Planner, exercise: &Exercise, program: usize) -> Vec<String> {
    let settings = &exercise.programs[program];
    let path = settings.reference_path().filter(|_| settings.is_called);
    let plan = path.and_then(|path| plan_at(planner, exercise, path, program).ok());
    plan.map(|plan| program::names_defined(&plan.units)).unwrap_or_default()
}

/// `path` is from the exercise's folder.
pub fn plan_at(planner: &Planner, exercise: &Exercise, path: &Path, program: usize) -> Result<Plan> {
    let handin = program::read_teachers(exercise, program, path);
    let plan = handin.and_then(|handin| planner.plan(&handin, program, Author::Teacher));
    plan.map_err(|fault| program::cannot_build(exercise, path, fault))
}
