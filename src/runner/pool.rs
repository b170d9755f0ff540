//! The runner: hands each job to an idle supervisor, and tries again what the machine spoiled.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::client::Client;
use super::job::{End, Job, Outcome, RunError};
use super::protection::Protection;
use super::scratch;
use crate::parallel::lock;

pub struct Runner {
    protection: Protection,
    /// Paths that no program may read, wherever they are installed.
    secrets: Mutex<Vec<PathBuf>>,
    idle: Mutex<Vec<Client>>,
    /// Closing a supervisor removes `root`, so even one that failed stays open until the end.
    failed: Mutex<Vec<Client>>,
    /// Runs share it; a retry takes it whole.
    machine: RwLock<()>,
    root: PathBuf,
}

impl Runner {
    pub fn new(protection: Protection) -> Result<Self> {
        let root = tempfile::Builder::new().prefix("gabarito-").tempdir();
        let root = root.context("cannot make a temporary folder; check TMPDIR")?.keep().canonicalize()?;
        scratch::make_private(&root)?;
        let runner = Self {
            protection,
            secrets: Mutex::default(),
            idle: Mutex::default(),
            failed: Mutex::default(),
            machine: RwLock::default(),
            root,
        };
        // Every copy of the grader holds the references.
        let copies = which::which_all("gabarito").into_iter().flatten().chain(std::env::current_exe());
        let usual =
            ["/usr/bin/gabarito", "/usr/local/bin/gabarito", "/usr/src", "/usr/local/src"].map(PathBuf::from);
        // Only a home inside a runtime's folder needs hiding, and a system account's may be /usr/sbin itself.
        let home = std::env::home_dir()
            .filter(|home| home.components().count() > 3 || home.starts_with("/usr/home"));
        copies.chain(usual).chain(home).for_each(|path| runner.hide(&path));
        runner.hide(&runner.root);
        Ok(runner)
    }

    pub fn protection(&self) -> &Protection {
        &self.protection
    }

    /// Keeps programs from reading `path`, even if it lies inside a folder that they may read.
    pub fn hide(&self, path: &Path) {
        let mut secrets = lock(&self.secrets);
        if let Ok(path) = path.canonicalize()
            && !secrets.contains(&path)
        {
            secrets.push(path);
        }
    }

    /// A folder that goes away when dropped, or when the grader is killed.
    pub fn temporary_folder(&self) -> Result<TempDir> {
        tempfile::Builder::new().prefix("w").tempdir_in(&self.root).context("cannot make a temporary folder")
    }

    /// A run that ends by the wall clock is tried again with no other run beside it.
    pub fn run(&self, job: &Job) -> Result<Outcome, RunError> {
        let outcome = self.run_once(job)?;
        if !matches!(outcome.end, End::WallLimit | End::Starved) {
            return Ok(outcome);
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        let outcome = self.dispatch(job)?;
        if outcome.end == End::Starved {
            let busy = "this machine is too busy to time a program fairly; try again when it is less loaded";
            return Err(anyhow!(busy).into());
        }
        Ok(outcome)
    }

    /// For runs that decide no verdict.
    pub fn run_once(&self, job: &Job) -> Result<Outcome, RunError> {
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        self.dispatch(job)
    }

    fn dispatch(&self, job: &Job) -> Result<Outcome, RunError> {
        let idle = lock(&self.idle).pop();
        let mut supervisor = idle.map_or_else(|| self.start_supervisor(), Ok)?;
        let secrets = lock(&self.secrets).clone();
        match supervisor.run(job, &secrets) {
            Ok(reply) => {
                lock(&self.idle).push(supervisor);
                reply
            }
            Err(error) => {
                lock(&self.failed).push(supervisor);
                Err(error.context("the process that supervises programs failed").into())
            }
        }
    }

    fn start_supervisor(&self) -> Result<Client> {
        Client::start(&self.protection, &self.root, self.temporary_folder()?.keep())
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let mut clients: Vec<_> = lock(&self.idle).drain(..).chain(lock(&self.failed).drain(..)).collect();
        scratch::remove(&self.root);
        clients.iter_mut().for_each(Client::hang_up);
        clients.into_iter().for_each(Client::wait);
    }
}
