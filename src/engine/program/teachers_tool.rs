//! A checker, generator or validator. Whatever goes wrong with it is the course's fault.

use std::path::Path;
use std::sync::Arc;

use super::build::build;
use super::built::Program;
use super::commands::{BuildLine, Steps};
use super::known_right::try_language_of;
use super::layout::Layout;
use super::machine::Machine;
use super::plan::{Author, Plan};
use super::planner::Planner;
use super::staged::Build;
use crate::course::{Commands, Exercise};
use crate::handin::{self, File, Handin, Scope};
use base::fault::{Blame, Fault, Result};
use base::files;
use sandbox::{Command, Limits};
use syntax::Language;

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

/// Whether it is a folder with its own `build` or `run` script, as Kattis's validators may be.
pub fn has_own_scripts(tool: &Path) -> bool {
    ["build", "run"].iter().any(|script| tool.join(script).is_file())
}

/// `build` runs first, if it is there. The tool is then `run`.
fn plan_of_scripts(folder: &Path) -> Result<Option<Plan>> {
    if !has_own_scripts(folder) {
        return Ok(None);
    }
    let mut layout = Layout::default();
    for path in files::list_tree(folder).blame_course()? {
        let file = File::read(&folder.join(&path)).blame_course()?;
        let executable = file.executable || file.bytes.starts_with(b"#!");
        layout.add(&path.to_string_lossy(), File { executable, ..file }, None);
    }
    let (entry, build) = match layout.files.contains_key("build") {
        true => ("build", "chmod +x build && ./build && chmod +x run"),
        false => ("run", "chmod +x run"),
    };
    layout.chosen = entry.into();
    // Through a shell, which also runs a script that has no `#!` line.
    let run = String::from("true && exec {folder}/run");
    let own = Commands { build: Some(build.into()), run: Some(run.clone()) };
    Ok(Some(Plan {
        language: Arc::new(Language::unlisted("scripts", None)),
        name: files::name_of(folder),
        main_file: entry.into(),
        entry: entry.into(),
        steps: Steps { builds: vec![BuildLine::new(build, "")], run, own, ..Steps::default() },
        layout,
        ..Plan::default()
    }))
}

impl TeachersTool {
    pub fn command(&self) -> Command {
        self.program.command_under(&Limits::TOOL)
    }

    /// The exercise's commands are for the students' program, so they apply only to a tool in no known language.
    pub fn build(machine: &Machine, exercise: &Exercise, path: &Path) -> Result<Self> {
        let attempt = || {
            let plan = match plan_of_scripts(&exercise.folder.join(path))? {
                Some(plan) => plan,
                None => {
                    let handin = read_teachers(exercise, 0, path)?;
                    Planner::plain(&handin, &exercise.programs[0].languages, Author::Teacher)
                        .or_else(|_| Planner::new(exercise)?.plan(&handin, 0, Author::Teacher))?
                }
            };
            let plan = plan.depending_on(exercise.programs[0].project()?);
            match build(machine, &plan)? {
                Build::Ready(program) => Ok(Self { program, fingerprint: plan.fingerprint(machine)? }),
                Build::Failed(failure) => try_language_of(machine, &plan).and(Err(Fault::course(failure))),
            }
        };
        attempt().map_err(|fault| cannot_build(exercise, path, fault))
    }
}
