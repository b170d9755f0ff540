//! The course's repository. Teachers push to `main`, and the branch `published` has a commit for each edition.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use super::copying;
use super::history::{self, Signature};
use crate::folder::Folder;
use crate::git::backend::{Mode, Objects, Repository};
use crate::limits::LARGEST_COURSE;
use base::{files, text};
use engine::handin::File;

/// In its address, where a student's repository has their id.
pub const NAME: &str = "course";
pub const FOLDER: &str = "course.git";
pub const MAIN: &str = "main";
pub const PUBLISHED: &str = "published";
/// Holds a new commit until its edition is published.
pub const DRAFT: &str = "refs/gabarito/draft";
const DEEPEST: usize = 64;

pub struct CourseRepository {
    pub git: Repository,
    /// The commit of the latest edition, unless it is lost.
    pub published: Option<String>,
}

/// A commit, being written out as files.
struct Checkout<'c> {
    objects: Objects,
    top: &'c Path,
    bytes: u64,
    count: usize,
    /// Each with its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, Vec<u8>)>,
}

/// As `git fast-import` reads it.
fn quoted(path: &Path) -> String {
    let escaped: String = path.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"")
}

impl CourseRepository {
    pub fn open(folder: &Folder) -> Result<Self> {
        let mut repository = Self { git: Repository::at(folder.own(FOLDER))?, published: None };
        repository.published =
            folder.db.read(history::latest_commit)?.filter(|commit| repository.has(commit));
        Ok(repository)
    }

    pub fn has(&self, commit: &str) -> bool {
        self.git.run(&["cat-file", "-e", commit], b"").is_ok()
    }

    fn includes(&self, later: &str, earlier: &str) -> bool {
        later == earlier || self.git.run(&["merge-base", "--is-ancestor", earlier, later], b"").is_ok()
    }

    /// The commit of `main`, if it has anything that is not published.
    pub fn pushed(&self) -> Option<String> {
        self.git.tip(MAIN).filter(|main| !self.published.as_ref().is_some_and(|own| self.includes(own, main)))
    }

    /// Whether publishing it would undo no edition.
    pub fn is_up_to_date(&self, commit: &str) -> bool {
        self.published.as_ref().is_none_or(|published| self.includes(commit, published))
    }

    pub fn subject_of(&self, commit: &str) -> Result<String> {
        let subject = self.git.run(&["log", "-1", "--format=%s", commit], b"")?;
        Ok(text::brief(subject.trim_ascii(), 200))
    }

    /// Moves the branches to the latest edition. `main` stays where it is if that would lose what was pushed.
    pub fn follow(&self) -> Result<()> {
        let Some(commit) = &self.published else { return Ok(()) };
        let _held = self.git.hold()?;
        for branch in [PUBLISHED].into_iter().chain(self.pushed().is_none().then_some(MAIN)) {
            if self.git.tip(branch).as_ref() != Some(commit) {
                self.git.run(&["update-ref", &format!("refs/heads/{branch}"), commit], b"")?;
            }
        }
        Ok(())
    }

    /// A commit of `source`, after the published one, whose copy is `before`. Files that no edition uses stay in it.
    pub fn commit(&self, source: &Path, before: Option<&Path>, signature: &Signature) -> Result<String> {
        let changed = before.map(|before| copying::differing(before, source)).transpose()?;
        if let Some(same) = self.published.clone().filter(|_| changed.as_ref().is_some_and(Vec::is_empty)) {
            return Ok(same);
        }
        let (author, time) =
            (text::visible(&signature.author).replace(['<', '>'], ""), Timestamp::now().as_second());
        let why = if signature.why.is_empty() { "Publish the course" } else { &signature.why };
        let mut script =
            format!("commit {DRAFT}\ncommitter {author} <> {time} +0000\ndata {}\n{why}\n", why.len())
                .into_bytes();
        self.published.iter().try_for_each(|parent| writeln!(script, "from {parent}"))?;
        changed.iter().flatten().try_for_each(|path| writeln!(script, "D {}", quoted(path)))?;
        for path in files::list_tree(source)? {
            let File { bytes, executable } = File::read(&source.join(&path))?;
            let mode = if executable { 755 } else { 644 };
            writeln!(script, "M {mode} inline {}\ndata {}", quoted(&path), bytes.len())?;
            script.extend_from_slice(&bytes);
        }
        let _held = self.git.hold()?;
        self.git.run(&["fast-import", "--quiet", "--force"], &script)?;
        Ok(String::from_utf8(self.git.run(&["rev-parse", DRAFT], b"")?)?.trim().into())
    }

    /// Into an empty folder, whose path has no link. No link that it makes leads out of that.
    pub fn check_out(&self, commit: &str, top: &Path) -> Result<()> {
        let mut checkout =
            Checkout { objects: Objects::open(self.git.git())?, top, bytes: 0, count: 0, links: Vec::new() };
        checkout.write_tree(commit, Path::new(""))?;
        for (link, target) in &checkout.links {
            std::os::unix::fs::symlink(OsStr::from_bytes(target), top.join(link))?;
        }
        for (link, _) in &checkout.links {
            let is_inside = top.join(link).canonicalize().is_ok_and(|real| real.starts_with(top));
            ensure!(
                is_inside,
                "{} is a link to nothing in the repository; commit the file itself",
                link.display()
            );
        }
        Ok(())
    }
}

impl Checkout<'_> {
    fn write_tree(&mut self, id: &str, folder: &Path) -> Result<()> {
        ensure!(
            folder.iter().count() <= DEEPEST,
            "{} is past the limit of {DEEPEST} folders deep",
            folder.display()
        );
        std::fs::create_dir_all(self.top.join(folder))?;
        for entry in self.objects.list(id)? {
            let name = OsStr::from_bytes(&entry.name);
            ensure!(
                Path::new(name).file_name() == Some(name),
                "`{}` cannot name a file",
                text::visible(&entry.name)
            );
            let path = folder.join(name);
            self.count += 1;
            copying::require_size(self.bytes, self.count, &path)?;
            match entry.mode {
                Mode::Folder => self.write_tree(&entry.id, &path)?,
                Mode::Submodule => bail!("{} is a submodule; commit its files instead", path.display()),
                mode => {
                    let bytes = self.objects.read(&entry.id, LARGEST_COURSE)?;
                    self.bytes += bytes.len() as u64;
                    let executable = mode == Mode::Executable;
                    match mode {
                        Mode::Link => self.links.push((path, bytes)),
                        _ => copying::write(&File { bytes: bytes.into(), executable }, &self.top.join(path))?,
                    }
                }
            }
        }
        Ok(())
    }
}
