//! Reading files, folders and archives into a hand-in, within its limits.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;
use walkdir::WalkDir;

use super::archive::{self, Contents};
use super::contents::{File, Handin, is_clutter, is_foreign};
use super::{neighbours, patch, tidying};
use crate::course::Exercise;
use base::fault::{Blame, Fault, Result, Unusable};
use base::files::{self, MIB};
use base::{encoding, paths, text};
use syntax::Languages;

pub const MOST_BYTES: u64 = 64 * MIB;
/// Of a compressed tar, skipped entries included.
const MOST_BYTES_EXPANDED: u64 = 2 * MOST_BYTES;
const MOST_FILES: usize = 2000;
const MOST_ENTRIES: usize = 50_000;
const LONGEST_PATH: usize = 1024;
const LONGEST_NAME: usize = 255;
const DEEPEST_FOLDER: usize = 32;
const DEEPEST_ARCHIVE: usize = 3;

/// What reading needs to know of the exercise.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub languages: &'a Languages,
    pub folder: Option<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn of(exercise: &'a Exercise) -> Self {
        Self { languages: &exercise.programs[0].languages, folder: exercise.settings.folder() }
    }

    pub fn any_exercise() -> Self {
        Self { languages: Languages::shipped(), folder: None }
    }
}

/// A folder, an archive, a patch in `wrong/`, or a file with the neighbours that it includes, imports or starts.
pub fn read(path: &Path, scope: Scope) -> Result<Handin> {
    let missing = || format!("cannot find the submission {}", path.display());
    let real = path.canonicalize().with_context(missing).blame_machine()?;
    let name = encoding::decode_name(path.file_name().or(real.file_name()).unwrap_or_default().as_bytes());
    if real.is_dir() {
        return collect(&name, scope, |reader| reader.add_folder(&real));
    }
    if !real.is_file() {
        let path = path.display();
        return Err(Fault::machine(format!("the submission {path} is neither a file nor a folder")));
    }
    if patch::is_example(&real) {
        let patched = patch::apply(&real, |program| Ok(read(program, scope)?));
        return patched.with_context(|| format!("cannot apply {}", path.display())).blame_course();
    }
    let file = File::read(path).blame_machine()?;
    if archive::is_archive(&name, &file.bytes) {
        return unpack(&name, &file.bytes, scope);
    }
    let folder = std::path::absolute(files::folder_of(path)).blame_machine()?;
    let names_folder = file.is_text() && encoding::decode(&file.bytes).contains(&*folder.to_string_lossy());
    let files = neighbours::with_those_needed(&folder, &name, file, scope.languages);
    let named_in_full = files.keys().filter(|_| names_folder).map(|name| folder.join(name)).collect();
    Ok(Handin { lone: Some(name.clone()), name, files, named_in_full, wrapper: String::new() })
}

/// The files of a zip or a tar.
pub fn unpack(name: &str, bytes: &[u8], scope: Scope) -> Result<Handin> {
    collect(name, scope, |reader| reader.add_archive("", name, bytes, 1))
}

/// Files, folders and archives, each under the name given, and nothing that lies beside them.
pub fn gather(name: &str, parts: &[(&str, &Path)], scope: Scope) -> Result<Handin> {
    collect(name, scope, |reader| {
        parts.iter().try_for_each(|&(name, path)| match path.is_dir() {
            true => reader.add_folder(&path.canonicalize().blame_machine()?),
            false => reader.add_from_disk(name.into(), path),
        })
    })
}

/// The exercise's folder is looked for first, so that nothing outside it can count against a limit.
fn collect(name: &str, scope: Scope, fill: impl Fn(&mut Reader) -> Result<()>) -> Result<Handin> {
    let mut reader = Reader { only: scope.folder, ..Reader::default() };
    fill(&mut reader)?;
    if scope.folder.is_some() && !reader.files.keys().any(|path| reader.wants(path)) {
        reader = Reader::default();
        fill(&mut reader)?;
    }
    let is_program =
        |path: &String| scope.languages.of_name(path).is_some() && !scope.languages.is_header(path);
    if let Some(cause) = reader.unreadable.filter(|_| !reader.files.keys().any(is_program)) {
        return Err(cause.into());
    }
    let handin = Handin { name: name.into(), files: reader.files, ..Handin::default() };
    Ok(tidying::tidy(handin, scope.folder, scope.languages)?)
}

#[derive(Default)]
struct Reader<'a> {
    /// Read only what lies in a folder of this name.
    only: Option<&'a str>,
    files: BTreeMap<String, File>,
    bytes_read: u64,
    entries_seen: usize,
    /// A broken archive matters only if there is no source beside it.
    unreadable: Option<Unusable>,
}

impl Reader<'_> {
    fn wants(&self, path: &str) -> bool {
        self.only.is_none_or(|folder| tidying::folder_around(path, folder).is_some())
    }

    fn count_entry(&mut self, path: &str) -> Result<(), Unusable> {
        self.entries_seen += 1;
        if self.entries_seen > MOST_ENTRIES || self.files.len() >= MOST_FILES {
            return Err(Unusable(say!("handin.too-many-files", limit = MOST_FILES)));
        }
        let is_too_long = path.len() > LONGEST_PATH || path.split('/').any(|part| part.len() > LONGEST_NAME);
        if is_too_long || path.split('/').count() > DEEPEST_FOLDER {
            return Err(Unusable(say!("handin.too-deep", name = text::brief(path, 60))));
        }
        Ok(())
    }

    fn add_folder(&mut self, root: &Path) -> Result<()> {
        let is_own = |entry: &walkdir::DirEntry| {
            let is_foreign = || entry.file_type().is_dir() && is_foreign(entry.path());
            entry.depth() == 0 || !(is_clutter(&files::name_of(entry.path())) || is_foreign())
        };
        for entry in WalkDir::new(root).into_iter().filter_entry(is_own) {
            let entry = entry.with_context(|| format!("cannot read {}", root.display())).blame_machine()?;
            let relative = entry.path().strip_prefix(root).blame_machine()?;
            let name = encoding::decode_name(relative.as_os_str().as_bytes());
            if !self.wants(&name) {
                continue;
            }
            self.count_entry(&name)?;
            if entry.path_is_symlink() {
                let Ok(target) = entry.path().canonicalize() else { continue };
                let inside = target.strip_prefix(root).map_err(|_| leads_out(&name))?;
                if inside.ancestors().any(|folder| folder != Path::new("") && is_foreign(&root.join(folder)))
                {
                    continue;
                }
            }
            if entry.path().is_file() {
                self.add_from_disk(name, entry.path())?;
            }
        }
        Ok(())
    }

    fn add_from_disk(&mut self, name: String, path: &Path) -> Result<()> {
        let cannot_read = || format!("cannot read {}", path.display());
        let mut file = std::fs::File::open(path).with_context(cannot_read).blame_machine()?;
        let executable = files::has_run_bit(file.metadata().blame_machine()?.permissions().mode());
        self.add_file(name, executable, &mut file, 0)
    }

    /// `depth` counts the archives around it.
    fn add_file(&mut self, name: String, executable: bool, from: &mut dyn Read, depth: usize) -> Result<()> {
        let mut bytes = Vec::new();
        let read = from.take(MOST_BYTES - self.bytes_read + 1).read_to_end(&mut bytes);
        if depth > 0 {
            read.map_err(|error| archive::unreadable(&name, error))?;
        } else {
            read.with_context(|| format!("cannot read {name}")).blame_machine()?;
        }
        self.bytes_read += bytes.len() as u64;
        if self.bytes_read > MOST_BYTES {
            return Err(Unusable(say!("handin.too-large", limit = text::format_size(MOST_BYTES))).into());
        }
        if archive::stem(&name).is_none() {
            self.files.insert(name, File { bytes: bytes.into(), executable });
            return Ok(());
        }
        match archive::require_readable(&name, &bytes, MOST_BYTES_EXPANDED) {
            Err(Fault::Student(cause)) => self.unreadable = Some(cause),
            Err(fault) => return Err(fault),
            // Under a folder of its own, so that sources beside an old hand-in zip win over its copies.
            Ok(()) => self.add_archive(&format!("{name}/"), &name, &bytes, depth + 1)?,
        }
        Ok(())
    }

    fn add_archive(&mut self, prefix: &str, archive_name: &str, bytes: &[u8], depth: usize) -> Result<()> {
        if depth > DEEPEST_ARCHIVE {
            return Err(Unusable(say!("handin.too-nested", limit = DEEPEST_ARCHIVE)).into());
        }
        archive::read(archive_name, Cursor::new(bytes), MOST_BYTES_EXPANDED, |entry| {
            if !self.wants(&format!("{prefix}{}", entry.name)) {
                return Ok(());
            }
            let climbs = entry.name.split('/').any(|part| part == "..");
            let name =
                paths::contained(&entry.name).filter(|_| !climbs).ok_or_else(|| leads_out(&entry.name))?;
            let name = format!("{prefix}{name}");
            self.count_entry(&name)?;
            match entry.contents {
                _ if name.split('/').any(is_clutter) => {}
                Contents::File(contents) => self.add_file(name, entry.executable, contents, depth)?,
                Contents::Link(target) => {
                    let target = paths::contained(&target).ok_or_else(|| leads_out(&name))?;
                    if let Some(file) = self.files.get(&format!("{prefix}{target}")).cloned() {
                        self.add_file(name, file.executable, &mut &file.bytes[..], depth)?;
                    }
                }
                Contents::Unreadable(cause) => return Err(archive::unreadable(archive_name, cause).into()),
                Contents::Folder => {}
            }
            Ok(())
        })
    }
}

fn leads_out(name: &str) -> Unusable {
    Unusable(say!("handin.leads-out", name = text::brief(name, 80)))
}
