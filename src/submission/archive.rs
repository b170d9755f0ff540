//! Zip and tar archives, read entry by entry. Nothing here writes to disk.

use std::io::{self, Read, Seek};

use super::{Unusable, names};
use crate::text;

const ENDINGS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

pub struct Entry<'a> {
    /// As the archive gives it, with `/` between its parts. It may lead anywhere.
    pub name: String,
    pub executable: bool,
    pub contents: Contents<'a>,
}

pub enum Contents<'a> {
    Folder,
    File(&'a mut dyn Read),
    /// Its target, relative to the archive's root.
    Link(String),
    Unreadable(String),
}

/// The name without its ending, if that is an archive's.
pub fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

pub fn is_archive(name: &str, start: &[u8]) -> bool {
    stem(name).is_some() || (crate::files::extension_of(name).is_empty() && start.starts_with(b"PK\x03\x04"))
}

/// `path` without `.` and `..`; `None` if it leads out of the root.
pub fn contained(path: &str) -> Option<String> {
    if path.starts_with('/') || path.get(1..3) == Some(":/") || path.contains('\0') {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// `target` as seen from the folder of `file`.
pub fn beside(file: &str, target: &str) -> String {
    match file.rsplit_once('/') {
        Some((folder, _)) if !target.starts_with('/') => format!("{folder}/{target}"),
        _ => target.into(),
    }
}

pub fn unreadable(name: &str, cause: impl ToString) -> Unusable {
    Unusable(t!("handin.bad-archive", name = text::visible(name), cause = text::visible(cause.to_string())))
}

/// The kind is told by content, since people rename archives. `most_bytes` bounds how much of a
/// compressed tar is expanded, skipped entries included.
pub fn read(
    name: &str,
    mut archive: impl Read + Seek,
    most_bytes: u64,
    mut visit: impl FnMut(Entry) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut start = Vec::new();
    archive.by_ref().take(262).read_to_end(&mut start)?;
    archive.rewind()?;
    match start[..] {
        [b'P', b'K', ..] => read_zip(name, archive, &mut visit),
        [0x1f, 0x8b, ..] => {
            read_tar(name, flate2::read::MultiGzDecoder::new(archive), most_bytes, &mut visit)
        }
        _ if start.ends_with(b"ustar") => read_tar(name, archive, most_bytes, &mut visit),
        _ => Err(unreadable(name, t!("handin.unknown-archive")).into()),
    }
}

pub fn require_readable(name: &str, bytes: &[u8], most_bytes: u64) -> anyhow::Result<()> {
    read(name, io::Cursor::new(bytes), most_bytes, |entry| match entry.contents {
        Contents::Unreadable(cause) => Err(unreadable(name, cause).into()),
        _ => Ok(()),
    })
}

type Visit<'a> = &'a mut dyn FnMut(Entry) -> anyhow::Result<()>;

fn entry_name(raw: &[u8]) -> String {
    names::decode(raw).replace('\\', "/")
}

fn read_zip(archive_name: &str, archive: impl Read + Seek, visit: Visit) -> anyhow::Result<()> {
    let mut zip = zip::ZipArchive::new(archive).map_err(|error| unreadable(archive_name, error))?;
    for index in 0..zip.len() {
        let listed = zip.by_index_raw(index).map_err(|error| unreadable(archive_name, error))?;
        let name = entry_name(listed.name_raw());
        let executable = listed.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        drop(listed);
        let mut opened = zip.by_index(index);
        let contents = match &mut opened {
            _ if name.ends_with('/') => Contents::Folder,
            Ok(file) if file.is_symlink() => {
                Contents::Link(beside(&name, &io::read_to_string(file.take(4096)).unwrap_or_default()))
            }
            Ok(file) => Contents::File(file),
            Err(error) => Contents::Unreadable(error.to_string()),
        };
        visit(Entry { name, executable, contents })?;
    }
    Ok(())
}

fn read_tar(archive_name: &str, archive: impl Read, most_bytes: u64, visit: Visit) -> anyhow::Result<()> {
    let mut tar = tar::Archive::new(archive.take(most_bytes));
    for entry in tar.entries().map_err(|error| unreadable(archive_name, error))? {
        let mut entry = entry.map_err(|error| unreadable(archive_name, error))?;
        let name = entry_name(&entry.path_bytes());
        let executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        let target = entry_name(&entry.link_name_bytes().unwrap_or_default());
        let contents = match entry.header().entry_type() {
            tar::EntryType::Regular | tar::EntryType::Continuous => Contents::File(&mut entry),
            tar::EntryType::Directory => Contents::Folder,
            tar::EntryType::Symlink => Contents::Link(beside(&name, &target)),
            tar::EntryType::Link => Contents::Link(target),
            _ => continue,
        };
        visit(Entry { name, executable, contents })?;
    }
    if tar.into_inner().limit() == 0 {
        return Err(Unusable(t!("handin.too-large", limit = crate::course::format_size(most_bytes))).into());
    }
    Ok(())
}
