//! Hand-ins named like `repos/*/lab1`, where the `*` is the student.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::home::Home;
use super::listing::{candidates, shown_name};
use super::{Entry, Sender};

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
            let home = Home { folder: path, steps: self.steps.clone() };
            let place = (may_hold_it && !name.is_empty()).then(|| home.follow(&self.steps))?;
            Some(Entry { name, sender, home: Some(home), ..place })
        };
        Ok(candidates(&self.root, excluded)?.into_iter().filter_map(entry).collect())
    }
}
