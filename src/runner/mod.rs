//! Command + input + limits → what happened.
//!
//! Each worker thread talks to a supervisor: a small single-threaded copy of this executable, kept
//! between runs. Forking from it, and not from the grader, keeps the grader's memory out of a
//! program's peak and its threads out of the fork, and leaves someone to clean up if the grader dies.

#[cfg(target_os = "linux")]
mod confine;
#[cfg(not(target_os = "linux"))]
#[path = "unconfined.rs"]
mod confine;
mod job;
mod protection;
mod scratch;
mod spawn;
mod supervisor;
mod tree;
mod watch;
mod wire;
mod workspace;

use std::io::{BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use crate::parallel::lock;
pub use job::{Command, End, InputFile, Job, Limits, Outcome, RunError, SYSTEM_PATH, Usage, Written};
pub use protection::{Protection, SandboxMode};
pub use supervisor::supervise_if_asked;
use wire::{Fault, Reply, Request, Setup};

/// How much of the start, and of the end, of stderr is kept.
const STDERR_KEPT: usize = 32 << 10;

pub struct Runner {
    protection: Protection,
    /// Paths that no program may read, wherever they are installed.
    secrets: Mutex<Vec<PathBuf>>,
    idle: Mutex<Vec<Supervisor>>,
    /// Closing a supervisor removes `root`, so even one that failed stays open until the end.
    failed: Mutex<Vec<Supervisor>>,
    /// Runs share it; a retry takes it whole.
    machine: RwLock<()>,
    root: PathBuf,
}

struct Supervisor {
    process: Child,
    replies: BufReader<ChildStdout>,
    scratch: PathBuf,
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

    fn start_supervisor(&self) -> Result<Supervisor> {
        let scratch = self.temporary_folder()?.keep();
        // The link outlives a rebuild or an upgrade that replaces the file during a long run.
        let own_image = Path::new("/proc/self/exe");
        let mut process = process::Command::new(if own_image.exists() {
            own_image.into()
        } else {
            std::env::current_exe()?
        })
        .arg0(supervisor::NAME)
        .env_clear()
        .current_dir("/")
        // Its own group, so that Ctrl-C ends the grader and leaves it to clean up.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start the process that supervises programs")?;
        let setup = Setup {
            protection: self.protection.clone(),
            root: self.root.clone().into(),
            scratch: scratch.clone().into(),
        };
        wire::send(process.stdin.as_mut().context("no pipe to the supervisor")?, &setup, &[])?;
        let replies = BufReader::new(process.stdout.take().context("no pipe from the supervisor")?);
        Ok(Supervisor { process, replies, scratch })
    }
}

impl Supervisor {
    /// The outer error means that the supervisor can no longer be used.
    fn run(&mut self, job: &Job, secrets: &[PathBuf]) -> Result<Result<Outcome, RunError>> {
        let folder = job.folder.unwrap_or(&self.scratch).to_owned();
        let mut result = self.run_in(&folder, job, secrets)?;
        if let Ok(outcome) = &mut result {
            let read_back = |name: &String| workspace::read_back(&folder, name, job.limits.output);
            outcome.written = job.writes.iter().map(read_back).collect::<Result<_, _>>()?;
        }
        if job.folder.is_none() && (!job.writes.is_empty() || result.is_err()) {
            scratch::empty(&folder)?;
        }
        Ok(result)
    }

    fn run_in(&mut self, folder: &Path, job: &Job, secrets: &[PathBuf]) -> Result<Result<Outcome, RunError>> {
        workspace::lay_out(job.files, folder).context("cannot write a run's input files")?;
        if let Some(setup) = job.setup {
            let setup = Job { folder: job.folder, ..Job::new(setup, Limits::TOOL) };
            let request = Request { keeps_files: true, ..Request::new(&setup, setup.limits, secrets) };
            match self.exchange(&request, &setup)? {
                Ok(outcome) if outcome.succeeded() => {}
                Ok(outcome) => return Ok(Err(RunError::Setup(outcome.complaint()))),
                Err(error) => return Ok(Err(error)),
            }
        }
        workspace::bring(&job.command.beside, folder, job.writes).context("cannot copy a program's files")?;
        let mut limits = job.limits;
        if !job.files.is_empty() || job.setup.is_some() || !job.command.beside.is_empty() {
            limits.disk += scratch::size(folder, u64::MAX / 4);
        }
        let mut request = Request::new(job, limits, secrets);
        for argument in request.argv.iter_mut().skip(1) {
            if job.files.iter().any(|file| file.named_in_full && *argument == *file.name) {
                *argument = folder.join(&argument).into();
            }
        }
        self.exchange(&request, job)
    }

    fn exchange(&mut self, request: &Request, job: &Job) -> Result<Result<Outcome, RunError>> {
        let requests = self.process.stdin.as_mut().context("no pipe to the supervisor")?;
        wire::send(requests, request, job.stdin)?;
        requests.flush()?;
        let (mut stdout, mut stderr, mut stdout_length) = (Vec::new(), Vec::new(), 0);
        let (end, usage) = loop {
            match wire::receive(&mut self.replies)?.context("it ended unexpectedly")? {
                Reply::Stdout(length) => {
                    wire::receive_bytes(&mut self.replies, length, &mut stdout)?;
                    stdout.truncate(job.stdout_kept);
                    stdout_length += length as u64;
                }
                Reply::Stderr(length) => {
                    wire::receive_bytes(&mut self.replies, length, &mut stderr)?;
                    if stderr.len() > 2 * STDERR_KEPT && !job.whole_stderr {
                        stderr.drain(STDERR_KEPT..stderr.len() - STDERR_KEPT);
                    }
                }
                Reply::Done(Ok(ending)) => break ending,
                Reply::Done(Err(Fault::Start(cause))) => return Ok(Err(RunError::CannotStart(cause))),
                Reply::Done(Err(Fault::Supervision(cause))) => {
                    return Ok(Err(anyhow!("the sandbox failed: {cause}").into()));
                }
            }
        };
        Ok(Ok(Outcome { end, stdout, stdout_length, stderr, written: Vec::new(), usage }))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let mut supervisors: Vec<_> =
            lock(&self.idle).drain(..).chain(lock(&self.failed).drain(..)).collect();
        scratch::remove(&self.root);
        supervisors.iter_mut().for_each(|supervisor| drop(supervisor.process.stdin.take()));
        for Supervisor { mut process, replies, .. } in supervisors {
            drop(replies);
            let _ = process.wait();
        }
    }
}
