//! Starting one program: its environment, resource limits and confinement.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::confine;
use super::job::{Feed, Limits};
use super::place::Place;
use super::wire::{Failure, Request};

const OPEN_FILES: u64 = 1024;
const LOG_DESCRIPTOR: RawFd = 3;
const LOCALE: &str = if cfg!(target_os = "linux") { "C.UTF-8" } else { "en_US.UTF-8" };

pub struct Streams {
    pub stdin: OwnedFd,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
    pub log: Option<OwnedFd>,
}

/// Programs must start alike whoever ran the grader: under `make`, `nohup` or a CI runner.
pub fn drop_inheritance() -> io::Result<()> {
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<RawFd> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: this runs before the supervisor opens anything, so no Rust value owns a descriptor
    // above 2. Default handlers and an empty mask, from a zeroed set, cannot break memory safety.
    unsafe {
        for descriptor in inherited.into_iter().filter(|&descriptor| descriptor > 2) {
            libc::close(descriptor);
        }
        for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
    }
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    // A core limit of one byte also stops Linux from piping the core to a crash reporter.
    let no_core = getrlimit(Resource::Core).maximum.map_or(1, |most| most.min(1));
    Ok(setrlimit(Resource::Core, exactly(no_core))?)
}

fn exactly(limit: u64) -> Rlimit {
    Rlimit { current: Some(limit), maximum: Some(limit) }
}

/// The kernel's own limits. Only the stack's is exact: the others back up the supervisor's.
pub fn resource_limits(limits: &Limits) -> Result<[(Resource, Rlimit); 4], Failure> {
    let allowed = |resource, wanted: u64| {
        (resource, getrlimit(resource).maximum.map_or(wanted, |most| most.min(wanted)))
    };
    let stack = allowed(Resource::Stack, limits.stack);
    // macOS stops 16 KiB short of the default.
    if stack.1 + (64 << 10) < limits.stack {
        let (have, want) = (stack.1 >> 10, limits.stack >> 10);
        return Err(Failure::Supervision(format!(
            "the stack's hard limit here is {have} KiB, and programs are promised {want} KiB; \
             start from a shell that has not lowered it (ulimit -Hs)"
        )));
    }
    let may_raise = Rlimit { current: Some(stack.1), ..getrlimit(Resource::Stack) };
    let fixed = |resource, wanted| (resource, exactly(allowed(resource, wanted).1));
    Ok([
        (Resource::Stack, if limits.stack_is_fixed { exactly(stack.1) } else { may_raise }),
        fixed(Resource::Cpu, limits.cpu.as_secs() + 3),
        fixed(Resource::Fsize, limits.disk + 1),
        fixed(Resource::Nofile, OPEN_FILES),
    ])
}

pub fn environment(request: &Request, folder: &Path, temporary: &Path) -> BTreeMap<OsString, OsString> {
    // By that name `temporary` is on one mount with the working folder, so a file can be renamed from one to the other.
    let places = [("PATH", &*request.search_path), ("HOME", folder.as_ref()), ("TMPDIR", temporary.as_ref())];
    let fixed =
        [("LANG", LOCALE), ("PYTHONHASHSEED", "0"), ("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONUTF8", "1")];
    let is_at_terminal = matches!(request.feed, Feed::Typed { .. }) || request.readiness.is_some();
    // So that programs draw no more than plain text.
    let of_terminal = is_at_terminal.then_some(("TERM", "dumb"));
    let own = request.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let texts =
        fixed.into_iter().chain(of_terminal).chain(own).map(|(name, value)| (name, OsStr::new(value)));
    places.into_iter().chain(texts).map(|(name, value)| (name.into(), value.into())).collect()
}

/// The program leads a new session, whose id is the pid returned.
pub fn start(
    request: &Request,
    folder: &Path,
    place: &Place,
    streams: Streams,
    ruleset: Option<RawFd>,
    has_filter: bool,
) -> Result<i32, Failure> {
    let program = request.argv.first().ok_or_else(|| Failure::Supervision("the command is empty".into()))?;
    let limits = {
        let to_start = request.readiness.as_ref().map_or(Duration::ZERO, |readiness| readiness.most_cpu);
        resource_limits(&Limits { cpu: request.limits.cpu + to_start, ..request.limits })?
    };
    let mut command = Command::new(program);
    command.args(&request.argv[1..]).current_dir(folder.join(&request.subfolder)).env_clear();
    command.envs(environment(request, folder, &place.temporary.path));
    let is_at_terminal = matches!(request.feed, Feed::Typed { .. });
    let user = place.user.filter(|_| !request.is_trusted);
    if let Some(user) = user {
        let stdin = Some(&streams.stdin).filter(|_| request.feed != Feed::Whole);
        for pipe in [&streams.stdout, &streams.stderr].into_iter().chain(stdin).chain(&streams.log) {
            // So that it can open /dev/stdout.
            std::os::unix::fs::fchown(pipe, Some(user.id), None)?;
        }
    }
    let (log, grows_stack) = (streams.log, request.grows_stack);
    let ignores_stack_changes = request.limits.stack_is_fixed && has_filter;
    command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
    let prepare = move || {
        rustix::process::setsid()?;
        if is_at_terminal {
            rustix::process::ioctl_tiocsctty(io::stdin())?;
        }
        limits.into_iter().try_for_each(|(resource, limit)| setrlimit(resource, limit))?;
        if grows_stack {
            confine::fix_addresses(true);
        }
        user.map_or(Ok(()), |user| user.become_it())?;
        confine::restrict_child(ruleset, ignores_stack_changes)?;
        // SAFETY: in this child the number is that of the grader's requests, which nothing will read again.
        match log.as_ref().map(|log| unsafe { libc::dup2(log.as_raw_fd(), LOG_DESCRIPTOR) }) {
            Some(..0) => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    // SAFETY: the supervisor has one thread, and the closure makes system calls only.
    unsafe { command.pre_exec(prepare) };
    spawn_patiently(&mut command, program)
}

fn spawn_patiently(command: &mut Command, program: &OsStr) -> Result<i32, Failure> {
    let mut attempts = 0;
    loop {
        match command.spawn() {
            // The tree is reaped by pid, with the usage that `Child::wait` would discard.
            Ok(child) => return Ok(child.id() as i32),
            // A process that the grader was starting may hold the fresh copy open for an instant.
            Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) && attempts < 2000 => attempts += 1,
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOEXEC)) => {
                return Err(Failure::Start(format!("{}: {error}", base::files::name_of(program))));
            }
            Err(error) => {
                let hint = "run `gabarito doctor`; a TMPDIR mounted noexec can cause this";
                return Err(Failure::Supervision(format!(
                    "cannot run {}: {error}; {hint}",
                    program.display()
                )));
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
