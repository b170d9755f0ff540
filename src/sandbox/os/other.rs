//! `os` for a Unix that is not Linux.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn kill(target: i32) {
    // SAFETY: `kill` takes no pointer.
    unsafe { libc::kill(target, libc::SIGKILL) };
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode))
}

pub fn set_times_to_zero(path: &Path) -> io::Result<()> {
    std::fs::File::open(path)?.set_modified(std::time::UNIX_EPOCH)
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path)
}
