//! Calls that are fine inside a run and harmful outside it, which a filter cannot tell apart.
//!
//! For a file, the supervisor opens it, checks where it is and makes the change itself, so the
//! program cannot swap the path after the check.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{c_long, seccomp_notif, seccomp_notif_resp};
use rustix::fs::{Mode, OFlags};

use crate::runner::os::{call_with_pass, set_mode};
use crate::runner::tree::Tree;

enum Decision {
    Done,
    LetThrough,
}

pub fn answer(listener: BorrowedFd, folder: &Path, tree: &Tree) {
    // SAFETY: all zeros is a valid `seccomp_notif`, and is what the kernel asks for before it fills it.
    let (received, call) = unsafe {
        let mut call: seccomp_notif = std::mem::zeroed();
        (libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call), call)
    };
    if received != 0 {
        return;
    }
    let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
    match decide(&Caller { pid: call.pid, folder }, call.data.nr.into(), call.data.args, tree) {
        Ok(Decision::Done) => {}
        Ok(Decision::LetThrough) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    // SAFETY: the kernel reads the live `response`. It fails only if the caller has died.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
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
        // What is left sends a signal, to its first argument.
        _ => return may_signal(first as i32, tree),
    }
    Ok(Decision::Done)
}

fn may_signal(target: i32, tree: &Tree) -> io::Result<Decision> {
    let is_target = |member: &crate::runner::tree::Process| match target {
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

fn link_to(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn set_times(file: &OwnedFd, times: Option<Vec<u8>>) -> io::Result<()> {
    if times.as_ref().is_some_and(|times| times.len() != size_of::<[libc::timespec; 2]>()) {
        return Err(io::Error::from_raw_os_error(libc::EFAULT));
    }
    let path = CString::new(link_to(file).as_os_str().as_bytes())?;
    let times_address = times.as_ref().map_or(0, |times| times.as_ptr() as c_long);
    let arguments = [libc::AT_FDCWD.into(), path.as_ptr() as c_long, times_address, 0];
    // SAFETY: the path is a C string, and the times are null or two whole `timespec`s; both outlive the call.
    unsafe { call_with_pass(libc::SYS_utimensat, arguments) }.map(drop)
}

struct Caller<'a> {
    pid: u32,
    folder: &'a Path,
}

impl Caller<'_> {
    /// Up to `length` bytes of its memory.
    fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let filled = File::open(format!("/proc/{}/mem", self.pid))?.read_at(&mut bytes, address)?;
        bytes.truncate(filled);
        Ok(bytes)
    }

    /// The file that the caller means, if it lies inside the working folder. With no path, that is
    /// the descriptor itself.
    fn own_file(&self, descriptor: u64, path_address: u64, follow: bool) -> io::Result<OwnedFd> {
        let own_proc = PathBuf::from(format!("/proc/{}", self.pid));
        let mut path = match descriptor as i32 {
            libc::AT_FDCWD => own_proc.join("cwd"),
            descriptor => own_proc.join(format!("fd/{descriptor}")),
        };
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        if path_address != 0 {
            let bytes = self.read(path_address, libc::PATH_MAX as usize)?;
            let given =
                Path::new(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()));
            path = given
                .strip_prefix("/proc/self")
                .map_or_else(|_| path.join(given), |rest| own_proc.join(rest));
            flags.set(OFlags::NOFOLLOW, !follow);
        }
        let file = rustix::fs::open(path, flags, Mode::empty())?;
        let place = fs::read_link(link_to(&file))?;
        if place.starts_with(self.folder) && place != self.folder {
            return Ok(file);
        }
        Err(io::Error::from_raw_os_error(libc::EPERM))
    }
}
