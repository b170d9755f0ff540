//! Folders that a program has written in: anything may be there, nested to any depth.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use super::os;

/// Deeper nesting than this counts as a full disk.
const DEEPEST: usize = 128;

pub const FULL: &str = "the temporary folder is full; free some space, or point TMPDIR at a larger disk";
pub const BLOCK: u64 = 4096;

/// Each entry costs at least a block, so that a million empty files are not free.
fn cost(entry: &Metadata) -> u64 {
    entry.len().max(entry.blocks() * 512).max(BLOCK)
}

fn make_private(folder: &Path) -> io::Result<()> {
    os::set_mode(folder, 0o700)
}

/// The space taken under `folder`, counting no further than past `enough`.
pub fn size(folder: &Path, enough: u64) -> u64 {
    let mut total = 0;
    for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
        total += entry.path().symlink_metadata().map_or(0, |entry| cost(&entry));
        if total > enough || entry.depth() > DEEPEST {
            return total.max(enough + 1);
        }
    }
    total
}

/// Removes what `folder` holds, and returns the space that it took.
///
/// Subfolders are hoisted to the top before they are opened, so no path or recursion grows long.
pub fn empty(folder: &Path) -> io::Result<u64> {
    let (mut total, mut hoisted) = (0, 0u64);
    let mut pending = vec![folder.to_owned()];
    while let Some(current) = pending.pop() {
        let entries = fs::read_dir(&current)
            .or_else(|_| make_private(&current).and_then(|()| fs::read_dir(&current)))?;
        for entry in entries.collect::<io::Result<Vec<_>>>()? {
            let (path, metadata) = (entry.path(), entry.metadata()?);
            total += cost(&metadata);
            if !metadata.is_dir() {
                os::remove_file(&path)?;
                continue;
            }
            make_private(&path)?;
            hoisted += 1;
            let top = folder.join(format!(".hoisted-{}-{hoisted}", metadata.ino()));
            fs::rename(path, &top)?;
            pending.push(top);
        }
        if current != folder {
            fs::remove_dir(current)?;
        }
    }
    Ok(total)
}

/// When the grader is killed, all its supervisors remove the same folder at once, so they retry.
pub fn remove(folder: &Path) {
    for _ in 0..50 {
        if empty(folder).and_then(|_| fs::remove_dir(folder)).is_ok() || !folder.exists() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

/// A nameless file that `fill` writes. On Linux it is sealed, and reopens as /dev/stdin under Landlock.
pub fn input_file(fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let mut file = File::from(rustix::fs::memfd_create(
        "input",
        rustix::fs::MemfdFlags::CLOEXEC | rustix::fs::MemfdFlags::ALLOW_SEALING,
    )?);
    #[cfg(not(target_os = "linux"))]
    let mut file = tempfile::tempfile()?;
    fill(&mut file)?;
    #[cfg(target_os = "linux")]
    rustix::fs::fcntl_add_seals(&file, rustix::fs::SealFlags::WRITE | rustix::fs::SealFlags::GROW)?;
    Ok(file)
}

/// The space left where `folder` is, for this user. With no free entries there is none.
pub fn free_space(folder: &Path) -> u64 {
    let Ok(disk) = rustix::fs::statvfs(folder) else { return u64::MAX };
    if disk.f_files > 0 && disk.f_ffree == 0 {
        return 0;
    }
    let blocks = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
    if disk.f_blocks == 0 { u64::MAX } else { blocks.saturating_mul(disk.f_frsize) }
}
