//! One case: what a program is given, and the goldens of what it should give back.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::appended::Appended;
use super::case_settings::CaseSettings;
use super::choices::Delivery;
use super::input_files;
use super::layout::{CASE_FILE, FILES_FOLDER, INPUT_FILE, cases_flag, golden_file, pending_file};
use super::suite::Suite;
use base::fault::{Blame, Fault, Result};
use base::finding::Output;
use base::{digest, files, golden, text};
use sandbox::InputFile;

/// Linux drops what is typed past this.
const LONGEST_TYPED_LINE: usize = 4096;

pub struct Case {
    pub name: String,
    pub folder: PathBuf,
    /// An index into the settings' groups, if there are any.
    pub group: Option<usize>,
    /// An index into the exercise's programs.
    pub program: usize,
    pub hidden: bool,
    /// Its part of the exercise's points, from 0 to 1.
    pub share: f64,
    pub settings: Arc<CaseSettings>,
    /// For a unit test, which has no folder of its own.
    pub suite: Option<Arc<Suite>>,
}

/// All that a program is given for one run.
#[derive(Clone, Hash)]
pub struct Invocation {
    pub settings: Arc<CaseSettings>,
    pub input: Vec<u8>,
    pub files: Vec<InputFile>,
}

/// What one output should hold.
#[derive(Clone, PartialEq, Hash)]
pub struct Golden {
    pub output: Output,
    pub bytes: Vec<u8>,
}

/// Which kind of trial answers a case.
pub enum Kind<'a> {
    /// The program runs from its own `main`, or one of its marked functions runs through the driver.
    Whole,
    /// The input is code, which calls the program's functions.
    Code,
    /// This file is added to the end of the program's.
    Appended(&'a Appended),
    Suite(&'a Arc<Suite>),
    /// A Gradescope autograder, which stands for all its tests.
    Autograder(&'a Arc<Suite>),
    /// The student's tests are to catch one wrong program.
    StudentsTests(&'a Arc<Suite>),
}

impl Case {
    pub fn kind(&self) -> Kind<'_> {
        match &self.suite {
            Some(suite) if suite.is_students() => Kind::StudentsTests(suite),
            Some(suite) if suite.is_autograder() => Kind::Autograder(suite),
            Some(suite) => Kind::Suite(suite),
            None if let Some(appended) = &self.settings.appended => Kind::Appended(appended),
            None if self.settings.delivery == Delivery::Code => Kind::Code,
            None => Kind::Whole,
        }
    }

    /// Whether it starts the program at its own `main`.
    pub fn runs_whole_program(&self) -> bool {
        matches!(self.kind(), Kind::Whole)
    }

    pub fn is_in_suite(&self, index: usize) -> bool {
        self.suite.as_ref().is_some_and(|suite| suite.index == index)
    }

    /// Whether it judges the student's tests, and not a program.
    pub fn is_of_students_tests(&self) -> bool {
        matches!(self.kind(), Kind::StudentsTests(_))
    }

    /// Without its suite's name, or its exercise's.
    pub fn short_name(&self, exercise: &str) -> &str {
        &self.name[self.suite.as_ref().map_or(exercise, |suite| suite.name()).len() + 1..]
    }

    pub fn invocation(&self) -> Result<Invocation> {
        if self.suite.is_some() {
            return Ok(Invocation { settings: self.settings.clone(), input: Vec::new(), files: Vec::new() });
        }
        let files_folder = self.folder.join(FILES_FOLDER);
        let files =
            if files_folder.is_dir() { input_files::read(&files_folder).blame_course()? } else { Vec::new() };
        let input_path = self.folder.join(INPUT_FILE);
        let lacks_input =
            || format!("the case {} needs a file named `{INPUT_FILE}`, or a {CASE_FILE}", self.name);
        let may_lack_input = || self.folder.join(CASE_FILE).exists() || !files.is_empty();
        let input = match files::read(&input_path) {
            Err(_) if !input_path.exists() && may_lack_input() => Vec::new(),
            read => read.with_context(lacks_input).blame_course()?,
        };
        let is_raw = self.settings.raw_input || (self.settings.has_pictures() && picture::is_picture(&input));
        let input = if is_raw { input } else { text::clean(&input).into_owned().into_bytes() };
        if self.settings.delivery == Delivery::Terminal
            && let Some(index) = text::lines(&input).position(|line| line.len() > LONGEST_TYPED_LINE)
        {
            return Err(Fault::course(format!(
                "{}: line {}: a terminal takes lines of under {LONGEST_TYPED_LINE} bytes; split it, or use input = \"stdin\"",
                input_path.display(),
                index + 1
            )));
        }
        Ok(Invocation { settings: self.settings.clone(), input, files })
    }

    pub fn golden_path(&self, output: &Output) -> PathBuf {
        self.folder.join(golden_file(output))
    }

    pub fn golden(&self, output: &Output) -> Result<Golden> {
        let path = self.golden_path(output);
        let bytes_of = |file: Vec<u8>| match golden::is_of_picture(&file) {
            true => files::read(&golden::picture_file(&path)).map_err(|error| format!("{error:#}")),
            false => golden::decode(&file).map_err(|damage| damage.to_string()),
        };
        let problem = match files::read(&path).map(bytes_of) {
            Ok(Ok(bytes)) => return Ok(Golden { output: output.clone(), bytes }),
            Ok(Err(damage)) => format!("is damaged: {damage}"),
            Err(_) if pending_file(&path).exists() => "still awaits review".into(),
            Err(_) if !path.exists() => "is missing".into(),
            Err(error) => return Err(Fault::Course(error)),
        };
        Err(Fault::course(format!("the golden {} {problem}\n{}", path.display(), self.how_to_mend())))
    }

    /// One for each of its outputs, stdout first.
    pub fn goldens(&self) -> Result<Vec<Golden>> {
        self.settings.outputs().iter().map(|output| self.golden(output)).collect()
    }

    pub fn how_to_mend(&self) -> String {
        if let Some(suite) = &self.suite {
            return suite.how_to_mend();
        }
        let (name, course) = (text::shell_word(&self.name), cases_flag(files::folder_of(&self.folder)));
        let own = text::own_command();
        format!("to mend it, run `{own} bless --accept --case {name}{course}`, or `make bless`")
    }
}

impl Invocation {
    pub fn size(&self) -> usize {
        let files: usize = self.files.iter().filter_map(|file| file.bytes.as_ref()).map(Vec::len).sum();
        self.input.len() + files + self.settings.args.iter().map(String::len).sum::<usize>()
    }

    pub fn is_plain(&self) -> bool {
        self.settings.is_plain() && self.files.is_empty()
    }

    /// Changes with anything that the program is given, or that says how it is judged.
    pub fn digest(&self) -> String {
        digest::of_hashed(self)
    }
}
