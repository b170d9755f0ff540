//! A case's `files/` and an exercise's provided files, read to be put into a working folder.

use std::fs::Metadata;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use base::files::{self, MIB};
use base::{paths, text};
use sandbox::InputFile;

const MOST_BYTES: u64 = 64 * MIB;
const MOST_ENTRIES: usize = 2000;
const DEEPEST: usize = 32;
const CLUTTER: [&str; 5] = [".git", ".gitkeep", ".DS_Store", "__pycache__", "__MACOSX"];

/// A file, or with no `bytes` a folder, that keeps the run bit that it has on disk.
pub fn with_run_bit(name: &str, bytes: Option<Vec<u8>>, metadata: &Metadata) -> InputFile {
    let executable = files::has_run_bit(metadata.permissions().mode());
    InputFile { bytes, executable, ..InputFile::folder(name) }
}

/// A file, or all in a folder, as if it lay at `place`.
pub fn read_as(path: &Path, place: &str) -> Result<Vec<InputFile>> {
    if !path.is_dir() {
        return Ok(vec![with_run_bit(place, Some(files::read(path)?), &path.metadata()?)]);
    }
    let moved = |file: InputFile| InputFile { name: paths::join(place, &file.name), ..file };
    Ok(read(path)?.into_iter().map(moved).collect())
}

/// Byte for byte, with empty folders and run bits. A link stands for what it leads to.
pub fn read(folder: &Path) -> Result<Vec<InputFile>> {
    read_without(folder, &[])
}

/// Without the files and folders that have one of these names.
pub fn read_without(folder: &Path, names: &[&str]) -> Result<Vec<InputFile>> {
    let is_left_out = |name: &str| CLUTTER.contains(&name) || names.contains(&name);
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    let (mut found, mut size) = (Vec::new(), 0);
    for entry in walk.into_iter().filter_entry(|entry| !is_left_out(&files::name_of(entry.path()))) {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        let (path, metadata) = (entry.path(), entry.path().metadata()?);
        size += if metadata.is_file() { metadata.len() } else { 0 };
        ensure!(
            size <= MOST_BYTES && found.len() < MOST_ENTRIES && entry.depth() <= DEEPEST,
            "{} is past the limits of {}, {MOST_ENTRIES} files and folders {DEEPEST} deep; \
             keep less there, or let a `setup` line make the rest",
            folder.display(),
            text::format_size(MOST_BYTES)
        );
        ensure!(metadata.is_file() || metadata.is_dir(), "{} is no plain file; remove it", path.display());
        let bytes = metadata.is_file().then(|| files::read(path)).transpose()?;
        found.push(with_run_bit(&path.strip_prefix(folder)?.to_string_lossy(), bytes, &metadata));
    }
    Ok(found)
}
