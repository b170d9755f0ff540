//! All that is decided about a program before anything runs.

use std::sync::Arc;

use regex::regex;

use super::arrangement::{Arrangement, arrange, note_on_name, take_declared_name};
use super::choice::Choice;
use super::commands::{self, Steps};
use super::layout::Layout;
use super::newer_go;
use super::prepare::Dependencies;
use super::unlisted::EXECUTABLE;
use super::with_appended::Seam;
use crate::course::{Commands, ProgramSettings};
use crate::handin::Handin;
use base::fault::Result;
use base::finding::Location;
use base::messages::Message;
use base::notebook::{self, CellLine};
use base::{paths, text};
use sandbox::InputFile;
use syntax::{Language, Unit};

/// Both are planned and built alike, but a teacher's file may also choose its Python, and always takes the declared name.
#[derive(Clone, Copy, PartialEq, Default, Hash)]
pub enum Author {
    Student,
    #[default]
    Teacher,
}

#[derive(Clone, Default, Hash)]
pub struct Plan {
    /// Which of the exercise's programs it is.
    pub program: usize,
    pub language: Arc<Language>,
    /// The file that the program was found by, as the hand-in calls it.
    pub main_file: String,
    /// The hand-in's sources that are part of the program, as they were written, the main file first.
    pub units: Vec<Unit>,
    /// Choices that the student should know of.
    pub notes: Vec<Message>,
    pub author: Author,
    pub dependencies: Dependencies,
    pub(super) name: String,
    pub(super) layout: Layout,
    /// Before any edit, where cases call its functions.
    pub(super) library: Option<Layout>,
    /// Where it starts, in the layout.
    pub(super) entry: String,
    /// Indexes of the layout's units, the entry first.
    pub(super) members: Vec<usize>,
    pub(super) steps: Steps,
    pub(super) provided: Arc<Vec<InputFile>>,
    pub(super) named_in_full: Vec<std::path::PathBuf>,
    /// Where a file of the teacher's was appended.
    pub(super) seam: Option<Seam>,
    /// Nothing of it is edited, and each run gets a copy of it all.
    pub(super) is_as_is: bool,
    /// It is built with no optimisation, whatever its commands say.
    pub is_unoptimised: bool,
    /// The reference of this name inside the grader, which has no files.
    pub(super) builtin: Option<&'static str>,
}

impl Plan {
    pub(super) fn new(
        handin: &Handin,
        units: &[Unit],
        choice: Choice,
        settings: &ProgramSettings,
        own: Commands,
        author: Author,
    ) -> Result<Self> {
        let provided = settings.provided()?.clone();
        let mut layout = Layout::new(handin, units, &choice, settings, &own, &provided);
        let dependencies = Dependencies::of(settings.project()?, handin);
        dependencies.clear(&mut layout);
        newer_go::ease_modules(&mut layout);
        let note = note_on_name(handin, &layout, &choice, settings, &own);
        let mut notes = Vec::from_iter(note.filter(|_| author == Author::Student));
        let is_looked_for_by_name = own.lines().any(|line| !commands::names_program(line));
        if is_looked_for_by_name || !provided.is_empty() || author == Author::Teacher {
            take_declared_name(&mut layout, &choice, settings, &own);
        }
        let mut library = settings.is_called.then(|| layout.clone());
        if let Some(library) = &mut library {
            take_declared_name(library, &choice, settings, &own);
        }
        let Arrangement { entry, members } = arrange(&mut layout, &choice.language, settings, &mut notes);
        let mut units = layout.as_handed_in(&members, units);
        units.sort_by_key(|unit| unit.path() != choice.path);
        // A provided C++ client makes a C++ program of a student's header.
        let language = members.first().map_or(choice.language, |&first| layout.units[first].language.clone());
        Ok(Self {
            steps: Steps::new(&layout, &entry, &language, own)?,
            program: settings.index,
            name: settings.command_name.clone(),
            named_in_full: handin.named_in_full.clone(),
            main_file: choice.path,
            language,
            units,
            notes,
            author,
            layout,
            library,
            entry,
            members,
            dependencies,
            provided,
            ..Self::default()
        })
    }

    pub fn of_builtin(name: &'static str, program: usize) -> Self {
        Self { builtin: Some(name), program, ..Self::default() }
    }

    pub fn is_builtin(&self) -> bool {
        self.builtin.is_some()
    }

    /// The same, but built and run by its language's commands.
    pub fn with_usual_commands(&self) -> Result<Self> {
        let steps = Steps::new(&self.layout, &self.entry, &self.language, Commands::default())?;
        Ok(Self { steps, ..self.clone() })
    }

    /// The files that are put into a run's working folder, where they can be written to.
    pub(super) fn given_to_each_run(&self) -> Arc<Vec<InputFile>> {
        if self.is_as_is { Arc::new(self.layout.copies()) } else { self.provided.clone() }
    }

    pub fn is_executable(&self) -> bool {
        self.language.name == EXECUTABLE
    }

    /// The teacher's build line, if that is what builds it.
    pub fn own_build(&self) -> Option<&str> {
        self.steps.own.build.as_deref()
    }

    pub fn has_own_commands(&self) -> bool {
        self.steps.own.lines().next().is_some()
    }

    /// The same, but with no `-Werror` in its commands or its Makefiles.
    pub fn without_werror(self) -> Self {
        self.with_flags_replaced(regex!(r"-Werror(=[\w+-]+)?|-pedantic-errors"), "")
    }

    /// The same with no optimisation, if it has any.
    pub fn unoptimised(&self) -> Option<Self> {
        let plan = Self { is_unoptimised: true, ..self.clone().without_optimiser() };
        let commands = |plan: &Self| base::digest::of_hashed(&(&plan.steps, &plan.layout.files));
        (commands(&plan) != commands(self)).then_some(plan)
    }

    pub(super) fn without_optimiser(self) -> Self {
        self.with_flags_replaced(regex!(r"\B-O(?:[1-9sgz]|fast)\b|(\b(?:rustc|g?cc|g\+\+)) -O\b"), "$1")
    }

    fn with_flags_replaced(mut self, flags: &regex::Regex, by: &str) -> Self {
        for build in &mut self.steps.builds {
            build.line = flags.replace_all(&build.line, by).into_owned();
        }
        let is_makefile = |path: &str| paths::name_of(path).to_lowercase().ends_with("makefile");
        for (_, file) in self.layout.files.iter_mut().filter(|(path, _)| is_makefile(path)) {
            file.bytes = flags.replace_all(&text::clean(&file.bytes), by).as_bytes().into();
        }
        self
    }

    /// The student's files that are part of it, the main file first.
    pub fn own_files(&self) -> impl Iterator<Item = &str> {
        let others = self.units.iter().map(Unit::path).filter(|path| *path != self.main_file);
        [self.main_file.as_str()].into_iter().chain(others)
    }

    /// Whether a file of this name is a script or other text, and no product of the build.
    pub fn has_text_file(&self, name: &str) -> bool {
        self.layout.files.iter().any(|(path, file)| paths::name_of(path) == name && file.is_text())
    }

    /// Whether a provided source is part of it.
    pub fn uses_provided(&self) -> bool {
        self.member_units().any(|unit| self.layout.is_provided(unit.path()))
    }

    /// For a finding that has no one line: something is missing from the program.
    pub fn first_line(&self) -> Location {
        self.location(&self.main_file, 1)
    }

    /// `file` is a path in the hand-in.
    pub fn location(&self, file: &str, line: usize) -> Location {
        let unit = self.units.iter().find(|unit| unit.path() == file);
        Location::new(file, unit.map_or("", |unit| &unit.source.text), line)
    }

    /// Where the student's main file lies in the built program's folder.
    pub fn staged_main_file(&self) -> &str {
        &self.layout.chosen
    }

    /// Whether a file of the hand-in reaches the build: it is no leftover, and nothing provided covers it.
    pub fn keeps(&self, path: &str) -> bool {
        self.layout.origins.values().any(|origin| origin == path)
    }

    pub(super) fn member_units(&self) -> impl Iterator<Item = &Unit> {
        self.members.iter().map(|&member| &self.layout.units[member])
    }

    /// The places in the student's files that `said` names, as compilers and tracebacks write them.
    pub fn locations_in<'a>(&'a self, said: &'a str) -> impl Iterator<Item = Location> + 'a {
        regex!(r#"(?::cell (\d+))?(?::|", line |\()(\d+)"#).captures_iter(said).filter_map(move |found| {
            let before = &said[..found.get(0)?.start()];
            let is_named = |unit: &&Unit| {
                let rest = before.strip_suffix(
                    self.layout.name_of_cells(unit.path()).unwrap_or(paths::name_of(unit.path())),
                );
                rest.is_some_and(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c)))
            };
            let (unit, mut line) = (self.member_units().find(is_named)?, found[2].parse().ok()?);
            if let Some(number) = found.get(1) {
                line = notebook::line_of(
                    &unit.source.text,
                    CellLine { number: number.as_str().parse().ok()?, line },
                )?;
            }
            Some(self.location(self.layout.origins.get(unit.path())?, line))
        })
    }
}
