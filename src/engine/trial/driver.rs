//! Marking Python functions one by one, through the exercise's driver.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use tempfile::TempDir;

use crate::course::{Exercise, Function, Invocation};
use crate::program::{Machine, Program, Run, Staged};
use base::fault::{Blame, Fault, Result};
use base::{digest, files, text};
use sandbox::{Command, InputFile, Job, Limits, Outcome};
use syntax::{Language, Languages, Unit, support_for};

const HARNESS: &str = include_str!("harness.py");
/// In place of a function's name, asks the harness what kind of file it has.
const INSPECT: &str = "?";

/// How the harness starts a message that is the course's fault.
const DRIVER_FAILED: &[u8] = b"the exercise's driver failed before";

/// Copies of the harness, the driver and the right versions, outside the course.
pub struct Driver {
    folder: TempDir,
    /// By function. Each has a folder of its own, which only the runs that need it can find.
    right_versions: HashMap<String, RightVersions>,
    /// The marked functions' names.
    marked: Vec<String>,
    /// For finding out which of them a file defines.
    limits: Limits,
    provided: Arc<Vec<InputFile>>,
    /// Of the scripts in the folders.
    scripts: String,
    /// What the harness imports is compiled once, and not in each run.
    compiled: Once,
}

impl Hash for Driver {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { marked, limits, provided, scripts, folder: _, right_versions: _, compiled: _ } = self;
        (marked, limits, provided, scripts).hash(state);
    }
}

/// The harness is in Python, so only programs in Python are marked function by function.
pub fn can_drive(language: &Language) -> bool {
    language.conventions().has_function_driver
}

/// The right versions that one function is tested among, and its own.
struct RightVersions {
    others: Scripts,
    own: Scripts,
}

/// Python files in a temporary folder of their own.
struct Scripts {
    folder: TempDir,
    paths: Vec<PathBuf>,
}

impl Scripts {
    /// Each source comes with its file's name, without `.py`.
    fn write(machine: &Machine, sources: &[(String, String)]) -> Result<Self> {
        let folder = machine.runner.temporary_folder().blame_machine()?;
        let mut paths = Vec::new();
        for (name, source) in sources {
            let path = folder.path().join(format!("{name}.py"));
            std::fs::write(&path, source).blame_machine()?;
            paths.push(path);
        }
        Ok(Self { folder, paths })
    }
}

/// A file of right versions may define several, and the one under test must not enter the student's process.
fn without_function(source: &str, name: &str, languages: &Languages) -> String {
    let Some(python) = languages.get("python") else { return source.into() };
    let unit = Unit::new("right.py", python, source.as_bytes());
    let mut text = unit.source.text.clone();
    let stub = format!("def {name}(*arguments): raise NameError('{name}')");
    for found in unit.outline.definitions.iter().rev().filter(|found| found.outermost && found.name == name) {
        text.replace_range(found.span.clone(), &stub);
    }
    text
}

impl Driver {
    pub fn stage(machine: &Machine, exercise: &Exercise, driver: &Path) -> Result<Self> {
        let read = |path: &Path| files::read_text(&exercise.folder.join(path)).blame_course();
        let mut ours = vec![("harness".to_owned(), HARNESS.to_owned()), ("driver".into(), read(driver)?)];
        let support = support_for("{support}/gabarito_student.py");
        ours.extend(support.into_iter().map(|(name, text)| (files::stem_of(name), text.into())));
        let mut rights = Vec::new();
        for function in &exercise.settings.functions {
            if let Some(path) = &function.right {
                rights.push((format!("right-{}", function.name), read(path)?));
            }
        }
        let mut right_versions = HashMap::new();
        for Function { name, .. } in &exercise.settings.functions {
            let (own, others): (Vec<_>, Vec<_>) =
                rights.iter().cloned().partition(|(file, _)| *file == format!("right-{name}"));
            let others: Vec<_> = others
                .into_iter()
                .map(|(file, source)| (file, without_function(&source, name, &exercise.languages)))
                .collect();
            let (own, others) = (Scripts::write(machine, &own)?, Scripts::write(machine, &others)?);
            right_versions.insert(name.clone(), RightVersions { others, own });
        }
        Ok(Self {
            folder: Scripts::write(machine, &ours)?.folder,
            right_versions,
            marked: exercise.settings.functions.iter().map(|function| function.name.clone()).collect(),
            limits: exercise.defaults.limits,
            provided: exercise.programs[0].provided()?.clone(),
            scripts: digest::of_hashed(&(ours, rights)),
            compiled: Once::new(),
        })
    }

    /// After a crash that claims to be the driver's. Only a run with none of the student's code can say that it is.
    pub fn require_working(
        &self,
        machine: &Machine,
        function: &str,
        invocation: &Invocation,
        outcome: &Outcome,
    ) -> Result<()> {
        let complaint_of = |outcome: &Outcome| {
            let last = text::lines(&outcome.stderr).next_back();
            last.filter(|line| line.starts_with(DRIVER_FAILED))
                .map(|line| text::brief(line.trim_ascii(), 300))
        };
        if complaint_of(outcome).is_none() {
            return Ok(());
        }
        let source = format!("def {function}(*arguments): raise SystemExit\n");
        let stand_in = || Ok(vec![Scripts::write(machine, &[("stand-in".into(), source)])?]);
        let attempt = |stand_in: &Scripts| {
            Ok(complaint_of(&self.run_alone(machine, &stand_in.paths[0], function, invocation)?))
        };
        let blame = |complaint: &str| Fault::course(complaint);
        machine.try_on_known_right(&(self, function, invocation), stand_in, attempt, blame)
    }

    /// Runs a file of the teacher's or the grader's in the student's place.
    fn run_alone(
        &self,
        machine: &Machine,
        file: &Path,
        function: &str,
        invocation: &Invocation,
    ) -> Result<Outcome> {
        let mut command = self.command(machine.tool("python3")?.command(), file, function);
        command.env.push(("PYTHONPATH".into(), ".".into()));
        let program = Program::of_command(command, function.into()).with_provided(self.provided.clone());
        Run::new(&program, invocation).outcome(machine)
    }

    /// `python` runs `file` through the harness. The right version of `function` stays out of reach.
    fn command(&self, mut python: Command, file: &Path, function: &str) -> Command {
        let ours = ["harness.py", "driver.py"].map(|name| self.folder.path().join(name));
        let supplied = self.right_versions.get(function).map_or(&[][..], |versions| &versions.others.paths);
        python.readable.extend(supplied.iter().cloned().chain([self.folder.path().into(), file.into()]));
        python.argv.truncate(1);
        let names = [function, &self.marked.join(",")];
        python.with_args(ours).with_args([file]).with_args(names).with_args(supplied)
    }

    /// It only saves time, so it may fail.
    fn compile(&self, machine: &Machine) {
        let Ok(python) = machine.tool("python3") else { return };
        let modules = support_for("{support}/gabarito_student.py").into_iter().map(|(name, _)| name);
        let command = python.command().with_args(["-I", "-S", "-m", "py_compile"]).with_args(modules);
        let _ = machine.run(&Job { folder: Some(self.folder.path()), ..Job::new(&command, Limits::TOOL) });
    }

    /// A program for each marked function that the file defines; none if it is to be graded as a whole.
    pub fn functions_of(&self, machine: &Machine, whole: &Staged) -> Result<Vec<(String, Arc<Staged>)>> {
        let Staged { plan, program, .. } = whole;
        let names_one = |unit: &Unit| self.marked.iter().any(|name| unit.source.text.contains(name));
        if !can_drive(&plan.language) || !plan.units.iter().any(names_one) {
            return Ok(Vec::new());
        }
        self.compiled.call_once(|| self.compile(machine));
        let file = program.folder().unwrap_or(Path::new("")).join(plan.staged_main_file());
        let command_for = |function: &str| self.command(program.command.clone(), &file, function);
        let outcome = machine.run(&Job { stdin: b"\n", ..Job::new(&command_for(INSPECT), self.limits) })?;
        let said = String::from_utf8_lossy(&outcome.stdout);
        // The first line is printed before any code of the student's runs.
        let defined = said.lines().next().and_then(|line| line.strip_prefix("defines"));
        let defined = defined
            .ok_or_else(|| Fault::course(format!("the exercise's driver failed: {}", outcome.complaint())))?;
        let is_whole = said.lines().nth(1) == Some("whole program");
        let defined = defined.split_whitespace().filter(|_| !is_whole);
        let staged = |name| Staged::plain(plan, program.started_by(command_for(name)));
        Ok(defined.map(|name| (name.into(), staged(name))).collect())
    }

    /// The record of calls that the right version of `function` gives.
    pub fn right_calls(&self, machine: &Machine, name: &str, invocation: &Invocation) -> Result<Vec<u8>> {
        let right = self.right_versions[name].own.paths.first().map_or(Path::new(""), PathBuf::as_path);
        let outcome = self.run_alone(machine, right, name, invocation)?;
        if !outcome.succeeded() {
            let complaint = outcome.complaint();
            return Err(Fault::course(format!("the right version of {name} failed: {complaint}")));
        }
        if outcome.stdout.is_empty() {
            return Err(Fault::course(format!("the driver records no call of {name}")));
        }
        Ok(outcome.stdout)
    }
}
