//! What a student handed in, read into memory. The original is never written to.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::archive::{self, Contents};
use super::{Unusable, names, neighbours, recipe};
use crate::course::{GOLDEN_FILE, SETTINGS_FILE, format_size};
use crate::files::{self, MIB};
use crate::language::Language;
use crate::text;

/// Names the team's members, one a line.
pub const TEAM_FILE: &str = "TEAM.txt";

pub const MOST_BYTES: u64 = 64 * MIB;
const MOST_FILES: usize = 2000;
const MOST_ENTRIES: usize = 50_000;
const DEEPEST_FOLDER: usize = 32;
const DEEPEST_ARCHIVE: usize = 3;
/// Editors' and tools' folders.
const CLUTTER: [&str; 8] =
    ["__MACOSX", "__pycache__", "compiled", "node_modules", "target", "venv", "site-packages", "CMakeFiles"];

#[derive(Clone, PartialEq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { bytes: files::read(path)?, executable: path.metadata()?.permissions().mode() & 0o100 != 0 })
    }

    pub fn is_text(&self) -> bool {
        !self.bytes.iter().take(8192).any(|&byte| byte == 0) || text::utf16(&self.bytes).is_some()
    }
}

#[derive(Default, Clone)]
pub struct Handin {
    /// The name of the file, folder or archive.
    pub name: String,
    /// By relative path.
    pub files: BTreeMap<String, File>,
    /// The file that was named, when it was a single one. The others are neighbours that it needs.
    pub lone: Option<String>,
    /// The originals of those neighbours, when a script starts them by their absolute paths.
    pub(super) named_in_full: Vec<std::path::PathBuf>,
    bytes_read: u64,
    entries_seen: usize,
    /// A broken archive matters only if there is no source beside it.
    unreadable: Option<Unusable>,
}

pub fn is_clutter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..") || CLUTTER.contains(&name)
}

/// An exercise or a case: a student's clone holds them, and they are no part of the program.
pub(super) fn is_course_material(folder: &Path) -> bool {
    [SETTINGS_FILE, GOLDEN_FILE].iter().any(|name| folder.join(name).exists())
}

impl Handin {
    /// A folder, an archive, or a file with the neighbours that it includes, imports or starts.
    pub fn read(path: &Path) -> Result<Self> {
        let missing = || format!("cannot find the submission {}", path.display());
        let real = path.canonicalize().with_context(missing)?;
        let name = names::decode(path.file_name().or(real.file_name()).unwrap_or_default().as_bytes());
        let mut handin = Self { name: name.clone(), ..Self::default() };
        if real.is_dir() {
            handin.add_folder(&real)?;
        } else if real.is_file() {
            let file = File::read(path)?;
            if !archive::is_archive(&name, &file.bytes) {
                let folder = std::path::absolute(files::folder_of(path))?;
                let names_folder =
                    file.is_text() && text::decode(&file.bytes).contains(&*folder.to_string_lossy());
                handin.files = neighbours::with_those_needed(&folder, &name, file);
                handin.named_in_full =
                    handin.files.keys().filter(|_| names_folder).map(|name| folder.join(name)).collect();
                handin.lone = Some(name);
                return Ok(handin);
            }
            handin.add_archive("", &name, &file.bytes, 1)?;
        } else {
            bail!("the submission {} is neither a file nor a folder", path.display());
        }
        handin.tidied()
    }

    /// Files, folders and archives, each under the name given, and nothing that lies beside them.
    pub fn gather<'a>(name: &str, parts: impl IntoIterator<Item = (&'a str, &'a Path)>) -> Result<Self> {
        let mut handin = Self { name: name.into(), ..Self::default() };
        for (name, path) in parts {
            if path.is_dir() {
                handin.add_folder(&path.canonicalize()?)?;
            } else {
                handin.add_from_disk(name.into(), path)?;
            }
        }
        handin.tidied()
    }

    /// The smallest program in a language, to try a toolchain with.
    pub fn trial(language: Language) -> Self {
        let (name, source) = recipe::trial_program(language);
        Self {
            files: [(name.into(), File { bytes: source.into(), executable: false })].into(),
            ..Self::default()
        }
    }

    fn count_entry(&mut self, path: &str) -> Result<(), Unusable> {
        self.entries_seen += 1;
        if self.entries_seen > MOST_ENTRIES || self.files.len() >= MOST_FILES {
            return Err(Unusable(t!("handin.too-many-files", limit = MOST_FILES)));
        }
        if path.split('/').count() > DEEPEST_FOLDER
            || path.len() > 1024
            || path.split('/').any(|part| part.len() > 255)
        {
            return Err(Unusable(t!("handin.too-deep", name = text::brief(path, 60))));
        }
        Ok(())
    }

    fn add_folder(&mut self, root: &Path) -> Result<()> {
        let wanted = |entry: &walkdir::DirEntry| {
            let foreign = || is_course_material(entry.path()) || entry.path().join("pyvenv.cfg").exists();
            entry.depth() == 0
                || !(is_clutter(&files::name_of(entry.path())) || entry.file_type().is_dir() && foreign())
        };
        for entry in WalkDir::new(root).into_iter().filter_entry(wanted) {
            let entry = entry.with_context(|| format!("cannot read {}", root.display()))?;
            let name = names::decode(entry.path().strip_prefix(root)?.as_os_str().as_bytes());
            self.count_entry(&name)?;
            if entry.path_is_symlink() {
                let Ok(target) = entry.path().canonicalize() else { continue };
                let inside = target.strip_prefix(root).map_err(|_| leads_out(&name))?;
                if inside
                    .ancestors()
                    .any(|folder| folder != Path::new("") && is_course_material(&root.join(folder)))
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
        let mut file =
            std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let executable = file.metadata()?.permissions().mode() & 0o100 != 0;
        self.add_file(name, executable, &mut file, 0)
    }

    fn add_file(
        &mut self,
        name: String,
        executable: bool,
        contents: &mut dyn Read,
        depth: usize,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        let read = contents.take(MOST_BYTES - self.bytes_read + 1).read_to_end(&mut bytes);
        if depth > 0 {
            read.map_err(|error| archive::unreadable(&name, error))?;
        } else {
            read.with_context(|| format!("cannot read {name}"))?;
        }
        self.bytes_read += bytes.len() as u64;
        if self.bytes_read > MOST_BYTES {
            bail!(Unusable(t!("handin.too-large", limit = format_size(MOST_BYTES))));
        }
        match archive::stem(&name) {
            // Under a folder of its own, so that sources beside an old hand-in zip win over its copies.
            Some(_) if let Err(cause) = archive::require_readable(&name, &bytes, 2 * MOST_BYTES) => {
                self.unreadable = Some(cause.downcast()?)
            }
            Some(_) => self.add_archive(&format!("{name}/"), &name, &bytes, depth + 1)?,
            None => drop(self.files.insert(name, File { bytes, executable })),
        }
        Ok(())
    }

    fn add_archive(&mut self, prefix: &str, archive_name: &str, bytes: &[u8], depth: usize) -> Result<()> {
        if depth > DEEPEST_ARCHIVE {
            bail!(Unusable(t!("handin.too-nested", limit = DEEPEST_ARCHIVE)));
        }
        archive::read(archive_name, Cursor::new(bytes), 2 * MOST_BYTES, |entry| {
            let climbs = entry.name.split('/').any(|part| part == "..");
            let name =
                archive::contained(&entry.name).filter(|_| !climbs).ok_or_else(|| leads_out(&entry.name))?;
            let name = format!("{prefix}{name}");
            self.count_entry(&name)?;
            match entry.contents {
                _ if name.split('/').any(is_clutter) => {}
                Contents::File(contents) => self.add_file(name, entry.executable, contents, depth)?,
                Contents::Link(target) => {
                    let target = archive::contained(&target).ok_or_else(|| leads_out(&name))?;
                    if let Some(file) = self.files.get(&format!("{prefix}{target}")).cloned() {
                        self.add_file(name, file.executable, &mut &file.bytes[..], depth)?;
                    }
                }
                Contents::Unreadable(cause) => bail!(archive::unreadable(archive_name, cause)),
                Contents::Folder => {}
            }
            Ok(())
        })
    }

    /// Without course material, virtual environments, files that are also folders, or folders that only wrap the rest.
    fn tidied(mut self) -> Result<Self> {
        let has_source =
            self.files.keys().any(|name| Language::of(name).is_some() && !super::is_header(name));
        if let Some(cause) = self.unreadable.take().filter(|_| !has_source) {
            bail!(cause);
        }
        let in_course = |name: &String| {
            [SETTINGS_FILE, GOLDEN_FILE, "pyvenv.cfg"]
                .iter()
                .find_map(|file| name.strip_suffix(file).map(String::from))
        };
        let foreign: Vec<_> =
            self.files.keys().filter_map(in_course).filter(|folder| folder.ends_with('/')).collect();
        let folders: std::collections::BTreeSet<String> = self
            .files
            .keys()
            .flat_map(|name| name.match_indices('/').map(|(end, _)| name[..end].into()))
            .collect();
        self.files.retain(|name, _| {
            !name.is_empty()
                && !folders.contains(name)
                && !foreign.iter().any(|folder| name.starts_with(folder))
        });
        while let Some((wrapper, _)) = self.files.keys().next().and_then(|name| name.split_once('/'))
            && let wrapper = format!("{wrapper}/")
            && self.files.keys().all(|name| name.starts_with(&wrapper))
        {
            self.files =
                self.files.into_iter().map(|(name, file)| (name[wrapper.len()..].into(), file)).collect();
        }
        Ok(self)
    }

    pub fn digest(&self) -> String {
        let parts = self.files.iter().flat_map(|(name, file)| {
            [name.as_bytes(), &file.bytes, if file.executable { b"x" } else { b"-" }]
        });
        files::digest(parts)
    }

    /// The names in its team file.
    pub fn team(&self) -> Vec<String> {
        let listed =
            self.files.iter().filter(|(name, _)| files::name_of(name).eq_ignore_ascii_case(TEAM_FILE));
        let Some((_, file)) = listed.min_by_key(|(name, _)| name.len()) else { return Vec::new() };
        let names = text::clean(&file.bytes);
        names
            .lines()
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .take(20)
            .map(|name| text::brief(name, 100))
            .collect()
    }
}

fn leads_out(name: &str) -> Unusable {
    Unusable(t!("handin.leads-out", name = text::brief(name, 80)))
}
