//! Filling a working folder before a run, and reading what the run wrote there.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::gather::Gather;
use super::job::{InputFile, Job, Written};
use super::os;
use base::files;
use base::files::MIB;

/// A program may mean to overwrite its own data, so this much of it is copied. The rest is linked.
const MOST_BYTES_COPIED: u64 = 4 * MIB;
const MOST_ENTRIES_COPIED: usize = 128;

pub fn lay_out(files: &[&InputFile], folder: &Path) -> io::Result<()> {
    for file in files {
        let place = folder.join(&file.name);
        let is_blocked = place.ancestors().take_while(|above| *above != folder).any(Path::is_file);
        match &file.bytes {
            _ if is_blocked || place.exists() => {}
            None => fs::create_dir_all(place)?,
            Some(bytes) => {
                fs::create_dir_all(base::files::folder_of(&place))?;
                let mode = if file.executable { 0o755 } else { 0o644 };
                File::options().write(true).create_new(true).mode(mode).open(place)?.write_all(bytes)?;
            }
        }
    }
    Ok(())
}

/// Makes what the command has `beside` it appear in `folder`, unless something else is there. A file that the run
/// is to write stays out, or handing it in would pass for writing it.
pub fn bring(job: &Job, folder: &Path) -> io::Result<()> {
    let command = job.command;
    let kept_out = job.writes.iter().map(|name| folder.join(name)).collect();
    let mut copier = Copier {
        kept_out,
        gather: job.gathers,
        top: folder,
        arguments: &command.argv[command.argv.len().min(1)..],
        bytes_left: MOST_BYTES_COPIED,
        entries_left: MOST_ENTRIES_COPIED,
    };
    command.beside.iter().try_for_each(|original| copier.bring(original, folder))
}

struct Copier<'a> {
    arguments: &'a [OsString],
    kept_out: Vec<PathBuf>,
    gather: Option<Gather<'a>>,
    top: &'a Path,
    bytes_left: u64,
    entries_left: usize,
}

impl Copier<'_> {
    fn bring(&mut self, original: &Path, folder: &Path) -> io::Result<()> {
        let place = folder.join(original.file_name().unwrap_or_default());
        let (entry, existing) = (original.symlink_metadata()?, place.symlink_metadata().ok());
        let shares_folder = entry.is_dir() && existing.as_ref().is_some_and(fs::Metadata::is_dir);
        let within = place.strip_prefix(self.top).unwrap_or(&place);
        let is_gathered = self.gather.is_some_and(|gather| gather.would_take(within, original));
        if self.kept_out.contains(&place) || is_gathered || (existing.is_some() && !shares_folder) {
            return Ok(());
        }
        let is_written_into = self.kept_out.iter().any(|written| written.starts_with(&place))
            || self.gather.is_some_and(|gather| !gather.folder.is_empty() && gather.may_lead_through(within));
        let fits = self.has_room_for(original);
        self.entries_left = self.entries_left.saturating_sub(usize::from(fits));
        if entry.is_dir() && (shares_folder || is_written_into || fits) {
            fs::create_dir_all(&place)?;
            let mut children =
                fs::read_dir(original)?.map(|child| Ok(child?.path())).collect::<io::Result<Vec<_>>>()?;
            children.sort();
            return children.iter().try_for_each(|child| self.bring(child, &place));
        }
        // A fresh copy cannot always be executed at once. One that an interpreter is to read need not be.
        let may_be_executed = files::has_run_bit(entry.mode())
            && !self.arguments.iter().any(|argument| place.ends_with(argument));
        if entry.is_file() && !may_be_executed && fits {
            self.bytes_left -= entry.len();
            return fs::copy(original, &place).map(drop);
        }
        std::os::unix::fs::symlink(original, &place)
    }

    fn has_room_for(&self, original: &Path) -> bool {
        let entries =
            WalkDir::new(original).follow_root_links(false).into_iter().flatten().take(self.entries_left + 1);
        let sizes: Vec<_> = entries.map(|entry| entry.metadata().map_or(0, |entry| entry.len())).collect();
        sizes.len() <= self.entries_left && sizes.iter().sum::<u64>() <= self.bytes_left
    }
}

/// No link is followed and no pipe opened. The run's processes are gone, so nothing changes meanwhile.
pub fn read_back(folder: &Path, name: &str, most_bytes: u64) -> io::Result<Written> {
    let mut path = folder.to_owned();
    let mut parts = Path::new(name).components().peekable();
    while let Some(part) = parts.next() {
        path.push(part);
        let Ok(entry) = path.symlink_metadata() else { return Ok(Written::Missing) };
        let is_last = parts.peek().is_none();
        if !(if is_last { entry.is_file() } else { entry.is_dir() }) {
            return Ok(Written::NotAFile);
        }
        if is_last && entry.len() > most_bytes {
            return Ok(Written::TooLarge);
        }
        // `open` with no mode leaves a file that not even its owner may read.
        if entry.mode() & 0o500 != 0o500 {
            os::set_mode(&path, 0o700)?;
        }
    }
    fs::read(path).map(Written::File)
}
