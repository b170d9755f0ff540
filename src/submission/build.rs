//! Building a program once, confined and limited, in a copy.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::plan::{is_header, language_of};
use super::recipe::{self, PROGRAM};
use super::{Handin, Kind, Plan, Recipe, Toolchain, Unusable};
use crate::course::{Settings, format_duration, format_size};
use crate::language::Language;
use crate::parallel::lock;
use crate::runner::{Command, End, Job, Limits, Outcome, Runner};
use crate::{files, text};

/// The runner, and the toolchains found for it.
pub struct Machine {
    pub runner: Runner,
    pub jobs: usize,
    tools: Mutex<HashMap<String, Toolchain>>,
    trials: Mutex<HashMap<Language, Result<(), String>>>,
}

pub struct Program {
    pub command: Command,
    pub kind: Kind,
    folder: Option<TempDir>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}", text::visible(&self.file), self.line)
    }
}

/// Why a hand-in gave no program. It is the student's result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuildFailure {
    pub message: String,
    /// The compiler's own words, safe to show.
    pub output: String,
    pub location: Option<Location>,
}

impl From<Unusable> for BuildFailure {
    fn from(unusable: Unusable) -> Self {
        Self { message: unusable.0, output: String::new(), location: None }
    }
}

impl Program {
    /// The grader's own executable, with these arguments.
    pub fn own(arguments: [&str; 2]) -> Result<Self> {
        let own = std::env::current_exe()?;
        let command = Command { readable: vec![own.clone()], trusted: true, ..Command::default() };
        let command = command.with_args([OsString::from(own)]).with_args(arguments);
        Ok(Self { command, kind: Kind::Executable, folder: None })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(TempDir::path)
    }

    /// What a program or its compiler said, naming files as the student knows them.
    pub fn own_words(&self, said: &[u8]) -> Vec<u8> {
        let Some(folder) = self.folder() else { return said.into() };
        let prefix = format!("{}/", folder.display());
        let (mut rest, mut words) = (said, Vec::new());
        while let Some((&first, others)) = rest.split_first() {
            rest = rest.strip_prefix(prefix.as_bytes()).unwrap_or_else(|| {
                words.push(first);
                others
            });
        }
        words
    }
}

impl Plan {
    /// The places in this program's files that `said` names, as compilers and tracebacks write them.
    pub fn locations_in<'a>(&'a self, said: &'a str) -> impl Iterator<Item = Location> + 'a {
        static LINE_NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?::|", line )(\d+)"#).expect("a fixed pattern"));
        let names: Vec<_> = self
            .units
            .iter()
            .map(|unit| files::name_of(recipe::compiled_name(self, &unit.source.path)))
            .collect();
        LINE_NUMBER.captures_iter(said).filter_map(move |found| {
            let before = &said[..found.get(0)?.start()];
            let is_named = |name: &String| {
                before
                    .strip_suffix(name.as_str())
                    .is_some_and(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
            };
            let unit = &self.units[names.iter().position(is_named)?];
            Some(Location { file: unit.source.path.clone(), line: found[1].parse().ok()? })
        })
    }
}

impl Machine {
    pub fn new(runner: Runner, jobs: usize) -> Self {
        Self { runner, jobs, tools: Mutex::default(), trials: Mutex::default() }
    }

    pub fn tool(&self, name: &str) -> Result<Toolchain> {
        let mut tools = lock(&self.tools);
        if !tools.contains_key(name) {
            tools.insert(name.into(), Toolchain::find(name)?);
        }
        Ok(tools[name].clone())
    }

    /// Keeps programs out of `path` and of the folder that it shares with other submissions.
    pub fn hide_submission(&self, path: &Path) {
        let Ok(path) = path.canonicalize() else { return };
        for place in
            path.ancestors().take(2).filter(|place| place.is_dir() && !Toolchain::is_system_folder(place))
        {
            self.runner.hide(place);
        }
    }

    pub fn build(
        &self,
        handin: &Handin,
        plan: &Plan,
        recipe: &Recipe,
    ) -> Result<Result<Program, BuildFailure>> {
        let built = self.build_unchecked(handin, plan, recipe)?;
        if built.is_err() {
            self.vouch_for(plan.kind)?;
        }
        Ok(built)
    }

    fn build_unchecked(
        &self,
        handin: &Handin,
        plan: &Plan,
        recipe: &Recipe,
    ) -> Result<Result<Program, BuildFailure>> {
        let folder = self.runner.temporary_folder()?;
        let root = folder.path().to_owned();
        stage(handin, plan, &root).context("cannot copy the submission to a temporary folder")?;
        let mut program = Program {
            command: recipe.command(&recipe.run, plan, &root, false)?,
            kind: plan.kind,
            folder: Some(folder),
        };
        if let Some(template) = &recipe.build {
            let mut command = recipe.command(template, plan, &root, true)?;
            let headers = plan.units.iter().map(|unit| &unit.source.path).filter(|path| is_header(path));
            let include_path: Vec<_> =
                headers.map(|header| files::folder_of(header.as_ref()).to_string_lossy()).collect();
            command.env.push(("CPATH".into(), include_path.join(":")));
            let outcome =
                self.runner.run(&Job { folder: Some(&root), ..Job::new(&command, Limits::TOOL) })?;
            ensure!(outcome.end != End::Exited(127), "the build command cannot run: {}", outcome.complaint());
            if !outcome.succeeded() {
                return Ok(Err(failure(&program, plan, &outcome)));
            }
            ensure!(
                !recipe.run.contains("{program}") || root.join(PROGRAM).exists(),
                "the build command `{template}` made no {{program}}; end it with `-o {{program}}`, or set `run` too"
            );
        }
        let is_named_in_source = |path: &std::path::PathBuf| {
            let name = files::name_of(path);
            Language::of(&name).is_none() && plan.units.iter().any(|unit| unit.source.text.contains(&name))
        };
        let data = files::children(files::folder_of(&root.join(&plan.entry)))?
            .into_iter()
            .filter(|path| path.is_file() && !path.ends_with(&plan.entry));
        program.command.beside = if recipe.links_files {
            files::children(&root)?
        } else {
            data.filter(is_named_in_source).collect()
        };
        program.command.readable.extend(handin.named_in_full.iter().cloned());
        Ok(Ok(program))
    }

    /// Tries the toolchain once, confined, before a student is blamed for a failed build or a crash.
    pub fn vouch_for(&self, kind: Kind) -> Result<()> {
        let Kind::Source(language) = kind else { return Ok(()) };
        let mut trials = lock(&self.trials);
        let trial = trials
            .entry(language)
            .or_insert_with(|| self.try_toolchain(language).map_err(|error| format!("{error:#}")));
        trial
            .clone()
            .map_err(|cause| anyhow!("{} does not work here, so no one is blamed: {cause}", language.name()))
    }

    /// Whether `handin` builds with the exercise's own commands.
    pub fn builds(&self, handin: &Handin, settings: &Settings, language: Option<Language>) -> Result<bool> {
        let Some(plan) = Plan::choose(handin, settings).ok().filter(|plan| plan.language() == language)
        else {
            return Ok(false);
        };
        Ok(self.build_unchecked(handin, &plan, &Recipe::new(self, handin, &plan, settings)?)?.is_ok())
    }

    fn try_toolchain(&self, language: Language) -> Result<()> {
        let handin = Handin::trial(language);
        let plan = Plan::choose(&handin, &Settings::default())?;
        let recipe = Recipe::new(self, &handin, &plan, &Settings::default())?;
        let program =
            self.build_unchecked(&handin, &plan, &recipe)?.map_err(|failure| anyhow!(failure.output))?;
        let outcome = self.runner.run(&Job::new(&program.command, Limits::TOOL))?;
        ensure!(outcome.succeeded() && outcome.stdout == b"ok\n", "{}", outcome.complaint());
        Ok(())
    }

    /// A reference, checker, generator or validator. Its failure is the course's.
    ///
    /// The exercise's commands are meant for students, so they apply only to a program that the
    /// grader could not build by itself.
    pub fn build_teachers(&self, path: &Path, settings: &Settings) -> Result<Program> {
        let build = || {
            ensure!(path.exists(), "it does not exist");
            let handin = Handin::read(path)?;
            let plain = Settings::default();
            let settings = if Plan::choose(&handin, &plain).is_ok() { &plain } else { settings };
            let plan = Plan::choose(&handin, settings)?;
            match self.build(&handin, &plan, &Recipe::new(self, &handin, &plan, settings)?)? {
                Ok(program) => Ok(program),
                Err(failure) => bail!("{}\n{}", failure.message, failure.output),
            }
        };
        // Flattened, so that no caller takes it for a student's `Unusable`.
        build().map_err(|error: anyhow::Error| anyhow!("cannot build {}: {error:#}", path.display()))
    }
}

/// Copies the hand-in to `root`: code as clean UTF-8, and no stale binary beside sources.
fn stage(handin: &Handin, plan: &Plan, root: &Path) -> Result<()> {
    for (name, file) in &handin.files {
        let unit = plan.units.iter().find(|unit| unit.source.path == *name);
        if plan.language().is_some() && handin.lone.is_none() && !file.is_text() {
            continue;
        }
        let path = root.join(recipe::compiled_name(plan, name));
        if unit.is_none() && path.exists() {
            continue;
        }
        fs::create_dir_all(files::folder_of(&path))?;
        let is_script = super::toolchain::interpreter(name, &file.bytes).is_some()
            || (*name == plan.entry && file.is_text());
        match unit {
            Some(unit) => fs::write(&path, &unit.source.text)?,
            None if is_script || language_of(name, file).is_some() => {
                fs::write(&path, &*text::clean(&file.bytes))?
            }
            None => fs::write(&path, &file.bytes)?,
        }
        if file.executable || is_script || *name == plan.entry {
            files::make_executable(&path)?;
        }
    }
    Ok(())
}

fn failure(program: &Program, plan: &Plan, outcome: &Outcome) -> BuildFailure {
    static TEMPORARY_OBJECT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bcc\w{6}\.o\b").expect("a fixed pattern"));
    let said =
        program.own_words(&[&outcome.stdout[..outcome.stdout.len().min(32 << 10)], &outcome.stderr].concat());
    let said = String::from_utf8_lossy(&said).replace('\t', "    ");
    // Its random name would make two runs of one submission differ.
    let said = TEMPORARY_OBJECT.replace_all(&said, "program.o");
    let errors = said.find("error").map_or(0, |at| said[..at].rfind('\n').map_or(0, |end| end + 1));
    let location = plan.locations_in(&said[errors..]).next().or_else(|| plan.locations_in(&said).last());
    let message = match outcome.end {
        End::Exited(_) | End::Signalled(_) => t!("build.failed"),
        _ => t!(
            "build.over-limit",
            time = format_duration(Limits::TOOL.cpu),
            memory = format_size(Limits::TOOL.memory)
        ),
    };
    BuildFailure { message, output: text::excerpt(said.as_bytes(), 40), location }
}
