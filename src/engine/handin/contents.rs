//! The files of a hand-in.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::course::{CASE_FILE, GOLDEN_FILE, SETTINGS_FILE};
use base::files;
use base::messages::Message;
use base::{encoding, notebook, paths, text};
pub use syntax::LARGEST_SOURCE;
use syntax::{Language, Languages, Source, Unit};

/// Names the team's members, one a line.
pub const TEAM_FILE: &str = "TEAM.txt";

/// Editors' and tools' folders.
pub const CLUTTER: [&str; 8] =
    ["__MACOSX", "__pycache__", "compiled", "node_modules", "target", "venv", "site-packages", "CMakeFiles"];
/// A folder with one of these is an exercise, a case or a virtual environment, and no part of a program.
pub(super) const MARKS_OF_FOREIGN_FOLDER: [&str; 4] = [SETTINGS_FILE, GOLDEN_FILE, CASE_FILE, "pyvenv.cfg"];

#[derive(Clone, PartialEq, Hash)]
pub struct File {
    pub bytes: Arc<[u8]>,
    pub executable: bool,
}

#[derive(Default, Clone, Hash)]
pub struct Handin {
    /// The name of the file, folder or archive.
    pub name: String,
    /// By relative path.
    pub files: BTreeMap<String, File>,
    /// The folders around all of `files`, which are no part of their paths.
    pub wrapper: String,
    /// The file that was named, when it was a single one. The others are neighbours that it needs.
    pub lone: Option<String>,
    /// The originals of those neighbours, when a script starts them by their absolute paths.
    pub named_in_full: Vec<PathBuf>,
    pub unread: Vec<Unread>,
    /// The exercise's `folder`, if the hand-in has none of that name.
    pub missing_folder: Option<String>,
}

/// A part of a hand-in that could not be read.
#[derive(Clone, Hash)]
pub struct Unread {
    /// With its wrapper. Empty for all that lies past a limit.
    pub path: String,
    pub reason: Message,
}

pub fn is_clutter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..") || CLUTTER.contains(&name)
}

pub(super) fn is_foreign(folder: &Path) -> bool {
    MARKS_OF_FOREIGN_FOLDER.iter().any(|name| folder.join(name).exists())
}

impl File {
    pub fn of_text(text: &str) -> Self {
        Self { bytes: text.as_bytes().into(), executable: false }
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = files::read(path)?.into();
        Ok(Self { bytes, executable: files::has_run_bit(path.metadata()?.permissions().mode()) })
    }

    pub fn is_text(&self) -> bool {
        encoding::is_text(&self.bytes)
    }

    /// Whether it is small enough. A notebook's outputs do not count.
    pub fn may_be_source(&self, path: &str) -> bool {
        self.bytes.len() as u64 <= LARGEST_SOURCE || notebook::is_named_as_one(path)
    }

    /// An executable, an object file or a library, for any system.
    pub fn is_machine_code(&self) -> bool {
        let marks: [&[u8]; 5] = [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<arch>\n"];
        !self.is_text() && marks.iter().any(|mark| self.bytes.starts_with(mark))
    }
}

impl Handin {
    pub(crate) fn of_one_file(name: &str, text: &str) -> Self {
        let files = [(name.into(), File::of_text(text))].into();
        Self { files, lone: Some(name.into()), ..Self::default() }
    }

    /// Its files in a known language, but for those too large to read.
    fn source_files<'a>(
        &'a self,
        languages: &'a Languages,
    ) -> impl Iterator<Item = (&'a str, &'a Arc<Language>, &'a [u8])> {
        let is_cpp = |language: &&Arc<Language>| language.conventions().extends_c;
        let cpp = self.files.keys().filter_map(|path| languages.of_name(path)).find(is_cpp);
        let readable = self.files.iter().filter(|(path, file)| file.may_be_source(path));
        readable.filter_map(move |(path, file)| {
            let language = languages.of_file(path, &file.bytes)?;
            // Beside C++, a `.h` may hold classes.
            let shared_header = cpp.filter(|_| language.is_c_family() && language.is_header(path));
            Some((path.as_str(), shared_header.unwrap_or(language), &*file.bytes))
        })
    }

    pub fn units(&self, languages: &Languages) -> Vec<Unit> {
        self.source_files(languages).map(|(path, language, bytes)| Unit::new(path, language, bytes)).collect()
    }

    pub fn sources(&self, languages: &Languages) -> Vec<Source> {
        let files = self.source_files(languages);
        files.map(|(path, language, bytes)| Source::new(path, language, bytes)).collect()
    }

    /// The names in its team file.
    pub fn team(&self) -> Vec<String> {
        let listed =
            self.files.iter().filter(|(name, _)| paths::name_of(name).eq_ignore_ascii_case(TEAM_FILE));
        let Some((_, file)) = listed.min_by_key(|(name, _)| name.len()) else { return Vec::new() };
        let names = text::clean(&file.bytes);
        let names = names.lines().map(str::trim).filter(|name| !name.is_empty());
        names.take(20).map(|name| text::brief(name, 100)).collect()
    }
}
