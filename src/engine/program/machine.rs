//! The runner, and what has been learned of the tools that it runs.
//!
//! A machine serves one command or one job. The next starts with none of its knowledge, so none of that goes stale.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::postgresql::Database;
use super::prepare::Prepared;
use super::toolchain::Toolchain;
use base::fault::{Blame, Fault, Result};
use base::parallel::{LazyMap, lock};
use sandbox::{Job, Outcome, RunError, Runner};

/// Its clones share what it learns.
#[derive(Clone)]
pub struct Machine(Arc<SharedMachine>);

pub struct SharedMachine {
    pub runner: Runner,
    pub jobs: usize,
    tools: Mutex<HashMap<String, Result<Toolchain, String>>>,
    /// The digests of the folders that tools read, by the path and whether every file there counts.
    pub(super) folders: Mutex<HashMap<(PathBuf, bool), String>>,
    /// What went wrong, if anything, with each question that was tried on a known-right program.
    pub(super) complaints: LazyMap<String, Option<String>>,
    /// By the digest of the files that each is made from.
    pub(super) databases: LazyMap<String, Arc<Database>>,
    /// The languages' shortcuts, by the digest of what prepares each.
    pub(super) preparations: Mutex<HashMap<String, Preparation>>,
    /// What came of each `prepare`, by its project's digest.
    pub(super) projects: LazyMap<String, Result<Arc<Prepared>, String>>,
    /// What frameworks compile once, by the digest of all that goes into it.
    pub(crate) precompiled: LazyMap<String, Arc<[u8]>>,
}

#[derive(Default)]
pub(super) struct Preparation {
    /// How many builds or runs could have used it.
    pub wanted: usize,
    pub was_begun: bool,
    pub folder: Option<tempfile::TempDir>,
}

impl std::ops::Deref for Machine {
    type Target = SharedMachine;

    fn deref(&self) -> &SharedMachine {
        &self.0
    }
}

impl Machine {
    pub fn new(runner: Runner, jobs: usize) -> Self {
        Self(Arc::new(SharedMachine {
            runner,
            jobs,
            tools: Mutex::default(),
            folders: Mutex::default(),
            complaints: LazyMap::default(),
            databases: LazyMap::default(),
            preparations: Mutex::default(),
            projects: LazyMap::default(),
            precompiled: LazyMap::default(),
        }))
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

    pub fn require_not_cancelled(&self) -> Result<()> {
        self.runner.cancel.require_not_cancelled().blame_machine()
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
