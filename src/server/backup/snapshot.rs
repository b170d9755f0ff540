//! A copy of the folder that no longer changes, made of hard links, since the server replaces files and edits none.
//!
//! It holds up no student. Instead, whatever names something is copied before what it names: a repository, the journal
//! and the database before the receipts, and records before their evidence. So the copy may have a receipt that its
//! database lacks, which each start mends, and never the reverse.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::folder::{BEFORE_UPGRADES, DATABASE, Folder, OWN};
use crate::git::STUDENTS;
use crate::git::backend::Repository;
use crate::{books, course, room};
use base::files;
use gradebook::received::{self, Inbox};
use gradebook::results::{self, CACHE, RECORDS, REVIEWS};

const PLACE: &str = ".tmp-backup";
const DEEPEST: usize = 200;

/// It is removed when this is dropped.
pub struct Snapshot<'f> {
    folder: &'f Folder,
    pub top: PathBuf,
    /// From the top of the folder: what is copied already, or never is.
    passed: HashSet<PathBuf>,
}

/// What a backup that was killed left. The caller has the turn.
pub fn remove_left_over(folder: &Folder) {
    let _ = fs::remove_dir_all(folder.own(PLACE));
}

fn own(name: &str) -> PathBuf {
    Path::new(OWN).join(name)
}

/// Caches, drafts and locks. The course's own files may have any name.
fn is_dispensable(inner: &Path) -> bool {
    let (name, is_own) = (files::name_of(inner), inner.parent() == Some(OWN.as_ref()));
    let is_working_file = name.ends_with(".lock") || name.starts_with(DATABASE) || name == BEFORE_UPGRADES;
    let is_temporary = name == CACHE || name == ".git" || name.starts_with(".tmp");
    (is_own && is_working_file) || (is_temporary && !inner.starts_with(own(course::PUBLISHED)))
}

/// As a marks file does, and git's log of a branch.
fn grows_in_place(path: &Path) -> bool {
    files::extension_of(path) == "csv" || path.to_string_lossy().contains(".git/logs/")
}

/// A file that has just been removed counts as copied.
fn link_or_copy(from: &Path, to: &Path) -> std::io::Result<()> {
    let is_linked = !from.is_symlink() && !grows_in_place(from) && fs::hard_link(from, to).is_ok();
    match is_linked || to.exists() {
        true => Ok(()),
        false => fs::copy(from, to).map(drop).or_else(unless_gone),
    }
}

fn unless_gone<T: Default>(error: std::io::Error) -> std::io::Result<T> {
    if error.kind() == ErrorKind::NotFound { Ok(T::default()) } else { Err(error) }
}

impl<'f> Snapshot<'f> {
    pub fn of(folder: &'f Folder) -> Result<Self> {
        remove_left_over(folder);
        let never = [room::HELD.into(), own(super::LAST), own(course::PASSED)];
        let mut snapshot = Self { folder, top: folder.own(PLACE), passed: never.into() };
        fs::create_dir_all(snapshot.top.join(OWN))?;
        let _no_publishing = course::take_turn(folder)?;
        snapshot.add_repositories()?;
        snapshot.add_results()?;
        snapshot.add_receipts()?;
        Ok(snapshot)
    }

    pub fn bytes(&self) -> Result<u64> {
        let mut bytes = 0;
        for entry in WalkDir::new(&self.top) {
            let about = entry?.metadata()?;
            bytes += if about.is_file() { about.len() } else { 0 };
        }
        Ok(bytes)
    }

    /// Each between two pushes.
    fn add_repositories(&mut self) -> Result<()> {
        let students = self.names_in(&own(STUDENTS))?;
        for inner in students.into_iter().chain([own(course::REPOSITORY)]) {
            let path = self.folder.out.join(&inner);
            if path.join("HEAD").exists() {
                let _held = Repository { path }.hold()?;
                self.add(&inner)?;
            }
        }
        self.passed.insert(own(STUDENTS));
        Ok(())
    }

    /// All that is left but the receipts, between two writings of the gradebook, which alone remove evidence.
    fn add_results(&mut self) -> Result<()> {
        let (folder, received) = (self.folder, PathBuf::from(received::FOLDER));
        let (_turn, _no_other_command) = (books::take_turn(folder)?, results::lock(&folder.out)?);
        for journal in self.names_in(REVIEWS.as_ref())? {
            self.add_journal(&journal)?;
        }
        folder.db.copy_to(&self.top.join(own(DATABASE)))?;
        let latest = folder.db.read(course::latest_number)?.context("nothing is published yet")?;
        let is_old = |edition: &PathBuf| files::name_of(edition) != latest.to_string();
        self.passed.extend(self.names_in(&own(course::PUBLISHED))?.into_iter().filter(is_old));
        for assignment in self.names_in("".as_ref())?.iter().filter(|name| **name != received) {
            self.add(&assignment.join(RECORDS))?;
        }
        self.passed.insert(received.clone());
        self.add("".as_ref())?;
        self.passed.remove(&received);
        Ok(())
    }

    /// A file of it gets a new name as it grows, so the folder is listed until it shows nothing new.
    fn add_journal(&mut self, journal: &Path) -> Result<()> {
        loop {
            let mut new = self.names_in(journal)?;
            new.retain(|file| !self.passed.contains(file));
            if new.is_empty() {
                self.passed.extend(self.top.join(journal).exists().then(|| journal.into()));
                return Ok(());
            }
            new.iter().try_for_each(|file| self.add(file))?;
        }
    }

    /// A listing may show a new receipt and miss its files.
    fn add_receipts(&mut self) -> Result<()> {
        self.add(received::FOLDER.as_ref())?;
        let inbox = Inbox::of(&self.top);
        for assignment in inbox.assignments() {
            for id in inbox.ids(&assignment)? {
                let packed = Path::new(received::FOLDER).join(&assignment).join(format!("{id}.zip"));
                self.copy(&packed)?;
                let receipt = packed.with_extension("json");
                if !self.top.join(&packed).exists() && !self.folder.out.join(&receipt).exists() {
                    fs::remove_file(self.top.join(receipt))?;
                }
            }
        }
        Ok(())
    }

    /// Empty for what is no folder.
    fn names_in(&self, inner: &Path) -> Result<Vec<PathBuf>> {
        let path = self.folder.out.join(inner);
        if !path.is_dir() {
            return Ok(Vec::new());
        }
        let list = || fs::read_dir(&path)?.map(|entry| Ok(inner.join(entry?.file_name()))).collect();
        let names: std::io::Result<Vec<_>> = list();
        let names = names.or_else(unless_gone).with_context(|| format!("cannot list {}", path.display()))?;
        Ok(names.into_iter().filter(|name| !is_dispensable(name)).collect())
    }

    fn add(&mut self, inner: &Path) -> Result<()> {
        if self.folder.out.join(inner).exists() {
            fs::create_dir_all(self.top.join(inner.parent().unwrap_or(inner)))?;
            self.copy(inner)?;
        }
        self.passed.insert(inner.into());
        Ok(())
    }

    /// It follows links, since what they lead to will not be on another machine.
    fn copy(&self, inner: &Path) -> Result<()> {
        let (from, to) = (self.folder.out.join(inner), self.top.join(inner));
        let failure = || format!("cannot copy {}", from.display());
        if self.passed.contains(inner) {
            return Ok(());
        }
        if from.is_dir() {
            ensure!(inner.iter().count() < DEEPEST, "{} is too deep; remove the link in it", from.display());
            fs::create_dir_all(&to).with_context(failure)?;
            return self.names_in(inner)?.iter().try_for_each(|name| self.copy(name));
        }
        if from.is_file() { link_or_copy(&from, &to).with_context(failure) } else { Ok(()) }
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        remove_left_over(self.folder);
    }
}
