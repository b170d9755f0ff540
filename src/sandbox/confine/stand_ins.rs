//! Without namespaces, the supervisor makes a program's temporary files, semaphores and shared memory for it.
//!
//! A filter cannot see paths, and asking about every `open` would slow every program. So only the calls
//! that `tmpfile`, `mkstemp`, `sem_open` and `shm_open` make arrive here. One that names a file directly in
//! `/tmp` or `/dev/shm` is done in the run's temporary folder, and any other goes on to Landlock.

use std::io;
use std::path::{Path, PathBuf};

use libc::{O_CLOEXEC, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_PATH, O_TMPFILE};

use super::caller::{Caller, Decision};
use crate::os;
use crate::private::SHARED_FOLDERS;

fn stand_in(caller: &Caller, address: u64) -> Option<PathBuf> {
    caller.temporary.stand_in_for(&caller.path_at(address).ok()?)
}

pub fn open(caller: &Caller, address: u64, flags: u64, mode: u64) -> io::Result<Decision> {
    let flags = flags as i32;
    let is_shared_folder = || {
        caller
            .path_at(address)
            .is_ok_and(|path| SHARED_FOLDERS.iter().any(|shared| path == Path::new(shared)))
    };
    let place = match flags & O_TMPFILE == O_TMPFILE {
        true => is_shared_folder().then(|| caller.temporary.path.clone()),
        false => stand_in(caller, address).filter(|_| flags & (O_DIRECTORY | O_PATH) == 0),
    };
    let Some(place) = place else { return Ok(Decision::LetThrough) };
    // The program can put anything there: no link is followed, and no pipe waited for.
    let file = os::open(&place, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode as u32 & 0o777)?;
    rustix::io::ioctl_fionbio(&file, flags & O_NONBLOCK != 0)?;
    Ok(Decision::Opened(file, flags & O_CLOEXEC != 0))
}

pub fn link(caller: &Caller, from: u64, to: u64) -> io::Result<Decision> {
    match stand_in(caller, from).zip(stand_in(caller, to)) {
        Some((from, to)) => os::hard_link(&from, &to).map(|()| Decision::Done),
        None => Ok(Decision::LetThrough),
    }
}

pub fn unlink(caller: &Caller, address: u64) -> io::Result<Decision> {
    stand_in(caller, address)
        .map_or(Ok(Decision::LetThrough), |place| os::remove_file(&place).map(|()| Decision::Done))
}
