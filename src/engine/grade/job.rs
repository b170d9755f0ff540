//! Grading one submission by itself, in a process that may have lived for months.

use std::path::PathBuf;
use std::sync::Arc;

use base::fault::{Blame, Result};
use sandbox::{Cancel, Runner};

use super::grader::Grader;
use super::grading::Grading;
use super::options::Options;
use crate::course::Exercise;
use crate::program::Machine;
use crate::submission::Submission;

/// It owns all that it needs, so it can wait in a queue and run on any thread.
pub struct GradingJob {
    pub exercise: Exercise,
    pub submission: Submission,
    /// Where trials' answers are kept, for this job and others.
    pub cache: PathBuf,
    /// How many of its programs may run at once.
    pub jobs: usize,
}

impl GradingJob {
    /// It gets supervisors of its own, and looks for every tool anew, so nothing that an earlier job learned reaches
    /// it. Once cancelled it gives an `Err`, and no part of a result.
    pub fn run(self, runner: &Arc<Runner>, cancel: Cancel) -> Result<Grading> {
        let machine = Machine::new(Runner::within(runner, cancel).blame_machine()?, self.jobs);
        let cases: Vec<_> = self.exercise.cases.iter().collect();
        let options = Options { require_sources: true, ..Options::new(&cases, self.jobs) };
        let grading = Grader::new(&machine, &self.exercise).and_then(|grader| {
            let grader = grader.caching_in(&self.cache);
            grader.prove(options)?;
            grader.grade(self.submission.handin(), options)
        });
        machine.require_not_cancelled().and(grading)
    }
}
