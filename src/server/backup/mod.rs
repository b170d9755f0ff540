//! A server's folder as one file, and back.
//!
//! The file is a gzipped tar that starts with [`About`]. Gzip's checksum covers all of it, names included.

mod restoring;
mod snapshot;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tar::{Builder, Header};
use walkdir::WalkDir;

use crate::folder::Folder;
use base::files;
pub use restoring::restore;
pub(crate) use restoring::{UNFINISHED, at_start, end_trial, may_be_a_trial, was_restored};
use snapshot::Snapshot;
pub(crate) use snapshot::remove_left_over;

const FORMAT: u32 = 1;
const ABOUT: &str = "gabarito-backup.json";
const LAST: &str = "last-backup";

#[derive(Serialize, Deserialize)]
pub struct About {
    format: u32,
    /// The database's version.
    database: usize,
    /// It has all that the server had acknowledged by then.
    pub began: Timestamp,
    /// Of its files, unpacked.
    pub bytes: u64,
}

/// Neither a backup nor an erasure runs during another. It lasts as long as the file is open.
pub(crate) fn take_turn(folder: &Folder) -> Result<File> {
    folder.lock("backup")
}

/// When the last backup began that was written whole.
pub(crate) fn last(folder: &Folder) -> Option<Timestamp> {
    files::read_json(&folder.own(LAST)).ok()?
}

/// A file that only this user can read, and that gets its name once it is whole. It may not lie in `out`.
pub(crate) fn write_private(path: &Path, out: &Path, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let place = files::folder_of(path).canonicalize()?;
        ensure!(!place.starts_with(out), "it would be inside {}; name a place outside it", out.display());
        let is_replaceable = path.symlink_metadata().ok().is_none_or(|existing| existing.is_file());
        ensure!(is_replaceable, "it is no plain file; name a file");
        let draft = tempfile::NamedTempFile::new_in(&place)?;
        fill(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(File::open(place)?.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether or not the server is running, and even if that is of an earlier release.
pub fn back_up(out: &Path, file: &Path) -> Result<About> {
    let folder = Folder::open_as_it_is(out)?;
    let _turn = take_turn(&folder)?;
    let mut about =
        About { format: FORMAT, database: folder.db.version()?, began: Timestamp::now(), bytes: 0 };
    write_private(file, &folder.out, |draft| {
        let snapshot = Snapshot::of(&folder)?;
        // Nothing waits for this process from here on, so students' programs come first.
        let _ = rustix::process::nice(10);
        about.bytes = snapshot.bytes()?;
        pack(&about, &snapshot.top, draft)?;
        // Such a backup could not be restored.
        ensure!(snapshot.bytes()? == about.bytes, "a file was edited while it was packed; try again");
        Ok(())
    })?;
    // A full disk is no reason to call a good backup failed.
    let _ = files::write(&folder.own(LAST), serde_json::to_vec(&about.began)?);
    Ok(about)
}

fn pack(about: &About, top: &Path, file: &File) -> Result<()> {
    let mut archive = Builder::new(GzEncoder::new(BufWriter::new(file), Compression::fast()));
    archive.sparse(false);
    let (json, mut header) = (serde_json::to_vec(about)?, Header::new_gnu());
    header.set_size(json.len() as u64);
    header.set_mode(0o600);
    archive.append_data(&mut header, ABOUT, &json[..])?;
    for entry in WalkDir::new(top).min_depth(1).sort_by_file_name() {
        let path = entry?.into_path();
        archive.append_path_with_name(&path, path.strip_prefix(top)?)?;
    }
    archive.into_inner()?.finish()?.into_inner().map_err(|error| error.into_error())?;
    Ok(())
}
