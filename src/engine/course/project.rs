//! What `prepare` is given: the teacher's line, and the teacher's files.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::input_files;
use super::manager::{MANAGERS, MANAGERS_TEXT, Manager};
use base::{files, paths, shell};
use sandbox::InputFile;

/// What a teacher's own installing leaves among the provided files.
pub const INSTALLED: [&str; 4] = ["node_modules", "target", "venv", ".venv"];

pub struct Project {
    pub line: String,
    /// The provided files, with those at [`paths_beside`].
    pub files: Arc<Vec<InputFile>>,
    pub managers: Vec<&'static Manager>,
    /// The names of what students hand in, if a manager must know them.
    pub sources: Vec<String>,
}

impl Hash for Project {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { line, files, sources, managers: _ } = self;
        (line, files, sources, MANAGERS_TEXT).hash(state);
    }
}

impl Project {
    pub(super) fn new(line: &str, files: Arc<Vec<InputFile>>, sources: &[String]) -> Self {
        let mut managers = MANAGERS.values().filter(|manager| manager.is_called_by(line)).collect_vec();
        // A script of the teacher's may be what calls it.
        if managers.is_empty() {
            let has_list = |manager: &&Manager| files.iter().any(|file| manager.lists.matches(&file.name));
            managers.extend(MANAGERS.values().filter(has_list));
        }
        let are_needed = managers.iter().any(|manager| manager.before.contains("GABARITO_SOURCES"));
        let sources = if are_needed { sources.into() } else { Vec::new() };
        Self { line: line.into(), files, managers, sources }
    }

    /// Each with the Debian package that has it.
    pub fn needs(&self) -> impl Iterator<Item = (&String, &String)> {
        self.managers.iter().flat_map(|manager| &manager.needs)
    }

    pub fn is_list(&self, path: &str) -> bool {
        self.managers.iter().any(|manager| manager.lists.matches(paths::name_of(path)))
    }

    pub fn is_steered_by(&self, path: &str) -> bool {
        self.managers.iter().any(|manager| manager.is_steered_by(paths::name_of(path)))
    }
}

/// The project's files that lie beside `exercise.toml`, and those there that `line` names. Where neither that folder
/// nor the provided one has any, those beside `course.toml`. Each is from the exercise's `folder`.
pub(super) fn paths_beside(line: &str, folder: &Path, provided: Option<&Path>) -> Vec<PathBuf> {
    let named = shell::commands(line).concat();
    let named = named.iter().filter_map(|word| paths::contained(word)).collect_vec();
    let found_in = |folder: &Path| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let names = entries.map(|entry| files::name_of(entry.path()));
        let own = names.filter(|name| MANAGERS.values().any(|manager| manager.is_steered_by(name)));
        let paths = own.chain(named.iter().cloned()).filter(|path| folder.join(path).is_file());
        paths.sorted().dedup().map(PathBuf::from).collect_vec()
    };
    let own = found_in(folder);
    if own.is_empty() && provided.is_none_or(|provided| found_in(provided).is_empty()) {
        return found_in(files::folder_of(folder)).iter().map(|path| Path::new("..").join(path)).collect();
    }
    own
}

/// Adds the files at `beside` to `provided`, which wins.
pub(super) fn add_beside(provided: &mut Vec<InputFile>, folder: &Path, beside: &[PathBuf]) -> Result<()> {
    for path in beside {
        let place = path.strip_prefix("..").unwrap_or(path).to_string_lossy();
        if !provided.iter().any(|file| file.name == place) {
            provided.extend(input_files::read_as(&folder.join(path), &place)?);
        }
    }
    Ok(())
}
