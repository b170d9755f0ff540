//! A checker, generator or validator. Whatever goes wrong with it is the course's fault.

use std::path::Path;

use super::build::build;
use super::built::Program;
use super::known_right::try_language_of;
use super::machine::Machine;
use super::plan::Author;
use super::planner::Planner;
use super::staged::Build;
use crate::course::Exercise;
use crate::handin::{self, Handin, Scope};
use base::fault::{Fault, Result};
use sandbox::{Command, Limits};

pub struct TeachersTool {
    pub program: Program,
    pub fingerprint: String,
}

/// A file or folder that the exercise's settings name.
pub fn read_teachers(exercise: &Exercise, program: usize, path: &Path) -> Result<Handin> {
    let path = exercise.folder.join(path);
    if !path.exists() {
        return Err(Fault::course("it does not exist"));
    }
    handin::read(&path, Scope::whole(&exercise.programs[program].languages))
}

pub fn cannot_build(exercise: &Exercise, path: &Path, fault: Fault) -> Fault {
    fault.of_teacher().context(format!("cannot build {}", exercise.folder.join(path).display()))
}

impl TeachersTool {
    pub fn command(&self) -> Command {
        self.program.command_under(&Limits::TOOL)
    }

    /// The exercise's commands are for the students' program, so they apply only to a tool in no known language.
    pub fn build(machine: &Machine, exercise: &Exercise, path: &Path) -> Result<Self> {
        let attempt = || {
            let handin = read_teachers(exercise, 0, path)?;
            let plan = Planner::plain(&handin, &exercise.programs[0].languages, Author::Teacher)
                .or_else(|_| Planner::new(exercise)?.plan(&handin, 0, Author::Teacher))?;
            match build(machine, &plan)? {
                Build::Ready(program) => Ok(Self { program, fingerprint: plan.fingerprint(machine)? }),
                Build::Failed(failure) => try_language_of(machine, &plan).and(Err(Fault::course(failure))),
            }
        };
        attempt().map_err(|fault| cannot_build(exercise, path, fault))
    }
}
