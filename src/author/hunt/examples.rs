//! An exercise's right and wrong example programs.

use anyhow::Result;

use base::{files, parallel};
use engine::course::RIGHT_FOLDER;
use engine::grade::{Built, Grader};
use engine::handin::{self, Handin, Scope};
use engine::program::{Author, Plan};

pub struct Example {
    /// From the exercise's folder.
    pub name: String,
    pub handin: Handin,
    pub plan: Plan,
}

/// Those in `folder`, which is `right` or `wrong`, that hold this one of the exercise's programs.
pub fn examples(grader: &Grader, folder: &str, program: usize) -> Result<Vec<Example>> {
    let exercise = grader.exercise;
    let example = |path: std::path::PathBuf| {
        let handin = handin::read(&path, Scope::of(exercise)).ok().filter(|_| exercise.is_example(&path))?;
        let plan = grader.planner.plans(&handin, Author::Teacher).ok()?.swap_remove(program).ok()?;
        Some(Example { name: format!("{folder}/{}", files::name_of(&path)), handin, plan })
    };
    Ok(exercise.listed_in(folder)?.into_iter().filter_map(example).collect())
}

/// The right examples that build on this machine, each with its name.
pub fn right_programs(grader: &Grader, program: usize) -> Result<Vec<(String, Built)>> {
    let build =
        |example: &Example| Some((example.name.clone(), grader.build(&example.plan, program).ok()?.ok()?));
    let rights = examples(grader, RIGHT_FOLDER, program)?;
    Ok(parallel::map(&rights, grader.machine.jobs, build).into_iter().flatten().collect())
}
