//! What an exercise says of one of its programs.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case::{Case, Kind};
use super::choices::Tool;
use super::input_files;
use super::project::{self, Project};
use super::settings::{Commands, ProgramTable, Settings};
use base::digest::Digested;
use base::fault::{Blame, Result};
use base::parallel::Lazy;
use base::{files, notebook};
use itertools::Itertools;
use regex::regex;
use sandbox::InputFile;
use syntax::{Language, Languages};

pub struct ProgramSettings {
    /// Among the exercise's programs.
    pub index: usize,
    /// Only where the exercise has `[[program]]` tables.
    pub name: Option<String>,
    /// What its executable is called.
    pub command_name: String,
    /// What students hand in, the main file first.
    pub sources: Vec<String>,
    pub main: Option<String>,
    pub provided_folder: Option<PathBuf>,
    /// The files of its project that are in no provided folder, from the exercise's. They count as provided.
    pub project_paths: Vec<PathBuf>,
    pub reference: Option<Tool>,
    pub generator: Option<Tool>,
    pub validator: Option<Tool>,
    pub languages: Languages,
    /// The one that students write in, where the sources or the commands tell.
    pub language: Option<Arc<Language>>,
    /// The whole hand-in stands for it, and nothing is built.
    pub as_is: bool,
    /// Some of its cases call its functions, with code or a suite.
    pub is_called: bool,
    /// All of them do, so it needs no `main`.
    pub is_library: bool,
    /// The names of its suites' files, which are never the program.
    pub test_files: Vec<String>,
    /// From the nearest table to the farthest.
    own_commands: Commands,
    language_commands: BTreeMap<String, Commands>,
    exercise_commands: Commands,
    provided: Lazy<Arc<Vec<InputFile>>>,
    prepare: Option<String>,
    /// The exercise's.
    folder: PathBuf,
    project: Lazy<Option<Arc<Digested<Project>>>>,
}

/// All but where the course lies and the teacher's tools, which no trial sees. The provided files and the project
/// are in each plan.
impl Hash for ProgramSettings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            index,
            name,
            command_name,
            sources,
            main,
            languages,
            language,
            as_is,
            is_called,
            is_library,
            test_files,
            own_commands,
            language_commands,
            exercise_commands,
            provided_folder: _,
            provided: _,
            project_paths: _,
            prepare: _,
            folder: _,
            project: _,
            reference: _,
            generator: _,
            validator: _,
        } = self;
        (name, command_name, sources, main, languages, language, as_is, is_called, is_library).hash(state);
        (index, test_files, own_commands, language_commands, exercise_commands).hash(state);
        (self.language_of_code(), self.main_is_provided()).hash(state);
    }
}

impl ProgramSettings {
    /// For a program of which nothing is declared, such as a checker.
    pub fn plain(languages: &Languages) -> Self {
        Self::new("program", Path::new(""), &Settings::default(), None, languages)
    }

    pub(super) fn new(
        exercise: &str,
        folder: &Path,
        settings: &Settings,
        table: Option<&ProgramTable>,
        languages: &Languages,
    ) -> Self {
        macro_rules! nearest {
            ($key:ident) => {
                table.and_then(|table| table.$key.clone()).or(settings.$key.clone())
            };
        }
        let name = table.map(|table| table.name.clone());
        let sources = table.and_then(|table| table.sources.clone()).unwrap_or(settings.sources.clone());
        let command_name =
            name.clone().or(sources.first().map(files::stem_of)).filter(|name| !name.is_empty());
        let commands = |build: &Option<String>, run: &Option<String>| Commands {
            build: build.clone(),
            run: run.clone(),
        };
        let of_languages =
            settings.language.iter().map(|(id, keys)| (id.clone(), commands(&keys.build, &keys.run)));
        let index = settings.programs.iter().position(|other| Some(&other.name) == name.as_ref());
        let mut program = Self {
            index: index.unwrap_or_default(),
            command_name: command_name.unwrap_or(exercise.into()),
            name,
            sources,
            main: nearest!(main).map(|path| path.0),
            provided_folder: nearest!(provided).map(|provided| folder.join(provided)),
            reference: nearest!(reference),
            generator: nearest!(generator),
            validator: nearest!(validator),
            languages: languages.clone(),
            language: None,
            as_is: settings.as_is,
            is_called: false,
            is_library: false,
            test_files: Vec::new(),
            own_commands: table.map(|table| commands(&table.build, &table.run)).unwrap_or_default(),
            language_commands: of_languages.collect(),
            exercise_commands: commands(&settings.build, &settings.run),
            provided: Lazy::default(),
            project_paths: Vec::new(),
            prepare: settings.prepare.clone().filter(|line| !line.trim().is_empty()),
            folder: folder.into(),
            project: Lazy::default(),
        };
        if let Some(line) = &program.prepare {
            let reference = program.reference.as_ref().and_then(Tool::program);
            program.project_paths = project::paths_beside(line, folder, program.provided_folder.as_deref());
            program.project_paths.retain(|path| Some(path) != reference);
        }
        program.work_out_language();
        program
    }

    /// Fills in what only the program's cases can tell.
    pub(super) fn learn_from_cases<'c>(&mut self, cases: impl Iterator<Item = &'c Case> + Clone) {
        let cases = cases.filter(|case| !matches!(case.kind(), Kind::Autograder(_)));
        let calls_it = |case: &Case| !case.runs_whole_program() && !case.settings.serves_program();
        self.is_called = cases.clone().any(calls_it);
        self.is_library = self.is_called && cases.clone().all(calls_it);
        let suites = cases.filter_map(|case| case.suite.as_ref());
        self.test_files = suites.flat_map(|suite| &suite.table.files).unique().cloned().collect();
    }

    /// From the exercise's folder. `None` for a built-in reference too.
    pub fn reference_path(&self) -> Option<&PathBuf> {
        self.reference.as_ref().and_then(Tool::program)
    }

    /// The language that its cases' code is in, where the exercise tells.
    pub fn language_of_code(&self) -> Option<&Arc<Language>> {
        self.language.as_ref().or_else(|| self.languages.of_name(&self.reference_path()?.to_string_lossy()))
    }

    /// Whether the student's file needs no `main` of its own.
    pub fn starts_elsewhere(&self) -> bool {
        self.is_library || self.main_is_provided()
    }

    /// With `run = "swipl {main}"`, a `.pl` is Prolog.
    fn work_out_language(&mut self) {
        let Commands { build, run } = self.commands(None);
        let is_for_jupyter = |line: &String| {
            line.contains(".ipynb")
                || !regex!(r"^\S*(?:python|pypy)\S*(?: -[a-ln-zA-Z]+)* \{main\}").is_match(line)
        };
        if self.sources.first().is_some_and(|first| notebook::is_named_as_one(first))
            && build.iter().chain(&run).any(is_for_jupyter)
        {
            self.languages.forget_notebooks();
        }
        let of_commands = build.iter().chain(&run).find_map(|line| self.languages.of_command(line)).cloned();
        if let Some(language) = &of_commands {
            self.languages.prefer(&language.id);
        }
        self.language = match self.sources.first() {
            Some(first) => self.languages.of_name(first).cloned(),
            None => of_commands,
        };
        // The commands are for the students' files, whichever language those look like.
        if let Some(language) = self.language.as_ref().filter(|_| build.is_some() || run.is_some()) {
            self.languages.prefer(&language.id);
        }
    }

    /// The teacher's commands for a program in `language`. Those written for the students' language do
    /// not apply to another, so a reference in Python may stand for a program in C.
    pub fn commands(&self, language: Option<&Language>) -> Commands {
        let listed = language.filter(|language| language.is_listed());
        let is_foreign = listed.is_some_and(|own| match (&self.language, self.sources.first()) {
            (Some(students), _) => !students.mixes_with(own),
            (None, first) => first.is_some_and(|first| !files::extension_of(first).is_empty()),
        });
        let tables = [
            Some(&self.own_commands).filter(|_| !is_foreign),
            listed.and_then(|language| self.language_commands.get(&language.id)),
            Some(&self.exercise_commands).filter(|_| !is_foreign),
        ];
        Commands {
            build: tables.iter().flatten().find_map(|table| table.build.clone()),
            run: tables.iter().flatten().find_map(|table| table.run.clone()),
        }
    }

    /// Whether a `[language.NAME]` table gives commands for it.
    pub fn has_commands_for(&self, language: &Language) -> bool {
        self.language_commands.get(&language.id).is_some_and(|commands| commands.lines().next().is_some())
    }

    pub fn provided(&self) -> Result<&Arc<Vec<InputFile>>> {
        self.provided.get(|| {
            let installed = if self.prepare.is_some() { &project::INSTALLED[..] } else { &[] };
            let files = self.provided_folder.as_ref().map(|own| input_files::read_without(own, installed));
            let mut files = files.transpose().blame_course()?.unwrap_or_default();
            project::add_beside(&mut files, &self.folder, &self.project_paths).blame_course()?;
            Ok(Arc::new(files))
        })
    }

    /// `None` unless the exercise has a `prepare`.
    pub fn project(&self) -> Result<Option<Arc<Digested<Project>>>> {
        let load = || {
            let Some(line) = &self.prepare else { return Ok(None) };
            Ok(Some(Arc::new(Digested::new(Project::new(line, self.provided()?.clone(), &self.sources)))))
        };
        self.project.get(load).cloned()
    }

    /// Whether `main` names a file of the teacher's.
    pub fn main_is_provided(&self) -> bool {
        let both = self.main.as_ref().zip(self.provided_folder.as_ref());
        both.is_some_and(|(main, folder)| folder.join(main).is_file())
    }

    /// The student's file that the program is found by.
    pub fn wanted_file(&self) -> Option<&str> {
        let own_main = self.main.as_ref().filter(|_| !self.main_is_provided());
        own_main.or(self.sources.first()).map(String::as_str)
    }
}
