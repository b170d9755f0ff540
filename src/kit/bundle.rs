//! Files gathered in memory, to become a folder or a zip.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use zip::write::SimpleFileOptions;

use crate::course::{Case, Exercise, GOLDEN_FILE, INPUT_FILE, Tool};
use crate::files;
use crate::submission::Handin;

#[derive(Default)]
pub struct Bundle {
    /// Contents, and whether to set the run bit.
    pub files: BTreeMap<PathBuf, (Vec<u8>, bool)>,
    pub warnings: Vec<String>,
}

impl Bundle {
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), (contents.into(), false));
    }

    pub fn add_executable(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), (contents.into(), true));
    }

    pub(super) fn add_case(&mut self, exercise: &Exercise, case: &Case) -> Result<()> {
        exercise.golden(case)?;
        for name in [INPUT_FILE, GOLDEN_FILE] {
            self.add(Path::new("cases").join(&case.name).join(name), files::read(&case.folder.join(name))?);
        }
        Ok(())
    }

    /// A file or program that the exercise's settings name, with the files that it needs.
    pub(super) fn add_named(&mut self, exercise: &Exercise, path: &Path) -> Result<()> {
        let is_inside = path
            .components()
            .all(|part| matches!(part, std::path::Component::Normal(_) | std::path::Component::CurDir));
        ensure!(
            is_inside,
            "{} lies outside the exercise's folder; move it in, so that it can be shipped",
            path.display()
        );
        let source = exercise.folder.join(path);
        let base = if source.is_dir() { path } else { path.parent().unwrap_or(Path::new("")) };
        let needed = if source.is_dir() {
            files::read_tree(&source)?
        } else {
            Handin::read(&source)?.files.into_iter().map(|(name, file)| (name.into(), file.bytes)).collect()
        };
        for (name, bytes) in needed {
            self.add(Path::new("cases").join(&exercise.name).join(base).join(name), bytes);
        }
        Ok(())
    }

    /// What judging needs of the exercise's folder: its driver and its checker.
    pub(super) fn add_judges(&mut self, exercise: &Exercise) -> Result<()> {
        let checker = exercise.settings.checker.as_ref().and_then(Tool::program);
        exercise.settings.driver.iter().chain(checker).try_for_each(|path| self.add_named(exercise, path))
    }

    /// An older kit could still hold a case that is hidden now, so the folder must be empty.
    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        let in_use = std::fs::read_dir(folder)
            .is_ok_and(|entries| entries.flatten().any(|entry| entry.file_name() != ".git"));
        ensure!(
            !in_use,
            "{} is not empty, and nothing is overwritten; empty it (.git may stay), or choose another",
            folder.display()
        );
        for (path, (contents, executable)) in &self.files {
            files::write(&folder.join(path), contents)?;
            if *executable {
                files::make_executable(&folder.join(path))?;
            }
        }
        Ok(())
    }

    pub fn write_zip(&self, path: &Path) -> Result<()> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, (contents, executable)) in &self.files {
            let options =
                SimpleFileOptions::default().unix_permissions(if *executable { 0o755 } else { 0o644 });
            zip.start_file_from_path(name, options)?;
            zip.write_all(contents)?;
        }
        files::write(path, zip.finish()?.into_inner())
    }
}
