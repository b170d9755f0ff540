//! A built program, and putting one input to it. Grading and hunting both go through here.

use anyhow::{Result, anyhow};

use super::Grader;
use crate::course::{Case, Function};
use crate::judge::{Failure, Trial, Verdict};
use crate::runner::{Command, Limits, Outcome, RunError};
use crate::submission::{Kind, Plan, Program, Unusable};
use crate::{files, golden, text};

pub struct Contestant {
    pub program: Program,
    /// The marked functions that it defines, each with the command that runs it. Empty for a whole program.
    pub functions: Vec<(String, Command)>,
}

impl Contestant {
    pub fn whole(program: Program) -> Self {
        Self { program, functions: Vec::new() }
    }

    /// `None` if it lacks the function.
    pub fn command(&self, function: Option<&Function>) -> Option<&Command> {
        let Some(function) = function else { return Some(&self.program.command) };
        self.functions.iter().find(|(name, _)| *name == function.name).map(|(_, command)| command)
    }
}

/// What a program or function should print for an input.
#[derive(Clone)]
pub struct Expectation {
    pub bytes: Vec<u8>,
    is_transcript: bool,
}

pub fn missing_function(function: &str) -> Failure {
    Failure::new(Verdict::NotRun, "missing-function", t!("call.missing", name = function))
}

impl<'a> Grader<'a> {
    /// The commands that run each marked function of `program`, if it is to be marked that way.
    pub fn function_commands(&self, program: &Program, plan: &Plan) -> Result<Vec<(String, Command)>> {
        let Some(driver) = &self.driver else { return Ok(Vec::new()) };
        let defined = driver.functions_in(&self.judge, program, plan)?.into_iter();
        Ok(defined
            .map(|name| (name.clone(), driver.student_command(&self.judge, program, plan, &name)))
            .collect())
    }

    /// What is marked apart: each function, or the whole program alone.
    pub fn parts(&self, by_function: bool) -> Vec<Option<&'a Function>> {
        if by_function {
            self.judge.exercise.settings.functions.iter().map(Some).collect()
        } else {
            vec![None]
        }
    }

    /// `answer` gives the whole program's right output, which is all that some parts need.
    pub fn expectation(
        &self,
        function: Option<&Function>,
        input: &[u8],
        limits: Limits,
        answer: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Expectation> {
        if let Some((driver, function)) = self.driver.as_ref().zip(function)
            && let Some(bytes) = driver.right_transcript(&self.judge, function, input, limits)?
        {
            return Ok(Expectation { bytes, is_transcript: true });
        }
        Ok(Expectation { bytes: answer()?, is_transcript: false })
    }

    /// Kits hold no right versions, so there each case stores the calls that are expected.
    pub fn expectation_of_case(
        &self,
        function: Option<&Function>,
        case: &Case,
        input: &[u8],
    ) -> Result<Expectation> {
        let exercise = self.judge.exercise;
        let stored = function
            .filter(|function| function.right.is_none())
            .map(|function| case.folder.join(function.stored_calls()));
        if let Some(path) = stored.filter(|path| path.exists()) {
            let bytes = golden::decode(&files::read(&path)?)
                .map_err(|damage| anyhow!("{} is damaged: {damage}", path.display()))?;
            return Ok(Expectation { bytes, is_transcript: true });
        }
        self.expectation(function, input, case.limits, || exercise.golden(case))
    }

    pub fn put_to(
        &self,
        program: &Program,
        command: &Command,
        input: &[u8],
        expected: &Expectation,
        limits: Limits,
    ) -> Result<(Option<Failure>, Outcome)> {
        let trial = Trial { input, expected: &expected.bytes, limits, is_transcript: expected.is_transcript };
        let outcome = self.judge.run_trial(command, &trial).map_err(|error| match error.downcast_ref() {
            Some(RunError::CannotStart(cause)) if program.kind == Kind::Executable => {
                Unusable(t!("handin.cannot-start", cause = text::visible(cause))).into()
            }
            _ => error,
        })?;

        if self.driver.is_some() {
            super::driver::require_working(&outcome)?;
        }
        Ok((self.judge.verdict(&trial, &outcome, program)?, outcome))
    }
}

impl Function {
    /// The file in a kit's case that holds this function's expected calls.
    pub fn stored_calls(&self) -> String {
        format!("{}.snap", self.name)
    }
}
