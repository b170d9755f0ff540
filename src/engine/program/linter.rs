//! Running a teacher's command on a student's sources, confined.
//!
//! It sees the program's sources, the provided files, and what the line itself names. So a settings file
//! in the hand-in, such as `ruff.toml`, cannot turn the checks off.

use std::path::Path;

use super::cells::as_module;
use super::machine::Machine;
use super::plan::Plan;
use super::toolchain::Toolchain;
use crate::course::Exercise;
use crate::handin::File;
use base::fault::{Blame, Fault, Result};
use base::{files, paths, shell, text};
use sandbox::{Command, End, Job, Limits, Outcome};

#[derive(Hash)]
pub struct Linter<'a> {
    line: &'a str,
    tools: Vec<Toolchain>,
    /// The teacher's scripts and settings that the line names.
    files: Vec<(String, File)>,
    /// Of `tools`, and all that they may read.
    fingerprint: String,
}

/// The files of the exercise's folder that `line` names.
pub fn files_named_by(exercise: &Exercise, line: &str) -> Vec<String> {
    let words = shell::commands(line).into_iter().flatten();
    let named = words.filter_map(|word| paths::contained(word.rsplit('=').next().unwrap_or_default()));
    named.filter(|path| exercise.folder.join(path).is_file()).collect()
}

impl<'a> Linter<'a> {
    /// The machine's fault, if the tool is not installed.
    pub fn find(machine: &Machine, exercise: &Exercise, line: &'a str) -> Result<Self> {
        let read =
            |name: String| File::read(&exercise.folder.join(&name)).map(|file| (name, file)).blame_course();
        let files: Vec<_> = files_named_by(exercise, line).into_iter().map(read).collect::<Result<_>>()?;
        let scripts: Vec<_> = files.iter().map(|(_, file)| text::clean(&file.bytes).into_owned()).collect();
        let shebangs = files.iter().filter_map(|(_, file)| syntax::shebang(&file.bytes));
        let interpreters = shebangs.map(|words| files::name_of(&words[0]));
        let by_scripts = scripts.iter().flat_map(|script| shell::programs(script));
        let called = shell::programs(line).chain(interpreters).chain(by_scripts);
        let mut tools: Vec<_> = called.filter_map(|name| machine.tool(&name).ok()).collect();
        for name in shell::programs(line).filter(|_| !shell::needs_shell(line)) {
            tools.push(machine.tool(&name)?);
        }
        Ok(Self { line, fingerprint: machine.fingerprint_of(&tools, &[], &[]), tools, files })
    }

    pub fn run(&self, machine: &Machine, plan: &Plan) -> Result<Outcome> {
        let folder = machine.runner.temporary_folder().blame_machine()?;
        self.lay_out(plan, folder.path()).blame_machine()?;
        let word = |path: &str| {
            text::shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into() })
        };
        let sources: Vec<_> = plan.own_files().map(|path| word(&as_module(path))).collect();
        // Split first, so that a `{main}` or `{sources}` in a student's file name is not filled in.
        let parts: Vec<_> =
            self.line.split("{main}").map(|part| part.replace("{sources}", &sources.join(" "))).collect();
        let mut command = Command::default().with_args(["/bin/sh", "-c", &parts.join(&sources[0])]);
        self.tools.iter().for_each(|tool| tool.lend_to(&mut command));
        // `python3 -m LINTER` must not find a student's file of that name.
        command.env.push(("PYTHONSAFEPATH".into(), "1".into()));
        let outcome =
            machine.run(&Job { folder: Some(folder.path()), ..Job::new(&command, Limits::TOOL) })?;
        match outcome.end {
            End::Exited(0..126) => Ok(outcome),
            _ => Err(Fault::course(format!("`{}` could not finish: {}", self.line, outcome.complaint()))),
        }
    }

    fn lay_out(&self, plan: &Plan, root: &Path) -> anyhow::Result<()> {
        let (layout, words) = (&plan.layout, shell::commands(self.line).concat());
        let home = layout.origins.get(&layout.chosen).map_or("", |main| paths::folder_of(main));
        for (path, file) in &layout.files {
            let place = match layout.origins.get(path) {
                None => root.join(home).join(paths::relative(path, &layout.home)),
                Some(own) if *own == plan.main_file || words.contains(own) => root.join(own),
                Some(_) => continue,
            };
            files::write(&place, &file.bytes)?;
        }
        plan.units
            .iter()
            .try_for_each(|unit| files::write(&root.join(as_module(unit.path())), &unit.source.text))?;
        for (name, file) in &self.files {
            let path = root.join(name);
            let text = file.is_text().then(|| text::clean(&file.bytes));
            files::write(&path, text.as_ref().map_or(&*file.bytes, |text| text.as_bytes()))?;
            files::make_executable(&path)?;
        }
        Ok(())
    }
}
