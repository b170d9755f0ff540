//! Zip and tar archives, read entry by entry. Nothing here writes to disk.

use std::io::{self, Read, Seek};

use base::fault::{Blame, Result, Unusable};
use base::messages::Message;
use base::paths::beside;
use base::{encoding, files, text};

const ENDINGS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
/// They are read only if they are a zip or a tar under another name.
const OTHER_ENDINGS: [&str; 4] = ["rar", "7z", "zipx", "arj"];
/// A tar's mark, `ustar`, ends here.
const END_OF_TAR_MARK: u64 = 262;

pub struct Entry<'a> {
    /// As the archive gives it, with `/` between its parts. It may lead anywhere.
    pub name: String,
    pub executable: bool,
    /// As the archive states it.
    pub size: u64,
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

pub fn is_named_as_one(name: &str) -> bool {
    stem(name).is_some() || OTHER_ENDINGS.contains(&&*files::extension_of(name))
}

pub fn is_archive(name: &str, start: &[u8]) -> bool {
    is_named_as_one(name) || (files::extension_of(name).is_empty() && start.starts_with(b"PK\x03\x04"))
}

/// `zip a.zip ../sum.c` stores the `..`, and `unzip` drops it.
pub(super) fn without_way_out(name: &str) -> String {
    let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.ends_with(':');
    name.replace('\0', "").split('/').filter(is_plain).collect::<Vec<_>>().join("/")
}

pub fn leads_out(name: &str) -> Message {
    say!("handin.leads-out", name = text::brief(name, 80))
}

pub fn unreadable(name: &str, cause: impl ToString) -> Unusable {
    Unusable(say!("handin.bad-archive", name = text::visible(name), cause = text::visible(cause.to_string())))
}

/// The kind is told by content, since people rename archives. `most_bytes` bounds how much of a
/// compressed tar is expanded, skipped entries included.
pub fn read(
    name: &str,
    mut archive: impl Read + Seek,
    most_bytes: u64,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let mut start = Vec::new();
    archive.by_ref().take(END_OF_TAR_MARK).read_to_end(&mut start).blame_machine()?;
    archive.rewind().blame_machine()?;
    match start[..] {
        [b'P', b'K', ..] => read_zip(name, archive, &mut visit),
        [0x1f, 0x8b, ..] => {
            read_tar(name, flate2::read::MultiGzDecoder::new(archive), most_bytes, &mut visit)
        }
        _ if start.ends_with(b"ustar") => read_tar(name, archive, most_bytes, &mut visit),
        _ => {
            let cause = say!("handin.unknown-archive");
            Err(Unusable(say!("handin.bad-archive", name = text::visible(name), cause = cause)).into())
        }
    }
}

type Visit<'a> = &'a mut dyn FnMut(Entry) -> Result<()>;

fn entry_name(raw: &[u8]) -> String {
    encoding::decode_name(raw).replace('\\', "/")
}

fn read_zip(archive_name: &str, archive: impl Read + Seek, visit: Visit) -> Result<()> {
    let mut zip = zip::ZipArchive::new(archive).map_err(|error| unreadable(archive_name, error))?;
    for index in 0..zip.len() {
        let listed = zip.by_index_raw(index).map_err(|error| unreadable(archive_name, error))?;
        let name = entry_name(listed.name_raw());
        let (executable, size) = (listed.unix_mode().is_some_and(files::has_run_bit), listed.size());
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
        visit(Entry { name, executable, size, contents })?;
    }
    Ok(())
}

fn read_tar(archive_name: &str, archive: impl Read, most_bytes: u64, visit: Visit) -> Result<()> {
    let mut tar = tar::Archive::new(archive.take(most_bytes));
    for entry in tar.entries().map_err(|error| unreadable(archive_name, error))? {
        let mut entry = entry.map_err(|error| unreadable(archive_name, error))?;
        let name = entry_name(&entry.path_bytes());
        let executable = entry.header().mode().is_ok_and(files::has_run_bit);
        let size = entry.size();
        let target = entry_name(&entry.link_name_bytes().unwrap_or_default());
        let contents = match entry.header().entry_type() {
            tar::EntryType::Regular | tar::EntryType::Continuous => Contents::File(&mut entry),
            tar::EntryType::Directory => Contents::Folder,
            tar::EntryType::Symlink => Contents::Link(beside(&name, &target)),
            tar::EntryType::Link => Contents::Link(target),
            _ => continue,
        };
        visit(Entry { name, executable, size, contents })?;
    }
    if tar.into_inner().limit() == 0 {
        return Err(Unusable(say!("handin.too-large", limit = text::format_size(most_bytes))).into());
    }
    Ok(())
}
