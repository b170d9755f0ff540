//! The runner, and the tools that have been found for it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use super::toolchain::Toolchain;
use base::fault::{Fault, Result};
use base::parallel::lock;
use sandbox::{Job, Outcome, RunError, Runner};

pub struct Machine {
    pub runner: Runner,
    pub jobs: usize,
    tools: Mutex<HashMap<String, Result<Toolchain, String>>>,
    /// How each language's trial program went, by the language and its commands.
    pub(super) trials: Mutex<HashMap<String, Result<(), String>>>,
    /// The languages' shortcuts, by the line that prepares each.
    pub(super) preparations: Mutex<HashMap<String, Preparation>>,
}

#[derive(Default)]
pub(super) struct Preparation {
    /// How many builds could have used it.
    pub wanted: usize,
    pub folder: Option<tempfile::TempDir>,
}

impl Machine {
    pub fn new(runner: Runner, jobs: usize) -> Self {
        Self {
            runner,
            jobs,
            tools: Mutex::default(),
            trials: Mutex::default(),
            preparations: Mutex::default(),
        }
    }

    pub fn tool(&self, name: &str) -> Result<Toolchain> {
        let find =
            || Toolchain::find(name, self.runner.protection().other_user).map_err(|fault| fault.to_string());
        lock(&self.tools).entry(name.into()).or_insert_with(find).clone().map_err(Fault::machine)
    }

    /// Runs a job that the teacher or the grader made, so that failing to start it is no student's fault.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        self.runner.run(job).map_err(fault_of)
    }

    /// Keeps programs out of `path` and of the folder that it shares with other submissions.
    pub fn hide_submission(&self, path: &Path) {
        let Ok(path) = path.canonicalize() else { return };
        let places = path.ancestors().take(2);
        for place in places.filter(|place| place.is_dir() && !Toolchain::is_system_folder(place)) {
            self.runner.hide(place);
        }
    }
}

pub fn fault_of(error: RunError) -> Fault {
    match error {
        RunError::Machine(error) => Fault::Machine(error),
        other => Fault::course(other),
    }
}
