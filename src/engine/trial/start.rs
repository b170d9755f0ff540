//! The ways in which a trial starts a program.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::digest::Digested;
use base::fault::Result;
use base::text;
use sandbox::InputFile;

use crate::course::{Appended, Function, ProgramSettings, Service, Suite};
use crate::program::{Machine, UsedTools, tools_called_by};

#[derive(Clone, Hash)]
pub enum Start {
    /// At its own `main`.
    Main,
    /// One marked function, through the exercise's driver.
    Function(String),
    /// Under the code of the case that has this number.
    Code(Arc<Digested<CodeCases>>, usize),
    /// With this file added to the end of its own.
    Appended(Arc<Appended>),
    Suite(Arc<Digested<SuiteTests>>),
}

/// The cases whose code is built into one program. Hidden ones are built apart, so that the run of a visible one holds
/// nothing of theirs.
#[derive(Hash)]
pub struct CodeCases {
    pub(super) are_hidden: bool,
    /// By each case's number.
    pub(super) inputs: BTreeMap<usize, Vec<u8>>,
    tools: UsedTools,
}

/// A suite, with the files that hold its tests.
#[derive(Hash)]
pub struct SuiteTests {
    pub(super) suite: Arc<Suite>,
    pub(super) files: Vec<InputFile>,
    tools: UsedTools,
}

impl Start {
    /// For a case that gives an input to the whole program, or to that one of its marked functions.
    pub fn of_whole(function: Option<&Function>) -> Self {
        function.map_or(Self::Main, |function| Self::Function(function.name.clone()))
    }

    /// What tells a program which case's code to run.
    pub(super) fn variable(&self) -> Option<(String, String)> {
        let Self::Code(_, number) = self else { return None };
        Some(("GABARITO_CASE".into(), number.to_string()))
    }
}

impl CodeCases {
    pub(crate) fn new(
        machine: &Machine,
        settings: &ProgramSettings,
        are_hidden: bool,
        inputs: BTreeMap<usize, Vec<u8>>,
    ) -> Self {
        let tools = UsedTools::new(machine).of_language(settings.language_of_code());
        Self { are_hidden, inputs, tools }
    }
}

impl SuiteTests {
    /// `own` are the student's files, where it is they who write the tests.
    pub(crate) fn new(
        machine: &Machine,
        settings: &ProgramSettings,
        suite: &Arc<Suite>,
        own: &[InputFile],
    ) -> Result<Self> {
        let (framework, teachers) = (&suite.framework, suite.files()?);
        let contents = teachers.iter().filter_map(|file| file.bytes.as_deref());
        let scripts = contents.filter(|bytes| bytes.starts_with(b"#!")).map(text::clean);
        let tools = UsedTools::new(machine)
            .of_language(framework.language_among(&settings.languages))
            .of_lines([&framework.build, &framework.run_one, &suite.settings.setup].into_iter().flatten())
            .of_lines([&framework.run])
            .of_lines(scripts)
            .of_lines(suite.settings.services().iter().map(Service::tools_line))
            .of_lines(tools_called_by(if suite.is_autograder() { teachers } else { &[] }))
            .reading(&framework.reads);
        Ok(Self { suite: suite.clone(), files: [own, teachers].concat(), tools })
    }
}
