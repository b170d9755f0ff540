//! Renaming many files, so that killing the caller cannot stop it half way.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, WaitOptions, waitpid};

/// Does each `(from, to)` in order, in a process and session of its own, and waits for it. It stops at a rename that
/// fails, so the caller must look at what is left.
pub fn rename_apart(renames: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let both = |(from, to): &(PathBuf, PathBuf)| Ok((c_path(from)?, c_path(to)?));
    let renames: Vec<_> = renames.iter().map(both).collect::<io::Result<_>>()?;
    // SAFETY: other threads may hold locks at the fork, so the child allocates nothing. It only reads strings that
    // were made before, and calls setsid, rename and _exit, which are async-signal-safe.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::setsid();
            let is_done = renames.iter().all(|(from, to)| libc::rename(from.as_ptr(), to.as_ptr()) == 0);
            libc::_exit(i32::from(!is_done));
        }
        child
    };
    let child = Pid::from_raw(child.max(0)).ok_or_else(io::Error::last_os_error)?;
    rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()))?;
    Ok(())
}
