//! A student's folder or repository that holds many assignments.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::places::{self, OtherPlace};
use super::{Entry, GitCache, Repository, download};
use base::fault::{Fault, Unusable};
use base::{encoding, files, text};
use engine::course::Exercise;
use engine::handin::{archive, is_clutter, spelling};
use engine::program::Machine;

const MOST_LISTED: usize = 20_000;

pub struct Home {
    /// It may also be a bundle.
    folder: PathBuf,
    /// The way from there to the hand-in.
    steps: Vec<String>,
    /// Holds the folder, where it came as an archive.
    _unpacked: Option<TempDir>,
}

impl Home {
    /// The hand-in that `steps` lead to. It says nothing of whose it is.
    pub(super) fn enter(machine: &Machine, mut folder: PathBuf, steps: &[String]) -> Result<Entry> {
        let mut unpacked = None;
        if folder.is_file() && !steps.is_empty() && archive::stem(&files::name_of(&folder)).is_some() {
            let into = machine.runner.temporary_folder()?;
            let problem = match download::unpack(&folder, into.path()).map_err(anyhow::Error::downcast) {
                Ok(problems) => problems.into_iter().next().map(|(_, unread)| Unusable(unread.reason)),
                Err(Ok(Fault::Student(problem))) => Some(problem),
                Err(Ok(fault)) => return Err(fault.into()),
                Err(Err(error)) => return Err(error),
            };
            folder = without_wrapper(into.path(), &steps[0]);
            if problem.is_some() && !Self::new(folder.clone(), steps, None).follow(steps).is_on_disk() {
                return Ok(Entry { refusal: problem, ..Entry::default() });
            }
            unpacked = Some(into);
        }
        let home = Self::new(folder, steps, unpacked);
        let place = home.follow(steps);
        Ok(Entry { home: Some(home), ..place })
    }

    fn new(folder: PathBuf, steps: &[String], unpacked: Option<TempDir>) -> Self {
        Self { folder, steps: steps.into(), _unpacked: unpacked }
    }

    fn follow(&self, steps: &[String]) -> Entry {
        if files::extension_of(&self.folder) == "bundle" && self.folder.is_file() {
            return Entry {
                repository: Repository::in_file(&self.folder, &steps.join("/")),
                ..Entry::default()
            };
        }
        let (home, mut taken) = (&self.folder, Vec::new());
        let mut place = home.clone();
        for step in steps {
            let names: Vec<_> =
                files::children(&place).unwrap_or_default().iter().map(files::name_of).collect();
            let step = places::as_spelt_among(names.iter().map(String::as_str), step).unwrap_or(step);
            place.push(step);
            taken.push(step.to_owned());
        }
        let real = |path: &Path| path.canonicalize().ok();
        // A link could stand for someone else's work, or for the reference.
        if real(&place).zip(real(home)).is_some_and(|(place, home)| !place.starts_with(home)) {
            let refusal = Unusable(say!("handin.leads-out", name = text::brief(taken.join("/"), 80)));
            return Entry { refusal: Some(refusal), ..Entry::default() };
        }
        let repository_after =
            |depth: usize| Repository::at(&home.join(taken[..depth].join("/")), &taken[depth..].join("/"));
        let is_there = place.exists() && !Repository::is_bare(&place);
        Entry {
            // A repository inside another has the history of its own files.
            repository: (0..=taken.len()).rev().find_map(repository_after),
            parts: is_there.then(|| (files::name_of(&place), place)).into_iter().collect(),
            ..Entry::default()
        }
    }

    fn paths_on_disk(&self) -> Vec<String> {
        let is_own =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_clutter(&files::name_of(entry.path()));
        let entries = WalkDir::new(&self.folder).sort_by_file_name().into_iter().filter_entry(is_own);
        let files = entries.flatten().take(MOST_LISTED).filter(|entry| entry.file_type().is_file());
        let relative = |entry: walkdir::DirEntry| {
            Some(encoding::decode_name(entry.path().strip_prefix(&self.folder).ok()?.as_os_str().as_bytes()))
        };
        files.filter_map(relative).collect()
    }
}

/// An archive often holds the clone's folder, and not its contents. A lone `lab1` is no such wrapper.
fn without_wrapper(folder: &Path, first_step: &str) -> PathBuf {
    let is_an_assignment = |only: &Path| spelling(&files::name_of(only)).0 == spelling(first_step).0;
    match &files::children(folder).unwrap_or_default()[..] {
        [only] if only.is_dir() && !is_an_assignment(only) && !folder.join(".git").exists() => only.clone(),
        _ => folder.into(),
    }
}

impl Entry {
    /// What else in the student's folder, or on a branch of it, may be this assignment.
    pub fn other_places(
        &self,
        machine: &Machine,
        cache: &GitCache,
        exercise: &Exercise,
    ) -> Vec<(OtherPlace, Self)> {
        let Some(home) = self.home.as_ref().filter(|home| !home.steps.is_empty()) else { return Vec::new() };
        let is_shared = self.repository.as_ref().is_some_and(|repository| repository.is_shared);
        let follow = |steps: &[String]| {
            let mut entry =
                Self { name: self.name.clone(), sender: self.sender.clone(), ..home.follow(steps) };
            entry.repository.iter_mut().for_each(|repository| repository.is_shared = is_shared);
            entry
        };
        let whole = follow(&[]);
        let mut all = if whole.is_on_disk() { home.paths_on_disk() } else { Vec::new() };
        // A history that cannot be read has its own doubt.
        all.extend(whole.repository.iter().flat_map(|own| own.reader(machine, cache).paths()).flatten());
        let with_entry = |place: OtherPlace| {
            let steps: Vec<_> =
                place.path.split('/').filter(|step| !step.is_empty()).map(String::from).collect();
            (place, follow(&steps))
        };
        places::other_places(&all, &home.steps, exercise).into_iter().map(with_entry).collect()
    }
}
