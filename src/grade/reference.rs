//! The exercise's reference, as a source of right answers.

use anyhow::{Context, Result, ensure};

use crate::course::{SETTINGS_FILE, Tool};
use crate::exercises::Builtin;
use crate::judge::Judge;
use crate::runner::Limits;
use crate::submission::Program;

pub struct Reference {
    pub program: Program,
    builtin: Option<&'static Builtin>,
}

impl Reference {
    pub fn build(judge: &Judge) -> Result<Self> {
        let exercise = judge.exercise;
        let settings_path = exercise.folder.join(SETTINGS_FILE);
        let reference = exercise.settings.reference.as_ref();
        match reference.with_context(|| {
            format!("{} names no reference; add reference = \"FILE\"", settings_path.display())
        })? {
            Tool::Builtin(builtin) => {
                Ok(Self { program: Program::own(["solve", builtin.name])?, builtin: Some(builtin) })
            }
            Tool::Program(path) => {
                let program =
                    judge.machine.build_teachers(&exercise.folder.join(path), &exercise.settings)?;
                Ok(Self { program, builtin: None })
            }
        }
    }

    /// Its output, and only if it ended well.
    pub fn answer(&self, judge: &Judge, input: &[u8], limits: Limits) -> Result<Vec<u8>> {
        if let Some(builtin) = self.builtin {
            return builtin.answer(input).context("the reference failed");
        }
        let mut outcome = judge.run(&self.program.command, input, limits)?;
        outcome.stderr = self.program.own_words(&outcome.stderr);
        ensure!(outcome.succeeded(), "the reference failed: {}", outcome.complaint());
        Ok(outcome.stdout)
    }
}
