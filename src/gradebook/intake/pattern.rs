//! Hand-ins named like `repos/*/lab1`, where the `*` is the student.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::listing::{candidates, shown_name};
use super::{Entry, Repository, Sender};
use base::fault::Unusable;
use base::files;
use engine::handin::{archive, spelling};

pub struct Pattern {
    /// The folder that holds the students'.
    pub root: PathBuf,
    /// What stands before and after the `*` in their names.
    around: (String, String),
    /// The way from a student's folder to the hand-in.
    steps: Vec<String>,
}

impl Pattern {
    /// `None` for a plain path.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy().into_owned()).collect();
        let starred = parts.iter().enumerate().find_map(|(index, part)| Some((index, part.split_once('*')?)));
        let Some((index, (before, after))) = starred.filter(|_| !path.exists()) else { return Ok(None) };
        let steps = parts[index + 1..].to_vec();
        ensure!(
            !after.contains('*') && steps.iter().all(|step| !step.contains('*') && step != ".."),
            "{} may have one `*`, which stands for the student, and no `..` after it",
            path.display()
        );
        let root = if index == 0 { ".".into() } else { path.iter().take(index).collect() };
        Ok(Some(Self { root, around: (before.into(), after.into()), steps }))
    }

    pub fn list(&self, excluded: &[PathBuf]) -> Result<Vec<Entry>> {
        let (before, after) = &self.around;
        let entry = |(name, path): (String, PathBuf)| {
            let student = name.strip_prefix(before)?.strip_suffix(after)?;
            let name = shown_name(student.strip_suffix(".git").unwrap_or(student));
            let may_hold_it = path.is_dir() || (self.steps.is_empty() && !after.is_empty());
            let sender = Sender { name: name.clone(), ..Sender::default() };
            (may_hold_it && !name.is_empty()).then(|| Entry { name, sender, ..self.follow(&path) })
        };
        Ok(candidates(&self.root, excluded)?.into_iter().filter_map(entry).collect())
    }

    fn follow(&self, home: &Path) -> Entry {
        let (mut place, mut taken) = (home.to_owned(), Vec::new());
        for step in &self.steps {
            let step = as_spelt_in(&place, step);
            place.push(&step);
            taken.push(step);
        }
        let real = |path: &Path| path.canonicalize().ok();
        // A link could stand for someone else's work, or for the reference.
        if real(&place).zip(real(home)).is_some_and(|(place, home)| !place.starts_with(home)) {
            let refusal = Unusable(archive::leads_out(&taken.join("/")));
            return Entry { refusal: Some(refusal), ..Entry::default() };
        }
        let repository_after =
            |depth: usize| Repository::at(&home.join(taken[..depth].join("/")), &taken[depth..].join("/"));
        let is_there = place.exists() && !Repository::is_bare(&place);
        Entry {
            repository: (0..=taken.len()).find_map(repository_after),
            parts: is_there.then(|| (files::name_of(&place), place)).into_iter().collect(),
            ..Entry::default()
        }
    }
}

/// Students write `Tarefa 6` for `tarefa06`.
fn as_spelt_in(folder: &Path, wanted: &str) -> String {
    if folder.join(wanted).exists() {
        return wanted.into();
    }
    let mut names = files::children(folder).unwrap_or_default().into_iter().map(files::name_of);
    names.find(|name| spelling(name) == spelling(wanted)).unwrap_or(wanted.into())
}
