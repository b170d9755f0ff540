//! The supervisor process: takes requests until the grader is gone, then removes all traces.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, PipeReader, Read, Seek, Write};
use std::os::fd::{AsFd, IntoRawFd};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use super::confine::Confinement;
use super::job::Usage;
use super::tree::Tree;
use super::watch::Watch;
use super::wire::{self, Fault, Reply, Request, Setup};
use super::{End, scratch, spawn};

/// The `argv[0]` that makes this executable a supervisor.
pub const NAME: &str = "gabarito-supervisor";

static WAKE_UP: AtomicI32 = AtomicI32::new(-1);
static TOLD_TO_STOP: AtomicBool = AtomicBool::new(false);

pub struct Supervisor {
    pub requests: BufReader<File>,
    pub replies: BufWriter<File>,
    /// Readable after a child ends or a signal asks the supervisor to stop.
    pub wake_ups: PipeReader,
    pub confinement: Confinement,
    pub tree: Tree,
    scratch: PathBuf,
}

pub fn supervise_if_asked() -> Option<ExitCode> {
    if std::env::args_os().next()? != NAME {
        return None;
    }
    Some(match supervise() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "{NAME}: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    })
}

pub fn told_to_stop() -> bool {
    TOLD_TO_STOP.load(Ordering::Relaxed)
}

fn supervise() -> io::Result<()> {
    spawn::drop_inheritance()?;
    let mut requests = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let Some(setup) = wire::receive::<Setup>(&mut requests)? else { return Ok(()) };
    let mut supervisor = Supervisor {
        requests,
        replies: BufWriter::new(File::from(io::stdout().as_fd().try_clone_to_owned()?)),
        wake_ups: listen_for_signals()?,
        tree: Tree::new(setup.protection.portable)?,
        confinement: Confinement::enter(&setup.protection)?,
        scratch: setup.scratch.into(),
    };
    let served = supervisor.serve();
    // The grader may still be using the shared folder if it is we who were told to stop.
    let grader_is_gone = served.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::BrokenPipe);
    scratch::remove(if grader_is_gone && !told_to_stop() {
        Path::new(&setup.root)
    } else {
        &supervisor.scratch
    });
    served
}

impl Supervisor {
    fn serve(&mut self) -> io::Result<()> {
        while let Some(request) = wire::receive::<Request>(&mut self.requests)? {
            let stdin = self.receive_stdin(request.stdin_length)?;
            let result = self.run(&request, stdin);
            wire::send(&mut self.replies, &Reply::Done(result), &[])?;
            self.replies.flush()?;
            if told_to_stop() {
                break;
            }
        }
        Ok(())
    }

    /// A file and not a pipe, so that a program that never reads it blocks no one.
    fn receive_stdin(&mut self, length: u64) -> io::Result<File> {
        let mut input = (&mut self.requests).take(length);
        scratch::input_file(|file| {
            let mut chunk = [0; 8192];
            while let filled @ 1.. = input.read(&mut chunk)? {
                file.write_all(&chunk[..filled])?;
            }
            file.rewind()
        })
    }

    fn run(&mut self, request: &Request, stdin: File) -> Result<(End, Usage), Fault> {
        let folder = request.access.folder.as_ref().map_or_else(|| self.scratch.clone(), PathBuf::from);
        let watched = Watch::start(self, request, &folder, stdin).and_then(|watch| Ok(watch.finish()?));
        let disk_used = match request.keeps_files {
            true => scratch::size(&folder, request.limits.disk),
            false => scratch::empty(&folder)?,
        };
        let (end, usage) = watched?;
        let over_disk = disk_used > request.limits.disk && matches!(end, End::Exited(_) | End::Signalled(_));
        Ok((if over_disk { End::DiskLimit } else { end }, usage))
    }
}

extern "C" fn on_signal(signal: libc::c_int) {
    if signal != libc::SIGCHLD {
        TOLD_TO_STOP.store(true, Ordering::Relaxed);
    }
    // SAFETY: `write` is async-signal-safe, and reads one byte of a live array. The pipe is drained
    // on every wake-up, so the call succeeds and leaves the interrupted code's errno alone.
    unsafe { libc::write(WAKE_UP.load(Ordering::Relaxed), [0u8].as_ptr().cast(), 1) };
}

fn listen_for_signals() -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    WAKE_UP.store(writer.into_raw_fd(), Ordering::Relaxed);
    for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: the handler touches only atomics and calls only `write`.
        if unsafe { libc::signal(signal, on_signal as *const () as libc::sighandler_t) } == libc::SIG_ERR {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(reader)
}
