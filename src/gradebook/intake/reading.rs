//! From the path that the teacher gave to the list of hand-ins.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use tempfile::TempDir;

use super::pattern::Pattern;
use super::{Entry, GitCache, download, listing, lone_student, resent};
use base::messages::Lang;
use engine::course::Exercise;
use engine::program::Machine;
use syntax::Languages;

pub struct Intake {
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    pub place: PathBuf,
    unpacked: Option<TempDir>,
    languages: Languages,
}

/// The archive, or the folder that holds the students'.
pub fn root_of(path: &Path) -> Result<PathBuf> {
    Ok(Pattern::of(path)?.map_or(path.into(), |pattern| pattern.root))
}

/// Whether anything has been downloaded or cloned to `path` yet.
pub fn is_there(path: &Path) -> Result<bool> {
    let place = root_of(path)?;
    Ok(place.is_file() || base::files::children(&place).is_ok_and(|children| !children.is_empty()))
}

impl Intake {
    /// `not_students` are folders that may lie among the hand-ins: the course and the output.
    pub fn read(
        machine: &Machine,
        languages: &Languages,
        path: &Path,
        not_students: &[&Path],
    ) -> Result<Self> {
        let (pattern, place) = (Pattern::of(path)?, root_of(path)?);
        ensure!(place.exists(), "cannot find {}", place.display());
        machine.hide_submission(&place);
        let excluded: Vec<_> = not_students.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let mut intake = Self {
            entries: Vec::new(),
            warnings: Vec::new(),
            place,
            unpacked: None,
            languages: languages.clone(),
        };
        match pattern {
            Some(pattern) => intake.entries = pattern.list(machine, &excluded)?,
            None if path.is_dir() => intake.list(path, false, &excluded)?,
            None => intake.unpack(machine, &excluded)?,
        }
        let mend = "it should have a file, folder or archive for each student";
        ensure!(!intake.entries.is_empty(), "{} holds no submission; {mend}", path.display());
        intake.entries.iter_mut().for_each(Entry::unwrap_repository);
        intake.mark_shared_repositories();
        Ok(intake)
    }

    /// A teacher may keep a branch for each student in one repository, with a worktree for each.
    fn mark_shared_repositories(&mut self) {
        let repositories = self.entries.iter_mut().flat_map(|entry| &mut entry.repository);
        let by_folder = repositories.filter_map(|own| Some((own.common_folder()?, own))).into_group_map();
        for repository in by_folder.into_values().filter(|sharing| sharing.len() > 1).flatten() {
            repository.is_shared = true;
        }
    }

    /// Whether anyone has anything in the place for this assignment, on disk or in a commit.
    pub fn has_work(&self, machine: &Machine, cache: &Path) -> Result<bool> {
        if self.entries.iter().any(Entry::is_on_disk) {
            return Ok(true);
        }
        let cache = GitCache::open(cache)?;
        let repositories = self.entries.iter().flat_map(|entry| &entry.repository);
        let mut histories = repositories.flat_map(|own| own.reader(machine, &cache).history(None));
        Ok(histories.any(|history| !history.commits.is_empty()))
    }

    fn list(&mut self, folder: &Path, from_archive: bool, excluded: &[PathBuf]) -> Result<()> {
        self.entries = listing::list(folder, excluded)?;
        while let Some(inner) = listing::wrapped_class(&self.entries, from_archive, excluded, &self.languages)
        {
            self.entries = inner;
        }
        Ok(())
    }

    fn unpack(&mut self, machine: &Machine, excluded: &[PathBuf]) -> Result<()> {
        let into = machine.runner.temporary_folder()?;
        let problems = download::unpack(&self.place, into.path())?;
        self.list(into.path(), true, excluded)?;
        self.unpacked = Some(into);
        for (place, problem) in problems {
            let holds_it = |entry: &&mut Entry| entry.parts.iter().any(|(_, part)| place.starts_with(part));
            match self.entries.iter_mut().find(holds_it) {
                Some(entry) => entry.unread.push(problem),
                None => self.warnings.push(format!(
                    "left out an entry of the download that belongs to no student: {}",
                    problem.reason.words(Lang::En)
                )),
            }
        }
        Ok(())
    }

    /// The steps that need to know the names by which the exercise calls its files.
    pub fn fit_to(&mut self, exercise: Option<&Exercise>) -> Result<()> {
        let settings = exercise.map(|exercise| exercise.keys().to_string()).unwrap_or_default();
        let is_asked_for = |name: &str| resent::is_named_in(&settings, name);
        self.entries.iter_mut().for_each(|entry| resent::restore_names(entry, &is_asked_for));
        if self.unpacked.is_none() && lone_student::is_top_of_a_project(&self.entries) {
            bail!(
                "is {} one student's hand-in? It holds `src` where a student's name should be. If so, put it in a \
                 folder and pass that folder",
                self.place.display()
            );
        }
        if self.unpacked.is_some()
            && let Some(evidence) = lone_student::evidence_in(&self.entries, &self.languages, &is_asked_for)
        {
            bail!(
                "is {} one student's hand-in? {evidence}. If so, put it in a folder and pass the folder; \
                 if it is a class, unpack it and pass that folder",
                self.place.display()
            );
        }
        Ok(())
    }
}
