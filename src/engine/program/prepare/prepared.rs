//! What `prepare` made, as builds and runs get it: by links, and never to write to.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::installing::PROJECT_FOLDER;
use crate::course::{Manager, Project};
use crate::program::Toolchain;
use crate::program::user_packages::matching;
use base::fault::{Blame, Result};
use base::{files, paths};
use sandbox::Command;

/// In a folder that a build writes into, a file up to this size is copied. Larger ones are only ever replaced whole.
const LARGEST_COPIED: u64 = 64 << 10;

pub struct Prepared {
    /// No two installations have the same.
    pub folder: PathBuf,
    managers: Vec<&'static Manager>,
    tools: Vec<Toolchain>,
    /// The outermost files and folders that the line added to the project.
    results: Vec<String>,
    package_paths: Vec<(&'static str, String)>,
}

impl Prepared {
    pub(super) fn at(folder: PathBuf, project: &Project, tools: Vec<Toolchain>) -> Result<Self> {
        let top = folder.join(PROJECT_FOLDER);
        let (mut results, mut walk) = (Vec::new(), WalkDir::new(&top).min_depth(1).into_iter());
        while let Some(entry) = walk.next() {
            let entry = entry.blame_machine()?;
            let path = entry.path().strip_prefix(&top).blame_machine()?.to_string_lossy().into_owned();
            if !project.files.iter().any(|file| file.name == path || paths::is_inside(&file.name, &path)) {
                results.push(path);
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            }
        }
        let mut package_paths = Vec::new();
        for (variable, pattern) in project.managers.iter().flat_map(|&manager| &manager.paths) {
            let places = matching(&folder, pattern).into_iter();
            package_paths.extend(places.map(|place| (variable.as_str(), place.to_string_lossy().into())));
        }
        Ok(Self { folder, managers: project.managers.clone(), tools, results, package_paths })
    }

    fn tool_folders(&self) -> impl Iterator<Item = PathBuf> {
        let all = self.managers.iter().flat_map(|manager| &manager.tools);
        all.map(|path| self.folder.join(path)).filter(|folder| folder.is_dir())
    }

    /// One that it installed, which comes before the machine's.
    pub fn tool(&self, name: &str) -> Option<Toolchain> {
        let path = self.tool_folders().map(|folder| folder.join(name)).find(|path| path.is_file())?;
        Some(Toolchain::at(name, path))
    }

    pub fn lend_to(&self, command: &mut Command) {
        let folder = self.folder.to_string_lossy();
        command.search_path.splice(0..0, self.tool_folders());
        command.package_paths.splice(0..0, self.package_paths.iter().cloned());
        self.tools.iter().for_each(|tool| tool.lend_to(command));
        command.readable.push(self.folder.clone());
        command.env.push(("GABARITO_PREPARED".into(), folder.to_string()));
        for manager in &self.managers {
            command.readable.extend(manager.reads.iter().cloned());
            let variables = manager.env.iter();
            command
                .env
                .extend(variables.map(|(name, value)| (name.clone(), value.replace("{prepared}", &folder))));
        }
    }

    /// Makes the results appear in the folder that a program is built in. Returns those that a run should find too.
    pub fn link_into(&self, home: &Path) -> io::Result<Vec<PathBuf>> {
        let mut at_top = Vec::new();
        for result in &self.results {
            let (original, place) = (self.folder.join(PROJECT_FOLDER).join(result), home.join(result));
            if self.managers.iter().any(|manager| manager.written.contains(result)) {
                mirror(&original, &place)?;
                continue;
            }
            link_over(&original, &place)?;
            at_top.extend((!result.contains('/')).then_some(place));
        }
        Ok(at_top)
    }
}

/// What is prepared wins over the student's. Where both have a folder, it holds the files of both.
fn link_over(original: &Path, place: &Path) -> io::Result<()> {
    if original.is_dir() && place.is_dir() {
        let mut entries = fs::read_dir(original)?;
        return entries.try_for_each(|entry| {
            let entry = entry?;
            link_over(&entry.path(), &place.join(entry.file_name()))
        });
    }
    if place.exists() {
        fs::remove_dir_all(place).or_else(|_| fs::remove_file(place))?;
    }
    fs::create_dir_all(files::folder_of(place))?;
    symlink(original, place)
}

/// With the same times, by which a build tells that nothing there needs compiling again.
fn mirror(original: &Path, copy: &Path) -> io::Result<()> {
    for entry in WalkDir::new(original) {
        let entry = entry?;
        let place = copy.join(entry.path().strip_prefix(original).map_err(io::Error::other)?);
        let about = entry.path().symlink_metadata()?;
        if about.is_dir() {
            fs::create_dir_all(place)?;
        } else if about.is_file() && about.len() <= LARGEST_COPIED {
            fs::copy(entry.path(), &place)?;
            File::open(place)?.set_modified(about.modified()?)?;
        } else {
            symlink(entry.path(), place)?;
        }
    }
    Ok(())
}
