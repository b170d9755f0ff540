//! What a case gives a program, and expects of it. It is the same for a whole class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::content::Content;
use super::store::Store;
use crate::course::{Case, Kind};
use crate::judge::{Oracle, Test, readable_calls};
use base::fault::Result;
use base::finding::Output;
use sandbox::InputFile;

/// It says how to read a case's input and outputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    #[default]
    Program,
    /// The input is typed line by line, and stdout is the screen.
    Conversation,
    /// The input is code, which calls the program's functions.
    Code,
    /// Stdout lists the calls of a marked function, and what each gave.
    Calls,
    /// The input and the expected output are the interactor's.
    Interactor,
    /// The files are the suite's. The outputs are of the whole process that ran the test.
    Suite,
    /// The files are the wrong program that the student's tests are to catch.
    StudentsTests,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Posed {
    pub form: Form,
    pub input: Content,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// The shell line that runs first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// The shell line that starts the program, as `{run}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shell: Option<String>,
    /// By name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, Content)>,
    /// Stdout's first. Empty for a suite.
    pub expected: Vec<(Output, Content)>,
    /// The expected stdout is a pattern, a part or one answer of several, so a right one may be quite unlike it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allows_others: bool,
    /// Pictures among the outputs are compared by their pixels.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_pictures: bool,
}

impl Posed {
    /// `tests` are the files of a suite, which has no input.
    pub(crate) fn new(store: &Store, case: &Case, test: &Test, tests: &[InputFile]) -> Result<Self> {
        let (invocation, settings) = (&test.invocation, &test.invocation.settings);
        let of_stdout = |bytes: &[u8]| Content::whole(store, bytes).map(|kept| vec![(Output::Stdout, kept)]);
        let expected = match &test.oracle {
            Oracle::Goldens(goldens) => goldens
                .iter()
                .map(|golden| Ok((golden.output.clone(), Content::whole(store, &golden.bytes)?)))
                .collect::<Result<_>>()?,
            Oracle::Calls(calls) => of_stdout(&readable_calls(calls))?,
            Oracle::Interactor(answer) if !answer.is_empty() => of_stdout(answer)?,
            Oracle::Interactor(_) | Oracle::Suite => Vec::new(),
        };
        let mut files = Vec::new();
        for InputFile { name, bytes, .. } in invocation.files.iter().chain(tests) {
            if let Some(bytes) = bytes {
                files.push((name.clone(), Content::whole(store, bytes)?));
            }
        }
        let is_open = settings.uses_checker
            || settings.uses_interactor
            || settings.comparison.mode.searches()
            || !settings.alternatives.is_empty();
        let form = form_of(case, test);
        Ok(Self {
            form,
            input: Content::whole(store, &invocation.input)?,
            arguments: settings.args.clone(),
            variables: settings.env.clone(),
            setup: settings.setup.clone(),
            shell: settings.shell.clone(),
            files,
            allows_others: is_open && form != Form::Calls && !expected.is_empty(),
            has_pictures: settings.has_pictures(),
            expected,
        })
    }

    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        let (files, expected) = (self.files.iter().map(|own| &own.1), self.expected.iter().map(|own| &own.1));
        files.chain(expected).chain([&self.input])
    }
}

fn form_of(case: &Case, test: &Test) -> Form {
    match (case.kind(), &test.oracle) {
        (Kind::Suite(_) | Kind::Autograder(_), _) => Form::Suite,
        (Kind::StudentsTests(_), _) => Form::StudentsTests,
        (_, Oracle::Calls(_)) => Form::Calls,
        (_, Oracle::Interactor(_)) => Form::Interactor,
        (Kind::Code, _) => Form::Code,
        (Kind::Whole | Kind::Appended(_), _) if test.invocation.settings.is_conversation() => {
            Form::Conversation
        }
        (Kind::Whole | Kind::Appended(_), _) => Form::Program,
    }
}
