//! Hand-ins named like `repos/*/lab1`, where the `*` is the student.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::home::Home;
use super::listing::{candidates, shown_name};
use super::{Entry, Sender};
use engine::handin::archive;
use engine::program::Machine;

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

    pub fn list(&self, machine: &Machine, excluded: &[PathBuf]) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (file_name, path) in candidates(&self.root, excluded)? {
            let Some(name) = self.student_in(&file_name, &path) else { continue };
            let sender = Sender { name: name.clone(), ..Sender::default() };
            entries.push(Entry { name, sender, ..Home::enter(machine, path, &self.steps)? });
        }
        Ok(entries)
    }

    fn student_in(&self, file_name: &str, path: &Path) -> Option<String> {
        let (before, after) = &self.around;
        let starred = file_name.strip_prefix(before)?.strip_suffix(after)?;
        let student = match path.is_dir() {
            true => starred.strip_suffix(".git").unwrap_or(starred),
            false if !after.is_empty() => starred,
            false => archive::stem(starred).or(starred.strip_suffix(".bundle"))?,
        };
        Some(shown_name(student)).filter(|name| !name.is_empty())
    }
}
