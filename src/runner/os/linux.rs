//! The supervisor's own system calls on Linux, which get through the filter that it shares with programs.
//!
//! They carry a random pass in an argument that none of them uses. A program cannot learn the pass:
//! `exec` clears the registers, and it is kept out of the supervisor's memory.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use libc::c_long;
use rustix::process;

static PASS: AtomicU64 = AtomicU64::new(0);

pub fn choose_pass() -> io::Result<u64> {
    let mut bytes = [0; 8];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    PASS.store(u64::from_ne_bytes(bytes), Ordering::Relaxed);
    Ok(u64::from_ne_bytes(bytes))
}

pub fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// A system call that the filter lets through.
///
/// # Safety
/// `arguments` must be valid for the call.
pub unsafe fn call_with_pass(number: c_long, arguments: [c_long; 4]) -> io::Result<c_long> {
    let [first, second, third, fourth] = arguments;
    // SAFETY: the caller vouches for the arguments, and these calls ignore the fifth and sixth.
    checked(unsafe {
        libc::syscall(number, first, second, third, fourth, 0 as c_long, PASS.load(Ordering::Relaxed))
    })
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// Sends SIGKILL to a process of the run or, negated, to one of its groups.
pub fn kill(target: i32) {
    // SAFETY: `kill` takes no pointer.
    let _ = unsafe { call_with_pass(libc::SYS_kill, [target.into(), libc::SIGKILL.into(), 0, 0]) };
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, mode as c_long, 0];
    // SAFETY: the path is a C string that outlives the call.
    unsafe { call_with_pass(libc::SYS_fchmodat, arguments) }.map(drop)
}

pub fn memory_file() -> io::Result<File> {
    let flags = (libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING) as c_long;
    // SAFETY: the name is a static C string, and the descriptor returned is new and ours alone.
    unsafe {
        let descriptor = call_with_pass(libc::SYS_memfd_create, [c"input".as_ptr() as c_long, flags, 0, 0])?;
        Ok(File::from_raw_fd(descriptor as RawFd))
    }
}
