//! Calls that are fine inside a run and harmful outside it, which a filter cannot tell apart.
//!
//! For a file, the supervisor opens it, checks where it is and makes the change itself, so the
//! program cannot swap the path after the check.

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use libc::{c_long, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::fs::{Mode, OFlags};

use super::caller::{Caller, Decision, link_to};
use super::stand_ins;
use crate::os::{c_string, call_with_pass, checked, set_mode};
use crate::private::TemporaryFolder;
use crate::tree::{Process, Tree};

pub fn receive(listener: BorrowedFd) -> io::Result<seccomp_notif> {
    // SAFETY: all zeros is a valid `seccomp_notif`, and is what the kernel asks for before it fills it.
    let (received, call) = unsafe {
        let mut call: seccomp_notif = std::mem::zeroed();
        (libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call), call)
    };
    checked(received.into()).map(|_| call)
}

pub fn respond(listener: BorrowedFd, mut response: seccomp_notif_resp) {
    // SAFETY: the kernel reads the live `response`. It fails only if the caller has died.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
}

/// Returns the number that the caller knows the file by.
pub fn add_descriptor(listener: BorrowedFd, request: &seccomp_notif_addfd) -> io::Result<i64> {
    // SAFETY: the kernel reads the live `request`.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, request) }.into())
}

pub fn answer(listener: BorrowedFd, folder: &Path, temporary: &TemporaryFolder, tree: &Tree) {
    let Ok(call) = receive(listener) else { return };
    let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
    let decision =
        decide(&Caller { pid: call.pid, folder, temporary }, call.data.nr.into(), call.data.args, tree);
    let result = decision.and_then(|decision| match decision {
        Decision::Done => Ok((0, 0)),
        Decision::LetThrough => Ok((0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)),
        Decision::Opened(file, closes_on_exec) => {
            Ok((hand_over(listener, call.id, &file, closes_on_exec)?, 0))
        }
    });
    match result {
        Ok(answer) => (response.val, response.flags) = answer,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    respond(listener, response);
}

fn hand_over(listener: BorrowedFd, id: u64, file: &OwnedFd, closes_on_exec: bool) -> io::Result<i64> {
    let newfd_flags = if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 };
    let request = seccomp_notif_addfd { id, flags: 0, srcfd: file.as_raw_fd() as u32, newfd: 0, newfd_flags };
    add_descriptor(listener, &request)
}

fn decide(caller: &Caller, number: c_long, arguments: [u64; 6], tree: &Tree) -> io::Result<Decision> {
    let [first, second, third, fourth, ..] = arguments;
    let here = libc::AT_FDCWD as u64;
    let chmod = |file: OwnedFd, mode: u64| set_mode(&link_to(&file), mode as u32 & 0o777);
    match number {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => chmod(caller.own_file(here, first, true)?, second)?,
        libc::SYS_fchmod => chmod(caller.own_file(first, 0, true)?, second)?,
        libc::SYS_fchmodat => chmod(caller.own_file(first, second, true)?, third)?,
        libc::SYS_utimensat => {
            let file = caller.own_file(first, second, fourth as i32 & libc::AT_SYMLINK_NOFOLLOW == 0)?;
            set_times(
                &file,
                (third != 0).then(|| caller.read(third, size_of::<[libc::timespec; 2]>())).transpose()?,
            )?;
        }
        libc::SYS_truncate => {
            let file = caller.own_file(here, first, true)?;
            rustix::fs::ftruncate(
                rustix::fs::open(link_to(&file), OFlags::WRONLY | OFlags::NONBLOCK, Mode::empty())?,
                second,
            )?;
        }
        libc::SYS_openat => return stand_ins::open(caller, second, third, fourth),
        libc::SYS_linkat => return stand_ins::link(caller, second, fourth),
        libc::SYS_unlinkat => return stand_ins::unlink(caller, second),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => return stand_ins::open(caller, first, second, third),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => return stand_ins::link(caller, first, second),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_unlink => return stand_ins::unlink(caller, first),
        // What is left sends a signal, to its first argument.
        _ => return may_signal(first as i32, tree),
    }
    Ok(Decision::Done)
}

fn may_signal(target: i32, tree: &Tree) -> io::Result<Decision> {
    let is_target = |member: &Process| match target {
        ..0 => member.group == target.wrapping_neg(),
        _ => Path::new(&format!("/proc/{}/task/{target}", member.pid)).exists(),
    };
    // Zero is the caller's own group, which lies in the run's session.
    if target == 0 || tree.members(u32::MAX).iter().any(is_target) {
        return Ok(Decision::LetThrough);
    }
    let exists = Path::new(&format!("/proc/{}", target.unsigned_abs())).exists();
    Err(io::Error::from_raw_os_error(if exists { libc::EPERM } else { libc::ESRCH }))
}

fn set_times(file: &OwnedFd, times: Option<Vec<u8>>) -> io::Result<()> {
    if times.as_ref().is_some_and(|times| times.len() != size_of::<[libc::timespec; 2]>()) {
        return Err(io::Error::from_raw_os_error(libc::EFAULT));
    }
    let path = c_string(&link_to(file))?;
    let times_address = times.as_ref().map_or(0, |times| times.as_ptr() as c_long);
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, times_address, 0];
    // SAFETY: the path is a C string, and the times are null or two whole `timespec`s; both outlive the call.
    unsafe { call_with_pass(libc::SYS_utimensat, arguments) }.map(drop)
}
