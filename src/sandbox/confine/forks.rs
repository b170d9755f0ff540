//! Giving a process that a warm one forked all that `spawn` gives a program between `fork` and `exec`.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};

use libc::{c_long, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::process::{Resource, Rlimit};

use super::broker;
use crate::os::call_with_pass;

/// Answers the call in which it waits, and returns its id. Each of `files` is one of ours, and its number there.
pub fn equip(
    listener: BorrowedFd,
    files: &[(RawFd, RawFd)],
    limits: &[(Resource, Rlimit)],
) -> io::Result<i32> {
    let call = broker::receive(listener)?;
    if c_long::from(call.data.nr) != libc::SYS_fchmod || call.data.args[0] as i32 != -1 {
        return Err(io::ErrorKind::InvalidData.into());
    }
    for &(ours, theirs) in files {
        let flags = libc::SECCOMP_ADDFD_FLAG_SETFD as u32;
        let request = seccomp_notif_addfd {
            id: call.id,
            flags,
            srcfd: ours as u32,
            newfd: theirs as u32,
            newfd_flags: 0,
        };
        broker::add_descriptor(listener, &request)?;
    }
    for (resource, limit) in limits {
        let values = [limit.current, limit.maximum].map(|value| value.unwrap_or(u64::MAX));
        let arguments = [call.pid.into(), *resource as c_long, values.as_ptr() as c_long, 0];
        // SAFETY: the two numbers are a whole `rlimit64` that outlives the call, and no old limit is asked for.
        unsafe { call_with_pass(libc::SYS_prlimit64, arguments) }?;
    }
    broker::respond(listener, seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 });
    Ok(call.pid as i32)
}
