//! The grader's end of one supervisor: takes a job through its steps, and gathers the outcome.

use std::io::BufReader;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdout, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::job::{Job, Limits, LongStderr, Outcome, RunError, Turn};
use super::protection::Protection;
use super::service::Listening;
use super::wire::{self, Failure, Greeting, Reply, Request, Setup, Sharing};
use super::write_count::WriteCount;
use super::{scratch, workspace};

/// How much of the start, and of the end, of stderr is kept.
const STDERR_KEPT: usize = 32 << 10;
/// How much of what lies between them is set aside.
const STDERR_SET_ASIDE: usize = 1 << 20;

pub struct Client {
    process: Child,
    /// A socket, since it can carry pipes.
    pub requests: Arc<UnixStream>,
    replies: BufReader<ChildStdout>,
    /// For the run in hand, until the supervisor asks for them.
    pipes: Vec<OwnedFd>,
    scratch: PathBuf,
    /// It takes only jobs with this [`Job::folder_at`].
    pub scratch_at: Option<&'static str>,
}

pub enum Trouble {
    /// The supervisor can take another job.
    OfJob(RunError),
    /// It can no longer be used.
    OfSupervisor(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self::OfSupervisor(error.into())
    }
}

impl Client {
    pub fn start(
        protection: &Protection,
        root: &Path,
        scratch: PathBuf,
        temporary: PathBuf,
        sharing: Sharing,
        scratch_at: Option<&'static str>,
    ) -> Result<(Self, Greeting)> {
        // The link outlives a rebuild or an upgrade that replaces the file during a long run.
        let own_image = Path::new("/proc/self/exe");
        let (mut requests, theirs) = UnixStream::pair()?;
        let executable = if own_image.exists() { own_image.into() } else { std::env::current_exe()? };
        let mut process = process::Command::new(executable)
            .arg0(wire::SUPERVISOR_NAME)
            .env_clear()
            .current_dir("/")
            // Its own group, so that Ctrl-C ends the grader and leaves it to clean up.
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start the process that supervises programs")?;
        let setup = Setup {
            protection: protection.clone(),
            root: root.into(),
            scratch: scratch.clone().into(),
            temporary: temporary.into(),
            sharing,
            scratch_at: scratch_at.map(String::from),
        };
        wire::send(&mut requests, &setup, &[])?;
        let mut replies = BufReader::new(process.stdout.take().context("no pipe from the supervisor")?);
        let Some(greeting) = wire::receive(&mut replies)? else {
            return Err(anyhow!("the process that supervises programs ended at once ({})", process.wait()?));
        };
        Ok((
            Self { process, requests: Arc::new(requests), replies, pipes: Vec::new(), scratch, scratch_at },
            greeting,
        ))
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Tells the supervisor that the grader is done.
    pub fn hang_up(&mut self) {
        let _ = self.requests.shutdown(std::net::Shutdown::Write);
    }

    pub fn wait(mut self) {
        drop(self.replies);
        let _ = self.process.wait();
    }

    pub fn run(&mut self, job: &Job, pipes: Vec<OwnedFd>, secrets: &[PathBuf]) -> Result<Outcome, Trouble> {
        let folder = job.folder.unwrap_or(&self.scratch).to_owned();
        self.pipes = pipes;
        let mut result = self.run_in(&folder, job, secrets);
        // The other side must not wait for a run that never began.
        self.pipes.clear();
        if let Ok(outcome) = &mut result {
            let read_back = |name: &String| workspace::read_back(&folder, name, job.limits.output);
            outcome.written = job.writes.iter().map(read_back).collect::<Result<_, _>>()?;
            if let Some(gather) = job.gathers {
                outcome.written.extend(gather.read(&folder, &job.limits)?);
            }
        }
        let has_written = result.is_ok() && job.reads_back();
        let is_left_full = has_written || matches!(result, Err(Trouble::OfJob(_)));
        if job.folder.is_none() && is_left_full {
            scratch::empty(&folder)?;
        }
        result
    }

    fn run_in(&mut self, folder: &Path, job: &Job, secrets: &[PathBuf]) -> Result<Outcome, Trouble> {
        workspace::lay_out(job.files, folder).context("cannot write a run's input files")?;
        if let Some(setup) = job.setup {
            let setup = Job { folder: job.folder, ..Job::new(setup, Limits::TOOL) };
            let request = Request { keeps_files: true, ..Request::new(&setup, setup.limits, secrets) };
            let outcome = self.exchange(&request, &setup)?;
            if !outcome.succeeded() {
                return Err(Trouble::OfJob(RunError::Setup(outcome.complaint())));
            }
        }
        workspace::bring(job, folder).context("cannot copy a program's files")?;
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
        let count = job.counted.map(|name| WriteCount::start(&folder.join(name))).transpose();
        let count = count.context("cannot watch a file; raise fs.inotify.max_user_instances")?;
        let outcome = self.exchange(&request, job)?;
        Ok(Outcome { times_written: count.map_or(0, WriteCount::finish), ..outcome })
    }

    fn exchange(&mut self, request: &Request, job: &Job) -> Result<Outcome, Trouble> {
        wire::send(&mut &*self.requests, request, job.stdin)?;
        let (mut stdout, mut stderr, mut log, mut stdout_length) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let (mut given, mut turns, mut outlived_interactor) = (Vec::new(), Vec::new(), false);
        let (mut middle, mut middle_length) = (Vec::new(), 0);
        let mut listening = Listening::default();
        let (mut shot, mut only_slept) = (None, false);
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
                        let cut = stderr.drain(STDERR_KEPT..stderr.len() - STDERR_KEPT);
                        middle.extend_from_slice(
                            &cut.as_slice()[..cut.len().min(STDERR_SET_ASIDE - middle.len())],
                        );
                        middle_length += cut.len();
                    }
                }
                Reply::Log(length) => wire::receive_bytes(&mut self.replies, length, &mut log)?,
                Reply::Given(length) => {
                    wire::receive_bytes(&mut self.replies, length, &mut given)?;
                    turns.push(Turn { printed: stdout.len(), length });
                }
                Reply::WantsPipes => wire::send_pipes(&*self.requests, std::mem::take(&mut self.pipes))?,
                Reply::OutlivedInteractor => outlived_interactor = true,
                Reply::OnlySlept => only_slept = true,
                Reply::Listened(how) => listening = how,
                Reply::Shot(empty, length) => {
                    wire::receive_bytes(&mut self.replies, length, &mut shot.insert(empty).pixels)?
                }
                Reply::Done(Ok(ending)) => break ending,
                Reply::Done(Err(Failure::Start(cause))) => {
                    return Err(Trouble::OfJob(RunError::CannotStart(cause)));
                }
                Reply::Done(Err(Failure::Supervision(cause))) => {
                    return Err(Trouble::OfJob(anyhow!("the sandbox failed: {cause}").into()));
                }
            }
        };
        Ok(Outcome {
            end,
            stdout_unkept: stdout_length - stdout.len() as u64,
            stdout,
            stdout_length,
            long_stderr: (middle_length > 0).then(|| {
                Box::new(LongStderr {
                    start: [&stderr[..STDERR_KEPT], &middle].concat(),
                    unkept: (middle_length - middle.len()) as u64,
                    end: stderr[STDERR_KEPT..].into(),
                })
            }),
            stderr,
            log,
            written: Vec::new(),
            times_written: 0,
            usage,
            given,
            turns,
            outlived_interactor,
            only_slept,
            shortage: None,
            services: Vec::new(),
            listening,
            shot,
        })
    }
}
