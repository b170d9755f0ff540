//! Unpacking the archive that holds a whole class. A bad entry is held against its student alone.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use base::fault::{Fault, Unusable};
use base::files::{self, MIB};
use base::paths;
use engine::handin::archive::{self, Contents};
use engine::handin::{LARGEST_ARCHIVE, MOST_BYTES, Unread};

const MOST_TOTAL_BYTES: u64 = 8192 * MIB;
const MOST_ENTRIES: usize = 500_000;

/// Inside a hand-in more is clutter, but a student may well be called `target` or `venv`.
pub fn is_never_a_student(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__MACOSX" | "__pycache__" | "node_modules")
}

/// Returns the paths under `into` that could not be unpacked, each with the reason.
pub fn unpack(download: &Path, into: &Path) -> Result<Vec<(PathBuf, Unread)>> {
    let file = File::open(download).with_context(|| format!("cannot read {}", download.display()))?;
    let (mut entries, mut bytes, mut problems) = (0, 0, Vec::new());
    archive::read(&files::name_of(download), BufReader::new(file), MOST_TOTAL_BYTES, |entry| {
        if entry.name.split('/').any(|part| part == "node_modules") {
            return Ok(());
        }
        entries += 1;
        if entries > MOST_ENTRIES || bytes > MOST_TOTAL_BYTES {
            let mend = "unpack it yourself, and pass the folder";
            let cause = format!("{} holds more than 500,000 files or 8 GiB; {mend}", download.display());
            return Err(Fault::course(cause));
        }
        let parts = entry.name.split('/').filter(|part| !matches!(*part, "" | "."));
        // Even a path that climbs out begins in the folder of the student whose it is.
        let inside: Vec<_> = parts.take_while(|part| *part != "..").collect();
        let is_root = inside.is_empty() && matches!(entry.contents, Contents::Folder);
        // A clone's history comes along, but nothing in it is held against its student.
        let is_of_git = inside.iter().find(|part| is_never_a_student(part)) == Some(&".git");
        if is_root || (!is_of_git && inside.iter().any(|part| is_never_a_student(part))) {
            return Ok(());
        }
        let path = into.join(inside.join("/"));
        let leads_out = || Unusable(archive::leads_out(&entry.name));
        let climbs =
            entry.name.split('/').any(|part| part == "..") || paths::contained(&entry.name).is_none();
        let problem = match entry.contents {
            _ if climbs => Some(leads_out()),
            Contents::Link(target) if is_of_git => {
                // Clones on one disk share their objects, which a tar then holds once.
                let target = paths::contained(&target).map(|target| into.join(target));
                bytes += target.and_then(|target| copy_object(&target, &path).ok()).unwrap_or(0);
                None
            }
            Contents::Link(_) => Some(leads_out()),
            Contents::Unreadable(cause) => Some(archive::unreadable(&entry.name, cause)),
            Contents::Folder => {
                fs::create_dir_all(&path).err().map(|error| archive::unreadable(&entry.name, error))
            }
            Contents::File(contents) => match extract(contents, &path, entry.executable) {
                Ok(size) => {
                    bytes += size;
                    None
                }
                Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                    return Err(Fault::Machine(error.into()));
                }
                Err(error) => Some(archive::unreadable(&entry.name, error)),
            },
        };
        if let Some(Unusable(reason)) = problem.filter(|_| !is_of_git) {
            // Something must stand there, for the student to be listed. A part of a file must not pass for it all.
            let _ = match climbs {
                true => fs::create_dir_all(&path),
                false => fs::create_dir_all(files::folder_of(&path)).and_then(|()| fs::write(&path, "")),
            };
            problems.push((path, Unread { path: entry.name, reason }));
        }
        Ok(())
    })?;
    Ok(problems)
}

/// Returns its size. Only git's objects are named after their content, so no other link is followed.
fn copy_object(target: &Path, path: &Path) -> io::Result<u64> {
    let is_object = target.file_name() == path.file_name() && path.iter().any(|part| part == "objects");
    fs::create_dir_all(files::folder_of(path))?;
    if is_object && target != path { fs::copy(target, path) } else { Ok(0) }
}

/// Stops one byte past the limit of a hand-in, which is enough for it to be left out later.
fn extract(contents: &mut dyn Read, path: &Path, executable: bool) -> io::Result<u64> {
    use std::os::unix::fs::OpenOptionsExt;
    fs::create_dir_all(files::folder_of(path))?;
    let mode = if executable { 0o755 } else { 0o644 };
    let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(path)?;
    let most_bytes =
        if archive::stem(&files::name_of(path)).is_some() { LARGEST_ARCHIVE } else { MOST_BYTES };
    io::copy(&mut contents.take(most_bytes + 1), &mut file)
}
