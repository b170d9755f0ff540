//! A student's repository, and its branch `course`, on which new weeks and mends arrive.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::backend::Repository;
use super::handouts::{self, STORES};
use super::importing::Commit;
use crate::folder::Folder;
use crate::marks::{Enrolled, Given};
use base::{digest, files, text};
use engine::handin::File;

/// The folder of their repositories.
pub const STUDENTS: &str = "git/students";
pub const COURSE: &str = "course";
pub const MAIN: &str = "main";
/// Something in this folder changes with each commit of the branch.
pub const SETTINGS_FOLDER: &str = ".gabarito";
/// In the bare repository: the digest of what the branch holds.
const GIVEN_FILE: &str = "gabarito-given";

/// What the branch should hold now.
pub struct Due {
    /// Each folder's tree.
    folders: BTreeMap<String, String>,
    top: BTreeMap<PathBuf, File>,
    digest: String,
}

pub fn repository_of(folder: &Folder, key: &str) -> PathBuf {
    let name = format!("{}-{}.git", text::file_stem(key), &digest::of_parts([key])[..8]);
    folder.own(STUDENTS).join(name)
}

/// Each served assignment that has opened for them, by its folder's name, which is the same in every section.
pub fn folders_of(student: &Enrolled) -> Result<Vec<(String, Given<'_>)>> {
    let (term, served) =
        (&student.current.edition.term, student.all_given()?.into_iter().filter(Given::is_served));
    Ok(served.map(|given| (term.column_of(given.name()).to_owned(), given)).collect())
}

impl Due {
    pub fn to(student: &Enrolled) -> Result<Self> {
        let (edition, mut folders) = (&student.current.edition, BTreeMap::new());
        for (folder, given) in folders_of(student)? {
            folders.extend(handouts::tree_of(&edition.folder, given.name())?.map(|tree| (folder, tree)));
        }
        let names = Vec::from_iter(folders.keys().map(String::as_str));
        let top = author::kit::top_of_repository(&student.app.link(""), &names, edition.lang);
        Ok(Self { digest: digest::of_hashed(&(&folders, &top)), folders, top })
    }

    pub fn is_in(&self, repository: &Repository) -> bool {
        std::fs::read_to_string(repository.path.join(GIVEN_FILE)).is_ok_and(|given| given == self.digest)
    }

    /// A folder that is no longer given stays, since the student's work may be in it. `main` is made with the first
    /// commit, and never moved.
    pub fn commit_to(&self, repository: &Repository) -> Result<()> {
        let _held = repository.hold()?;
        if self.is_in(repository) {
            return Ok(());
        }
        self.borrow_stores(repository)?;
        let parent = repository.tip(COURSE);
        let message = if parent.is_some() { "Update the course" } else { "Start the course" };
        let mut commit = Commit::on(COURSE, parent.as_deref(), message);
        self.top.iter().for_each(|(path, file)| commit.add_file(&path.to_string_lossy(), file));
        self.folders.iter().for_each(|(name, tree)| commit.add_folder(name, tree));
        commit.add_file(&format!("{SETTINGS_FOLDER}/version"), &File::of_text(&format!("{}\n", self.digest)));
        commit.save(repository, repository.tip(MAIN).is_none().then_some(MAIN))?;
        files::write(&repository.path.join(GIVEN_FILE), &self.digest)
    }

    /// By relative paths, so that the server's folder can be moved.
    fn borrow_stores(&self, repository: &Repository) -> Result<()> {
        let list = repository.path.join("objects/info/alternates");
        let earlier = if list.exists() { files::read_text(&list)? } else { String::new() };
        let mut lines: BTreeSet<_> = earlier.lines().map(|line| format!("{line}\n")).collect();
        lines.extend(self.folders.values().map(|tree| format!("../../../{STORES}/{tree}\n")));
        files::write_durably(&list, String::from_iter(lines))
    }
}
