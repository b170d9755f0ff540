//! Marking Python functions one by one, through the exercise's driver.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::course::{Exercise, Function, Invocation};
use crate::fault::{Blame, Fault, Result};
use crate::language::Grammar;
use crate::program::{Machine, Plan, Program, Run};
use crate::runner::{Command, Job, Outcome};
use crate::{files, text};

const HARNESS: &str = include_str!("harness.py");
/// In place of a function's name, asks the harness what kind of file it has.
const INSPECT: &str = "?";

/// How the harness starts a message that is the course's fault.
const DRIVER_FAILED: &[u8] = b"the exercise's driver failed before";

pub fn require_working(outcome: &Outcome) -> Result<()> {
    let complaint = text::lines(&outcome.stderr).next_back().filter(|line| line.starts_with(DRIVER_FAILED));
    complaint.map_or(Ok(()), |complaint| Err(Fault::course(text::brief(complaint.trim_ascii(), 300))))
}

/// Copies of the harness, the driver and the right versions, outside the course.
pub struct Driver {
    folder: TempDir,
    pub fingerprint: String,
}

impl Driver {
    pub fn stage(machine: &Machine, exercise: &Exercise, driver: &Path) -> Result<Self> {
        let read = |path: &Path| files::read_text(&exercise.folder.join(path)).blame_course();
        let mut sources = vec![("harness".to_owned(), HARNESS.to_owned()), ("driver".into(), read(driver)?)];
        for function in &exercise.settings.functions {
            if let Some(right) = &function.right {
                sources.push((format!("right-{}", function.name), read(right)?));
            }
        }
        let folder = machine.runner.temporary_folder().blame_machine()?;
        for (name, source) in &sources {
            std::fs::write(folder.path().join(format!("{name}.py")), source).blame_machine()?;
        }
        Ok(Self {
            folder,
            fingerprint: files::digest(sources.iter().flat_map(|(name, source)| [name, source])),
        })
    }

    fn right_version(&self, function: &Function) -> Option<PathBuf> {
        function.right.as_ref().map(|_| self.folder.path().join(format!("right-{}.py", function.name)))
    }

    /// `python` runs `file` through the harness. The right version of `function` stays out of reach.
    fn command(&self, exercise: &Exercise, mut python: Command, file: &Path, function: &str) -> Command {
        let functions = &exercise.settings.functions;
        let ours = ["harness.py", "driver.py"].map(|name| self.folder.path().join(name));
        let others = functions.iter().filter(|other| other.name != function && function != INSPECT);
        let supplied: Vec<_> = others.filter_map(|other| self.right_version(other)).collect();
        let marked: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        python.readable.extend(ours.iter().chain(&supplied).cloned().chain([file.into()]));
        python.argv.truncate(1);
        python.with_args(ours).with_args([file]).with_args([function, &marked.join(",")]).with_args(supplied)
    }

    /// A program for each marked function that the file defines; none if it is to be graded as a whole.
    pub fn functions_of(
        &self,
        machine: &Machine,
        exercise: &Exercise,
        program: &Program,
        plan: &Plan,
    ) -> Result<Vec<(String, Program)>> {
        let names_one =
            |text: &str| exercise.settings.functions.iter().any(|function| text.contains(&function.name));
        if plan.language.grammar != Some(Grammar::Python)
            || !plan.units.first().is_some_and(|unit| names_one(&unit.source.text))
        {
            return Ok(Vec::new());
        }
        let file = program.folder().unwrap_or(Path::new("")).join(plan.staged_main_file());
        let command_for = |function: &str| self.command(exercise, program.command.clone(), &file, function);
        let outcome = machine
            .run(&Job { stdin: b"\n", ..Job::new(&command_for(INSPECT), exercise.defaults.limits) })?;
        let said = String::from_utf8_lossy(&outcome.stdout);
        // The first line is printed before any code of the student's runs.
        let defined = said.lines().next().and_then(|line| line.strip_prefix("defines"));
        let defined = defined
            .ok_or_else(|| Fault::course(format!("the exercise's driver failed: {}", outcome.complaint())))?;
        let is_whole = said.lines().nth(1) == Some("whole program");
        let defined = defined.split_whitespace().filter(|_| !is_whole);
        Ok(defined.map(|name| (name.into(), program.started_by(command_for(name)))).collect())
    }

    /// The record of calls that the right version of `function` gives.
    pub fn right_calls(
        &self,
        machine: &Machine,
        exercise: &Exercise,
        function: &Function,
        invocation: &Invocation,
    ) -> Result<Vec<u8>> {
        let (name, right) = (&function.name, self.right_version(function).unwrap_or_default());
        let mut command = self.command(exercise, machine.tool("python3")?.command(), &right, name);
        command.env.push(("PYTHONPATH".into(), ".".into()));
        let program = Program::of_command(command, name.clone())
            .with_provided(exercise.programs[0].provided()?.clone());
        let outcome = Run::new(&program, invocation).outcome(machine)?;
        if !outcome.succeeded() {
            return Err(Fault::course(format!(
                "the right version of {name} failed: {}",
                outcome.complaint()
            )));
        }
        if outcome.stdout.is_empty() {
            return Err(Fault::course(format!("the driver records no call of {name}")));
        }
        Ok(outcome.stdout)
    }
}
