//! The folder that a program is built in: the hand-in's files, with the provided ones laid over them.

use std::collections::BTreeMap;
use std::path::Path;

use super::choice::Choice;
use super::{commands, packages};
use crate::course::{Commands, ProgramSettings};
use crate::handin::{File, Handin};
use base::{files, notebook, paths, shell, text};
use sandbox::InputFile;
use syntax::{Unit, shebang};

#[derive(Clone, Default, Hash)]
pub struct Layout {
    pub files: BTreeMap<String, File>,
    /// The sources among `files`, by their paths there. Their text is what will be written.
    pub units: Vec<Unit>,
    /// For each of the student's files, its path in the hand-in.
    pub origins: BTreeMap<String, String>,
    /// The folder that the exercise's own paths start from.
    pub home: String,
    /// Where the student's main file now is.
    pub chosen: String,
    /// Something other than `{main}` and `{sources}` may name a file, capitals and all.
    pub keeps_endings: bool,
    /// The main file is run cell by cell.
    pub has_cells: bool,
}

impl Layout {
    pub fn new(
        handin: &Handin,
        units: &[Unit],
        choice: &Choice,
        settings: &ProgramSettings,
        own: &Commands,
        provided: &[InputFile],
    ) -> Self {
        let main = units.iter().find(|unit| unit.path() == choice.path);
        let restored = main
            .and_then(|main| packages::missing_folder(handin, main))
            .unwrap_or_else(|| missing_folder(handin, choice, settings, own, provided));
        let chosen = paths::join(restored, &choice.path);
        let home = home_of(&chosen, settings, provided).into();
        let keeps_endings = own.lines().any(|line| !commands::names_program(line));
        let mut layout = Self { home, chosen, keeps_endings, ..Self::default() };
        for (path, file) in &handin.files {
            if !is_leftover(handin, choice, path, file) {
                layout.add_handed_in(restored, path, file, units);
            }
        }
        layout.lay_over(provided, settings);
        layout.take_cells(settings, own);
        layout
    }

    /// Puts the hand-in's file at `path` under `folder`. `units` are the hand-in's sources.
    pub fn add_handed_in(&mut self, folder: &str, path: &str, file: &File, units: &[Unit]) {
        let place = paths::join(folder, path);
        self.add(&place, file.clone(), units.iter().find(|unit| unit.path() == path).cloned());
        self.origins.insert(place, path.into());
    }

    pub fn add(&mut self, path: &str, file: File, unit: Option<Unit>) {
        self.files.insert(path.into(), file);
        if let Some(mut unit) = unit {
            unit.source.path = path.into();
            self.units.push(unit);
        }
    }

    /// The teacher's copy wins, in any letter case.
    pub fn lay_over(&mut self, provided: &[InputFile], settings: &ProgramSettings) {
        let as_file = |file: &InputFile| {
            Some(File { bytes: file.bytes.as_deref()?.into(), executable: file.executable })
        };
        let placed =
            provided.iter().filter_map(|file| Some((paths::join(&self.home, &file.name), as_file(file)?)));
        let teachers = Handin { files: placed.collect(), ..Handin::default() };
        let mut units = teachers.units(&settings.languages);
        for (path, file) in teachers.files {
            let is_nested = |other: &str| paths::is_inside(other, &path) || paths::is_inside(&path, other);
            self.remove(|other| other.eq_ignore_ascii_case(&path) || is_nested(other));
            let unit =
                units.iter().position(|unit| unit.path() == path).map(|index| units.swap_remove(index));
            self.add(&path, file, unit);
        }
    }

    pub fn remove(&mut self, is_removed: impl Fn(&str) -> bool) {
        self.files.retain(|path, _| !is_removed(path));
        self.origins.retain(|path, _| !is_removed(path));
        self.units.retain(|unit| !is_removed(unit.path()));
    }

    pub fn remove_all(&mut self, paths: &[String]) {
        self.remove(|path| paths.iter().any(|removed| removed == path));
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.units.iter().position(|unit| unit.path() == path)
    }

    pub fn unit(&self, path: &str) -> Option<&Unit> {
        self.index_of(path).map(|index| &self.units[index])
    }

    /// Those of `members` that are the student's, as they are among the hand-in's `units`.
    pub fn as_handed_in(&self, members: &[usize], units: &[Unit]) -> Vec<Unit> {
        let paths = members.iter().filter_map(|&member| self.origins.get(self.units[member].path()));
        paths.filter_map(|path| units.iter().find(|unit| unit.path() == path)).cloned().collect()
    }

    /// Whether the file at `path` is one of `units`, which have their paths in the hand-in.
    pub fn is_among(&self, path: &str, units: &[Unit]) -> bool {
        self.origins.get(path).is_some_and(|origin| units.iter().any(|unit| unit.path() == origin))
    }

    /// Empty if it is no source.
    pub fn text_of(&self, path: &str) -> &str {
        self.unit(path).map_or("", |unit| &unit.source.text)
    }

    pub fn is_provided(&self, path: &str) -> bool {
        !self.origins.contains_key(path)
    }

    /// Does nothing if another file is there.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.files.contains_key(to) {
            return;
        }
        if let Some(file) = self.files.remove(from) {
            self.files.insert(to.into(), file);
        }
        if let Some(origin) = self.origins.remove(from) {
            self.origins.insert(to.into(), origin);
        }
        if let Some(index) = self.index_of(from) {
            self.units[index].source.path = to.into();
        }
        if self.chosen == from {
            self.chosen = to.into();
        }
    }

    /// Whether `folder` holds what a command means by `word`: a file, a folder or a pattern.
    pub fn holds(&self, folder: &str, word: &str) -> bool {
        let Some(path) = paths::contained(&paths::join(folder, word)).filter(|path| path != folder) else {
            return false;
        };
        if !word.contains('*') {
            return self.files.keys().any(|file| *file == path || paths::is_inside(file, &path));
        }
        let pattern =
            globset::GlobBuilder::new(word.trim_start_matches("./")).literal_separator(true).build();
        let Ok(pattern) = pattern.map(|pattern| pattern.compile_matcher()) else { return false };
        let mut inside = self.files.keys().filter(|file| paths::is_inside(file, folder));
        inside.any(|file| pattern.is_match(paths::relative(file, folder)))
    }

    /// The source that is written in place of the file. A notebook stays as it came, for the tools that read one.
    fn rewritten(&self, path: &str) -> Option<&Unit> {
        self.unit(path).filter(|_| !notebook::is_named_as_one(path))
    }

    /// Each file, as a case would give it.
    pub fn copies(&self) -> Vec<InputFile> {
        let copy = |(name, file): (&String, &File)| {
            let bytes = self.rewritten(name).map_or(&*file.bytes, |unit| unit.source.text.as_bytes());
            let executable = file.executable || file.bytes.starts_with(b"#!");
            InputFile { executable, ..InputFile::plain(name, bytes) }
        };
        self.files.iter().map(copy).collect()
    }

    /// Code is written as clean UTF-8, and data as it came.
    pub fn write(&self, root: &Path) -> anyhow::Result<()> {
        for (name, file) in &self.files {
            let (path, unit) = (root.join(name), self.rewritten(name));
            let is_script = shebang(&file.bytes).is_some() || unit.is_some_and(|unit| unit.language.script);
            let is_code =
                is_script || *name == self.chosen || paths::name_of(name).eq_ignore_ascii_case("makefile");
            std::fs::create_dir_all(files::folder_of(&path))?;
            match unit {
                Some(unit) => std::fs::write(&path, &unit.source.text)?,
                None if is_code && file.is_text() => std::fs::write(&path, &*text::clean(&file.bytes))?,
                None => std::fs::write(&path, &file.bytes)?,
            }
            if file.executable || is_script || *name == self.chosen {
                files::make_executable(&path)?;
            }
        }
        self.name_of_cells(&self.chosen).map_or(Ok(()), |name| self.write_cells(root, name))
    }
}

/// A stale product of an earlier build must not stand in for the sources.
fn is_leftover(handin: &Handin, choice: &Choice, path: &str, file: &File) -> bool {
    let language = &choice.language;
    let is_built_here = language.is_listed() && !language.script && handin.lone.is_none();
    path != choice.path
        && (language.leftovers.contains(&files::extension_of(path))
            || (is_built_here && file.is_machine_code()))
}

/// A hand-in that is only `src/` is read without that folder, and the exercise may need it back.
fn missing_folder<'a>(
    handin: &'a Handin,
    choice: &Choice,
    settings: &'a ProgramSettings,
    own: &Commands,
    provided: &[InputFile],
) -> &'a str {
    let declared = settings.wanted_file().map_or("", paths::folder_of);
    if !declared.is_empty() {
        return match paths::folder_of(&choice.path) {
            "" => declared,
            folder => paths::before(declared, folder).unwrap_or_default(),
        };
    }
    let wrapper = paths::name_of(&handin.wrapper);
    let mut named =
        own.lines().flat_map(shell::commands).flatten().chain(provided.iter().map(|file| file.name.clone()));
    let is_named =
        !wrapper.is_empty() && named.any(|path| paths::is_inside(path.trim_start_matches("./"), wrapper));
    if is_named { wrapper } else { "" }
}

/// The main file's folder, or the one above it where the exercise puts that file in a subfolder.
fn home_of<'a>(chosen: &'a str, settings: &ProgramSettings, provided: &[InputFile]) -> &'a str {
    let folder = paths::folder_of(chosen);
    let declared = settings.wanted_file().map(paths::folder_of);
    let mirrored = provided.iter().filter(|file| file.bytes.is_none()).map(|folder| folder.name.as_str());
    let subfolders = declared.into_iter().chain(mirrored).filter(|subfolder| !subfolder.is_empty());
    let homes = subfolders.filter_map(|subfolder| paths::before(folder, subfolder));
    homes.min_by_key(|home| home.len()).unwrap_or(folder)
}
