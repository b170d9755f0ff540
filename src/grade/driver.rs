//! Marking Python functions one by one, through the exercise's driver.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

use crate::course::Function;
use crate::judge::Judge;
use crate::language::Language;
use crate::runner::{Command, Job, Limits, Outcome};
use crate::submission::{Plan, Program};
use crate::{files, text};

const HARNESS: &str = include_str!("harness.py");
/// In place of a function's name, asks the harness what kind of file it has.
const INSPECT: &str = "?";

/// How the harness starts a message that is the course's fault.
const DRIVER_FAILED: &[u8] = b"the exercise's driver failed before";

pub fn require_working(outcome: &Outcome) -> Result<()> {
    let complaint = text::lines(&outcome.stderr).next_back().filter(|line| line.starts_with(DRIVER_FAILED));
    complaint.map_or(Ok(()), |complaint| Err(anyhow!(text::brief(complaint.trim_ascii(), 300))))
}

/// Copies of the harness, the driver and the right versions, outside the course.
pub struct Driver {
    folder: TempDir,
    pub fingerprint: String,
}

impl Driver {
    pub fn stage(judge: &Judge, driver: &Path) -> Result<Self> {
        let exercise = judge.exercise;
        let mut sources = vec![("harness".to_owned(), HARNESS.to_owned())];
        sources.push(("driver".into(), files::read_text(&exercise.folder.join(driver))?));
        for function in &exercise.settings.functions {
            if let Some(right) = &function.right {
                sources.push((
                    format!("right-{}", function.name),
                    files::read_text(&exercise.folder.join(right))?,
                ));
            }
        }
        let folder = judge.machine.runner.temporary_folder()?;
        for (name, source) in &sources {
            std::fs::write(folder.path().join(format!("{name}.py")), source)?;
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
    fn command(&self, judge: &Judge, mut python: Command, file: &Path, function: &str) -> Command {
        let functions = &judge.exercise.settings.functions;
        let ours = ["harness.py", "driver.py"].map(|name| self.folder.path().join(name));
        let others = functions.iter().filter(|other| other.name != function && function != INSPECT);
        let supplied: Vec<_> = others.filter_map(|other| self.right_version(other)).collect();
        let marked: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        python.readable.extend(ours.iter().chain(&supplied).cloned().chain([file.into()]));
        python.argv.truncate(1);
        python.with_args(ours).with_args([file]).with_args([function, &marked.join(",")]).with_args(supplied)
    }

    pub fn student_command(&self, judge: &Judge, program: &Program, plan: &Plan, function: &str) -> Command {
        let file = program.folder().unwrap_or(Path::new("")).join(&plan.entry);
        self.command(judge, program.command.clone(), &file, function)
    }

    /// The marked functions that the file defines; none if it is to be graded as a whole program.
    pub fn functions_in(&self, judge: &Judge, program: &Program, plan: &Plan) -> Result<Vec<String>> {
        let functions = &judge.exercise.settings.functions;
        let names_one = |text: &str| functions.iter().any(|function| text.contains(&function.name));
        if plan.language() != Some(Language::Python) || !names_one(&plan.units[0].source.text) {
            return Ok(Vec::new());
        }
        let command = self.student_command(judge, program, plan, INSPECT);
        let outcome = judge
            .machine
            .runner
            .run(&Job { stdin: b"\n", ..Job::new(&command, judge.exercise.settings.limits()) })?;
        let said = String::from_utf8_lossy(&outcome.stdout);
        // The first line is printed before any code of the student's runs.
        let defined = said.lines().next().and_then(|line| line.strip_prefix("defines"));
        let defined =
            defined.with_context(|| format!("the exercise's driver failed: {}", outcome.complaint()))?;
        let is_whole = said.lines().nth(1) == Some("whole program");
        Ok(defined.split_whitespace().filter(|_| !is_whole).map(String::from).collect())
    }

    /// The record of calls that the right version of `function` gives.
    pub fn right_transcript(
        &self,
        judge: &Judge,
        function: &Function,
        input: &[u8],
        limits: Limits,
    ) -> Result<Option<Vec<u8>>> {
        let Some(right) = self.right_version(function) else { return Ok(None) };
        let tool = judge.machine.tool("python3")?;
        let mut python = Command::default().with_args([&tool.path]);
        tool.lend_to(&mut python);
        let outcome = judge.run(&self.command(judge, python, &right, &function.name), input, limits)?;
        ensure!(
            outcome.succeeded(),
            "the right version of {} failed: {}",
            function.name,
            outcome.complaint()
        );
        ensure!(!outcome.stdout.is_empty(), "the driver records no call of {}", function.name);
        Ok(Some(outcome.stdout))
    }
}
