//! What is asked of a run, and what comes back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::screen::{Screen, Shot};
use super::service::{Listening, Readiness};
use super::shortage::Shortage;
use base::files::MIB;

pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// A program, and all that it needs beyond the system's runtimes and a scratch folder.
#[derive(Debug, Clone, Default)]
pub struct Command {
    pub argv: Vec<OsString>,
    pub env: Vec<(String, String)>,
    /// Folders put before the system's in `PATH`.
    pub search_path: Vec<PathBuf>,
    /// Each path is added to the end of the list in that variable, whatever `env` makes of it.
    pub package_paths: Vec<(&'static str, String)>,
    pub readable: Vec<PathBuf>,
    /// Files and folders that also appear in the working folder, for programs that name them from there.
    pub beside: Vec<PathBuf>,
    /// Lifts the ban on reading hidden paths, for the grader's own references.
    pub trusted: bool,
    /// It may raise its stack's limit, and so needs room to grow in.
    pub grows_stack: bool,
}

impl Command {
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.argv.extend(args.into_iter().map(Into::into));
        self
    }

    /// Of two with one name, the later counts.
    pub(crate) fn variables(&self) -> Vec<(String, String)> {
        let mut variables = self.env.clone();
        for (name, path) in &self.package_paths {
            match variables.iter_mut().rfind(|(known, _)| known == name) {
                Some((_, list)) => *list = format!("{list}:{path}"),
                None => variables.push((name.to_string(), path.clone())),
            }
        }
        variables
    }
}

/// A runtime that is started once, and can then stand in for a job's command. `warm.rs` says what it must do.
#[derive(Debug, Clone)]
pub struct Warm {
    pub command: Command,
    /// Its working folder, which holds nothing of a student's.
    pub folder: PathBuf,
    /// Otherwise it is a compiler, which does each job in its own process.
    pub forks: bool,
}

/// Each limit holds for the whole process tree. Sizes are in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Hash)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub output: u64,
    pub processes: u32,
    pub disk: u64,
    pub stack: u64,
    /// The teacher stated the stack's limit, so the program cannot raise it.
    pub stack_is_fixed: bool,
}

impl Limits {
    /// For a student's program, unless the exercise says otherwise.
    pub const PROGRAM: Self = Self {
        cpu: Duration::from_secs(1),
        wall: Self::wall_for(Duration::from_secs(1)),
        memory: 256 * MIB,
        output: 8 * MIB,
        processes: 64,
        disk: 64 * MIB,
        stack: 64 * MIB,
        stack_is_fixed: false,
    };

    /// For compilers, checkers, generators and the like.
    pub const TOOL: Self = Self {
        cpu: Duration::from_secs(60),
        wall: Self::wall_for(Duration::from_secs(60)),
        memory: 1024 * MIB,
        output: 64 * MIB,
        disk: 512 * MIB,
        ..Self::PROGRAM
    };

    pub const fn wall_for(cpu: Duration) -> Duration {
        cpu.saturating_mul(2).saturating_add(Duration::from_secs(1))
    }

    pub fn with_cpu(self, cpu: Duration) -> Self {
        Self { cpu, wall: Self::wall_for(cpu), ..self }
    }

    pub fn threads(&self) -> u32 {
        self.processes.saturating_mul(16).max(1024)
    }
}

/// Where a run's stdin comes from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Feed {
    /// All of [`Job::stdin`], as a file.
    Whole,
    /// Its lines, typed at a terminal, whose screen is then both stdout and stderr. Once they have run out, the run
    /// is stopped if it has printed more than `most_output`.
    Typed {
        most_output: u64,
    },
    /// The other run of a joined pair.
    Interactor,
    Program,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub command: &'a Command,
    pub stdin: &'a [u8],
    pub feed: Feed,
    /// Put into the working folder first. Of two with one name, the first wins.
    pub files: &'a [&'a InputFile],
    /// Runs after `files` are there, and before what the command brings `beside` itself.
    pub setup: Option<&'a Command>,
    /// The files to read back from the working folder, as [`Outcome::written`].
    pub writes: &'a [String],
    /// More files to read back, which follow those.
    pub gathers: Option<crate::Gather<'a>>,
    /// A working folder whose contents are kept; without one, an empty scratch folder.
    pub folder: Option<&'a Path>,
    /// The path, directly under `/`, at which the program finds its scratch folder. It needs namespaces.
    pub folder_at: Option<&'static str>,
    /// The file in the working folder whose writes are counted, as [`Outcome::times_written`].
    pub counted: Option<&'a str>,
    /// Where, inside the working folder, the program starts.
    pub subfolder: &'a str,
    pub limits: Limits,
    /// How much of stdout is worth keeping. The rest still counts against the limit.
    pub stdout_kept: usize,
    /// Keeps all of stderr, where it is compared.
    pub whole_stderr: bool,
    /// Descriptor 3 is a pipe to [`Outcome::log`]. What is written there cannot be taken back.
    pub has_log: bool,
    /// It must have a private network, even with no `services`.
    pub needs_network: bool,
    /// Started in turn before it, in its network, and ended after it. Each has a `readiness`.
    pub services: &'a [Job<'a>],
    /// Makes it a service. It is then given no input, and has no limit on time by the clock.
    pub readiness: Option<&'a Readiness>,
    /// Asks for [`Outcome::shot`]. A program that only keeps its window open is then stopped, as if it had ended well.
    pub screen: Option<Screen>,
    /// For a job whose input is a file. Where it cannot be used, the command is started plainly.
    pub warm: Option<&'a Warm>,
}

impl<'a> Job<'a> {
    pub(crate) fn reads_back(&self) -> bool {
        !self.writes.is_empty() || self.gathers.is_some()
    }

    pub fn new(command: &'a Command, limits: Limits) -> Self {
        Self {
            command,
            stdin: &[],
            feed: Feed::Whole,
            files: &[],
            setup: None,
            writes: &[],
            gathers: None,
            folder: None,
            folder_at: None,
            counted: None,
            subfolder: "",
            limits,
            stdout_kept: usize::MAX,
            whole_stderr: false,
            has_log: false,
            needs_network: false,
            services: &[],
            readiness: None,
            screen: None,
            warm: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct InputFile {
    /// Relative to the working folder.
    pub name: String,
    /// `None` for a folder.
    pub bytes: Option<Vec<u8>>,
    pub executable: bool,
    /// An argument that is its name becomes its full path, so a program may change folder first.
    pub named_in_full: bool,
}

impl InputFile {
    pub fn folder(name: &str) -> Self {
        Self { name: name.into(), bytes: None, executable: false, named_in_full: false }
    }

    pub fn plain(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: Some(bytes.into()), ..Self::folder(name) }
    }

    pub fn argument(name: &str, bytes: &[u8]) -> Self {
        Self { named_in_full: true, ..Self::plain(name, bytes) }
    }
}

/// What a run left under a name that it was to write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Written {
    File(Vec<u8>),
    Missing,
    /// A link, a pipe or a folder, or a path that leads through a link.
    NotAFile,
    /// Past the limit on output.
    TooLarge,
}

impl Written {
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::File(bytes) = self { Some(bytes) } else { None }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    CpuLimit,
    WallLimit,
    MemoryLimit,
    OutputLimit,
    ProcessLimit,
    DiskLimit,
    /// Other work left the program too little CPU to tell anything.
    Starved,
    /// At a terminal, it went on asking after the end of the input.
    KeptAsking,
    /// It and the interactor each waited for the other.
    Deadlock,
    /// A service that was still running when it was no longer needed.
    Dismissed,
    /// The last of [`Outcome::services`] never became ready.
    #[default]
    NotBegun,
}

/// Something that a program was given while it ran.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Turn {
    /// How much of stdout had been printed by then.
    pub printed: usize,
    /// How much of [`Outcome::given`] it is. Zero is the end of the input.
    pub length: usize,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
}

/// For a person to read. No verdict depends on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LongStderr {
    pub start: Vec<u8>,
    /// How much lay between the two.
    pub unkept: u64,
    pub end: Vec<u8>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    /// With what was not kept, up to the limit.
    pub stdout_length: u64,
    /// How much came after what was kept.
    pub stdout_unkept: u64,
    /// Its start and its end, when it is long.
    pub stderr: Vec<u8>,
    /// More of it, when it is long.
    pub long_stderr: Option<Box<LongStderr>>,
    pub log: Vec<u8>,
    /// One for each of [`Job::writes`], and then for each file that [`Job::gathers`] found.
    pub written: Vec<Written>,
    /// Of [`Job::counted`].
    pub times_written: u32,
    pub usage: Usage,
    /// The typed lines, or what the interactor said.
    pub given: Vec<u8>,
    pub turns: Vec<Turn>,
    /// The interactor ended by itself, before its input did.
    pub outlived_interactor: bool,
    /// It ran out of time by the clock asleep, and never waited for a disk.
    pub only_slept: bool,
    /// What the machine lacked, if that may be why it failed.
    pub shortage: Option<Shortage>,
    /// One for each of [`Job::services`] that was started.
    pub services: Vec<Outcome>,
    /// For a service.
    pub listening: Listening,
    /// Of [`Job::screen`], if it showed a window there.
    pub shot: Option<Shot>,
}

impl Outcome {
    pub(crate) fn not_begun(job: &Job) -> Self {
        Self { written: vec![Written::Missing; job.writes.len()], ..Self::default() }
    }

    /// Itself, and those of its services.
    pub(crate) fn with_services(&self) -> impl Iterator<Item = &Self> {
        self.services.iter().chain([self])
    }

    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }

    /// How a tool failed, for a teacher's error message.
    pub fn complaint(&self) -> String {
        let end = match self.end {
            End::Exited(status) => &format!("exit status {status}"),
            End::Signalled(signal) => &format!("signal {signal}"),
            End::CpuLimit => "time limit",
            End::WallLimit | End::Starved => "time limit by the clock, which `wall_limit` sets",
            End::MemoryLimit => "memory limit",
            End::OutputLimit => "output limit",
            End::ProcessLimit => "process limit",
            End::DiskLimit => "disk limit",
            End::KeptAsking => "it kept asking after the end of the input",
            End::Deadlock => "deadlock",
            End::Dismissed => "it was ended after the run",
            End::NotBegun => "a service never listened",
        };
        format!("{end}\n{}", base::text::excerpt(&self.stderr, 15)).trim_end().to_owned()
    }
}

/// Why a job has no outcome. None of these says that the program is wrong.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The system refused to execute the program.
    #[error("cannot start {0}")]
    CannotStart(String),
    #[error("its `setup` failed: {0}")]
    Setup(String),
    #[error(transparent)]
    Machine(#[from] anyhow::Error),
}
