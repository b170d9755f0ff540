//! What the grader and a supervisor say to each other: a length, a message, and raw bytes if the
//! message announces any.

use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::job::{End, Feed, Job, Limits, SYSTEM_PATH, Usage, Warm};
use super::protection::Protection;
use super::screen::{Screen, Shot};
use super::service::{Listening, Readiness};

/// The `argv[0]` that makes this executable a supervisor.
pub const SUPERVISOR_NAME: &str = "gabarito-supervisor";
/// Three to an interactor, and one from services.
const MOST_PIPES: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub protection: Protection,
    pub root: OsString,
    pub scratch: OsString,
    pub temporary: OsString,
    pub sharing: Sharing,
    /// Where programs find `scratch`, if not under its own name.
    pub scratch_at: Option<String>,
}

/// Whether a supervisor shares its network with those of services.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Sharing {
    None,
    Host,
    /// In the network of the supervisor that has this process id.
    Guest {
        host: u32,
    },
}

/// A supervisor's answer to its [`Setup`]. One that the kernel refuses something then ends.
#[derive(Debug, Serialize, Deserialize)]
pub enum Greeting {
    Ready { fixed_addresses: bool },
    NoNamespaces,
    NotApart,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub readable: Vec<OsString>,
    pub secrets: Vec<OsString>,
    /// The working folder, when it is not the supervisor's scratch folder.
    pub folder: Option<OsString>,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub argv: Vec<OsString>,
    pub env: Vec<(String, String)>,
    pub search_path: OsString,
    pub access: Access,
    pub subfolder: String,
    pub limits: Limits,
    pub stdin_length: u64,
    pub feed: Feed,
    /// Leaves the scratch folder as the run left it, for the grader to read and then empty.
    pub keeps_files: bool,
    pub has_log: bool,
    pub is_trusted: bool,
    pub grows_stack: bool,
    pub has_services: bool,
    /// For a service.
    pub readiness: Option<Readiness>,
    pub screen: Option<Screen>,
    pub warm: Option<Box<WarmStart>>,
}

#[derive(Serialize, Deserialize)]
pub struct WarmStart {
    pub request: Request,
    pub forks: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Stdout(usize),
    Stderr(usize),
    Log(usize),
    Given(usize),
    /// Asks for the pipes of a joined run, a service, or a run that has services.
    WantsPipes,
    OutlivedInteractor,
    OnlySlept,
    Listened(Listening),
    /// Its pixels follow, as so many bytes.
    Shot(Shot, usize),
    Done(Result<(End, Usage), Failure>),
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    Start(String),
    Supervision(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Supervision(error.to_string())
    }
}

impl Request {
    pub fn new(job: &Job, limits: Limits, secrets: &[PathBuf]) -> Self {
        let command = job.command;
        let owned = |paths: &[PathBuf]| paths.iter().map(OsString::from).collect::<Vec<_>>();
        let folders = [owned(&command.search_path), SYSTEM_PATH.map(OsString::from).into()].concat();
        Self {
            argv: command.argv.clone(),
            env: command.variables(),
            search_path: folders.join(":".as_ref()),
            access: Access {
                readable: owned(&command.readable),
                secrets: if command.trusted { Vec::new() } else { owned(secrets) },
                folder: job.folder.map(OsString::from),
            },
            subfolder: job.subfolder.into(),
            limits,
            has_log: job.has_log,
            is_trusted: command.trusted,
            grows_stack: command.grows_stack,
            has_services: !job.services.is_empty(),
            readiness: job.readiness.cloned(),
            screen: job.screen,
            warm: job.warm.map(|warm| WarmStart::new(warm, job, secrets).into()),
            stdin_length: job.stdin.len() as u64,
            feed: job.feed,
            keeps_files: job.folder.is_some() || job.reads_back(),
        }
    }
}

impl WarmStart {
    /// A fork's limits can only be lowered from these, and its stack is laid out by then.
    fn new(warm: &Warm, job: &Job, secrets: &[PathBuf]) -> Self {
        let disk = if warm.forks { 1 << 40 } else { Limits::TOOL.disk };
        let Limits { stack, stack_is_fixed, .. } = job.limits;
        let limits =
            Limits { cpu: Duration::from_secs(1 << 20), disk, stack, stack_is_fixed, ..Limits::TOOL };
        let start = Job { folder: Some(&warm.folder), ..Job::new(&warm.command, limits) };
        Self { request: Request::new(&start, limits, secrets), forks: warm.forks }
    }
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = frame.len() as u32 - 4;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    // One write is one wake-up of the other side.
    if bytes.len() <= 4096 {
        frame.extend_from_slice(bytes);
        return pipe.write_all(&frame);
    }
    pipe.write_all(&frame)?;
    pipe.write_all(bytes)
}

/// `None` when the other side is gone.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut length = [0; 4];
    match pipe.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    let mut frame = Vec::new();
    receive_bytes(pipe, u32::from_le_bytes(length) as usize, &mut frame)?;
    postcard::from_bytes(&frame).map(Some).map_err(io::Error::other)
}

pub fn receive_bytes(pipe: &mut impl Read, length: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
    let start = bytes.len();
    bytes.resize(start + length, 0);
    pipe.read_exact(&mut bytes[start..])
}

pub fn send_pipes(socket: impl AsFd, pipes: Vec<OwnedFd>) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_PIPES))];
    let pipes: Vec<_> = pipes.iter().map(AsFd::as_fd).collect();
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&pipes));
    net::sendmsg(socket, &[io::IoSlice::new(&[0])], &mut attached, net::SendFlags::empty())?;
    Ok(())
}

/// Only after [`Reply::WantsPipes`]: a buffered read would drop them.
pub fn receive_pipes(socket: impl AsFd) -> io::Result<Vec<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_PIPES))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    net::recvmsg(socket, &mut [io::IoSliceMut::new(&mut [0])], &mut attached, net::RecvFlags::empty())?;
    let pipes: Vec<_> = match attached.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(pipes)) => pipes.collect(),
        _ => Vec::new(),
    };
    pipes.iter().try_for_each(|pipe| rustix::io::fcntl_setfd(pipe, rustix::io::FdFlags::CLOEXEC))?;
    Ok(pipes)
}
