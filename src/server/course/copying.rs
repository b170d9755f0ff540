//! Gathering the term's file, the course and all that they name into one folder that needs nothing outside it.
//!
//! Each file keeps its place among the others, so a path such as `../../common/check.py` leads where it did.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::exercise_files::named_by;
use crate::folder::Folder;
use crate::limits::{LARGEST_COURSE, MOST_COURSE_FILES};
use base::{digest, files, text};
use engine::course::{COURSE_FILE, Course, DEFAULT_FOLDER, Exercise, SETTINGS_FILE};
use engine::handin::File;
use gradebook::term::{Assignment, Term};

const CLUTTER: [&str; 4] = [".git", "__pycache__", "__MACOSX", ".DS_Store"];
/// Git keeps no empty folder, and a case's files leave this one out.
const IN_AN_EMPTY_FOLDER: &str = ".gitkeep";

/// Where these are in a copy.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub term_file: PathBuf,
    pub cases: PathBuf,
}

/// Its paths are absolute.
pub struct Original<'o> {
    pub term_file: &'o Path,
    /// `None` for the bundled course.
    pub cases: Option<&'o Path>,
    pub bundled: &'o [(&'o str, &'o [u8])],
    /// For what was pushed: its top, out of which nothing may lead.
    pub fence: Option<&'o Path>,
}

/// What a copy is to hold.
pub struct Listing {
    /// The folder of the original that the top of the copy stands for.
    pub top: PathBuf,
    term_file: PathBuf,
    cases: PathBuf,
    /// By their absolute places, as if there were no links.
    files: BTreeMap<PathBuf, Content>,
    bytes: u64,
    fence: Option<PathBuf>,
    secrets: PathBuf,
    /// The results and the hand-ins, which may lie in the course's folder.
    left_out: Vec<PathBuf>,
}

#[derive(PartialEq)]
enum Content {
    /// Of the file at this path, which has no link in it.
    Same(PathBuf),
    Bytes(Vec<u8>),
}

/// With its run bit.
pub fn write(file: &File, path: &Path) -> Result<()> {
    let written =
        std::fs::create_dir_all(files::folder_of(path)).and_then(|()| std::fs::write(path, &file.bytes));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    if file.executable { files::make_executable(path) } else { Ok(()) }
}

impl Content {
    fn read(&self) -> Result<File> {
        match self {
            Self::Same(path) => File::read(path),
            Self::Bytes(bytes) => Ok(File { bytes: bytes[..].into(), executable: false }),
        }
    }
}

pub fn require_size(bytes: u64, count: usize, last: &Path) -> Result<()> {
    ensure!(
        bytes <= LARGEST_COURSE && count <= MOST_COURSE_FILES,
        "with {}, the course is past the limits of {} and {MOST_COURSE_FILES} files; keep less in it",
        last.display(),
        text::format_size(LARGEST_COURSE)
    );
    Ok(())
}

impl Listing {
    pub fn of(original: &Original, folder: &Folder) -> Result<Self> {
        let Original { term_file, cases, bundled, fence } = *original;
        let term = Term::load(term_file)?;
        let handins = term.assignments.iter().filter_map(Assignment::handins).flat_map(gradebook::root_of);
        let mut listing = Self {
            top: fence.unwrap_or(files::folder_of(term_file)).into(),
            term_file: term_file.into(),
            cases: cases.map_or_else(|| files::beside(term_file, DEFAULT_FOLDER.as_ref()), PathBuf::from),
            files: BTreeMap::new(),
            bytes: 0,
            fence: fence.map(PathBuf::from),
            secrets: folder.own(""),
            left_out: handins.chain([folder.out.clone()]).flat_map(|path| path.canonicalize()).collect(),
        };
        listing.add(term_file, term_file)?;
        for named in term.named_files() {
            let place = files::beside(term_file, &Term::copy_of(&named));
            let from = if fence.is_some() { place.clone() } else { files::beside(term_file, &named) };
            listing.add(&from, &place).with_context(|| term_file.display().to_string())?;
        }
        match cases {
            Some(cases) => listing.add_course(&Course::open(cases)?)?,
            None => {
                let in_course = |(name, bytes): &(&str, &[u8])| {
                    (listing.cases.join(name), Content::Bytes(bytes.to_vec()))
                };
                listing.files.extend(bundled.iter().map(in_course).collect::<Vec<_>>());
            }
        }
        Ok(listing)
    }

    fn add_course(&mut self, course: &Course) -> Result<()> {
        let (root, real) = (&course.root, course.root.canonicalize()?);
        let holds_more = self.left_out.iter().chain([&self.term_file]).any(|path| path.starts_with(&real));
        if holds_more {
            let is_courses =
                |path: &PathBuf| course.collision(&files::name_of(path)).is_some() && path.is_dir();
            let orphans: Vec<_> = course.orphans().map(|name| root.join(name)).collect();
            let own =
                files::children(root)?.into_iter().filter(|path| is_courses(path) && !orphans.contains(path));
            own.chain([root.join(COURSE_FILE)]).try_for_each(|path| self.add(&path, &path))?;
        } else {
            self.add(root, root)?;
        }
        // One that does not load is refused later, if the term uses it.
        for exercise in course.exercise_names.iter().flat_map(|name| course.exercise(name)) {
            for named in named_by(&exercise) {
                let place = self.made_relative(&exercise, &named)?.unwrap_or(named.clone());
                self.add(&named, &place)
                    .with_context(|| exercise.folder.join(SETTINGS_FILE).display().to_string())?;
            }
        }
        Ok(())
    }

    /// If the settings name it in full, their copy names the place that this returns.
    fn made_relative(&mut self, exercise: &Exercise, named: &Path) -> Result<Option<PathBuf>> {
        let (way, mut is_absolute) = (Path::new("..").join(Term::copy_of(named)), false);
        for settings in [exercise.folder.join(SETTINGS_FILE), self.cases.join(COURSE_FILE)] {
            let Some(content) = self.files.get_mut(&settings).filter(|_| self.fence.is_none()) else {
                continue;
            };
            for quote in ['"', '\''] {
                let [from, to] = [named, &way].map(|path| format!("{quote}{}{quote}", path.display()));
                let written = text::clean(&content.read()?.bytes).into_owned();
                if written.contains(&from) {
                    (*content, is_absolute) = (Content::Bytes(written.replace(&from, &to).into()), true);
                }
            }
        }
        Ok(is_absolute.then(|| exercise.folder.join(way)))
    }

    /// `path` without its `..`. The top rises to hold every folder on the way.
    fn follow(&mut self, path: &Path) -> Result<PathBuf> {
        let (mut place, mut passed) = (PathBuf::new(), Vec::new());
        for part in path.components() {
            match part {
                Component::ParentDir if place.pop() => passed.push(place.clone()),
                Component::ParentDir => bail!("{} leads above /; mend that path", path.display()),
                _ => place.push(part),
            }
        }
        while passed.iter().chain([&place]).any(|place| !place.starts_with(&self.top)) {
            ensure!(
                self.fence.is_none(),
                "{} is outside the repository; commit it, and name it there",
                path.display()
            );
            self.top.pop();
        }
        Ok(place)
    }

    /// A file, or all in a folder, if it exists. A link stands for what it leads to.
    fn add(&mut self, from: &Path, place: &Path) -> Result<()> {
        let place = self.follow(place)?;
        let mut entries = WalkDir::new(from).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Err(error) if error.path().is_some_and(|path| !path.exists()) => continue,
                other => other?,
            };
            let (real, is_folder) = (entry.path().canonicalize()?, entry.file_type().is_dir());
            let is_unwanted =
                CLUTTER.contains(&&*files::name_of(entry.path())) || self.left_out.contains(&real);
            if entry.depth() > 0 && is_unwanted {
                if is_folder {
                    entries.skip_current_dir();
                }
                continue;
            }
            let is_allowed =
                self.fence.as_ref().map_or(!real.starts_with(&self.secrets), |top| real.starts_with(top));
            ensure!(
                is_allowed,
                "{} leads into the server's own folder; keep it elsewhere",
                entry.path().display()
            );
            let target = place.iter().chain(entry.path().strip_prefix(from)?).collect::<PathBuf>();
            if is_folder && std::fs::read_dir(&real)?.next().is_none() {
                self.files.insert(target.join(IN_AN_EMPTY_FOLDER), Content::Bytes(Vec::new()));
            } else if entry.file_type().is_file() {
                self.add_file(real, target)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, real: PathBuf, target: PathBuf) -> Result<()> {
        match self.files.get(&target) {
            Some(Content::Same(other)) if *other != real => bail!(
                "by way of a link, {} stands for both {} and {}; rename one",
                target.display(),
                other.display(),
                real.display()
            ),
            Some(_) => return Ok(()),
            None => self.bytes += real.metadata()?.len(),
        }
        require_size(self.bytes, self.files.len() + 1, &target)?;
        self.files.insert(target, Content::Same(real));
        Ok(())
    }

    fn inner<'p>(&self, place: &'p Path) -> &'p Path {
        place.strip_prefix(&self.top).unwrap_or(place)
    }

    pub fn layout(&self) -> Layout {
        Layout { term_file: self.inner(&self.term_file).into(), cases: self.inner(&self.cases).into() }
    }

    /// Returns the digest of what it read. With no folder to copy `into`, it only reads.
    pub fn copy(&self, into: Option<&Path>) -> Result<String> {
        let mut digests = Vec::new();
        for (place, content) in &self.files {
            let (inner, file) = (self.inner(place), content.read()?);
            into.map_or(Ok(()), |folder| write(&file, &folder.join(inner)))?;
            digests.push(digest::of_hashed(&(inner, file)));
        }
        Ok(digest::of_parts(digests))
    }
}

/// The files that only one of two copies has, or that differ between them.
pub fn differing(one: &Path, other: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = [files::list_tree(one)?, files::list_tree(other)?].concat();
    paths.sort();
    paths.dedup();
    paths.retain(|path| File::read(&one.join(path)).ok() != File::read(&other.join(path)).ok());
    Ok(paths)
}
