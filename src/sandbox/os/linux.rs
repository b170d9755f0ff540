//! The supervisor's own system calls on Linux, which get through the filter that it shares with programs.
//!
//! They carry a random pass in an argument that none of them uses. A program cannot learn the pass:
//! `exec` clears the registers, and it is kept out of the supervisor's memory.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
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
    // SAFETY: the caller vouches for the arguments, the fifth is zero, and these calls ignore the sixth.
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
    let path = c_string(path)?;
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, mode as c_long, 0];
    // SAFETY: the path is a C string that outlives the call.
    unsafe { call_with_pass(libc::SYS_fchmodat, arguments) }.map(drop)
}

pub fn c_string(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub fn set_times_to_zero(path: &Path) -> io::Result<()> {
    let (path, times) = (c_string(path)?, [0i64; 4]);
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, times.as_ptr() as c_long, 0];
    // SAFETY: the path is a C string and the times are two whole `timespec`s; both outlive the call.
    unsafe { call_with_pass(libc::SYS_utimensat, arguments) }.map(drop)
}

pub fn open(path: &Path, flags: i32, mode: u32) -> io::Result<OwnedFd> {
    let path = c_string(path)?;
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, flags.into(), mode.into()];
    // SAFETY: the path is a C string that outlives the call, and the descriptor returned is new and ours alone.
    unsafe {
        call_with_pass(libc::SYS_openat, arguments)
            .map(|descriptor| OwnedFd::from_raw_fd(descriptor as RawFd))
    }
}

pub fn hard_link(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to, here) = (c_string(from)?, c_string(to)?, libc::AT_FDCWD.into());
    // SAFETY: the paths are C strings that outlive the call.
    unsafe { call_with_pass(libc::SYS_linkat, [here, from.as_ptr() as c_long, here, to.as_ptr() as c_long]) }
        .map(drop)
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    let path = c_string(path)?;
    // SAFETY: the path is a C string that outlives the call.
    unsafe { call_with_pass(libc::SYS_unlinkat, [libc::AT_FDCWD.into(), path.as_ptr() as c_long, 0, 0]) }
        .map(drop)
}
