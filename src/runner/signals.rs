//! The signals that a supervisor gets, turned into something that it can poll.

use std::io::{self, PipeReader};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

static WAKE_UP: AtomicI32 = AtomicI32::new(-1);
static TOLD_TO_STOP: AtomicBool = AtomicBool::new(false);

pub fn told_to_stop() -> bool {
    TOLD_TO_STOP.load(Ordering::Relaxed)
}

extern "C" fn on_signal(signal: libc::c_int) {
    if signal != libc::SIGCHLD {
        TOLD_TO_STOP.store(true, Ordering::Relaxed);
    }
    // SAFETY: `write` is async-signal-safe, and reads one byte of a live array. The pipe is drained
    // on every wake-up, so the call succeeds and leaves the interrupted code's errno alone.
    unsafe { libc::write(WAKE_UP.load(Ordering::Relaxed), [0u8].as_ptr().cast(), 1) };
}

/// The pipe is readable after a child ends or a signal asks the supervisor to stop.
pub fn listen() -> io::Result<PipeReader> {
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
