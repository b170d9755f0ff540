//! What a rerun need not be told again, and must not change by accident.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Staging;
use super::folder::RUN;
use super::migrations::{self, FORMAT};
use crate::batch::About;
use base::files;
use base::messages::Lang;

/// Its paths start from the output folder, so that the two can move together.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remembered {
    pub(super) format: Option<u32>,
    pub exercise: Option<String>,
    pub term: Option<PathBuf>,
    pub(super) cases: Option<PathBuf>,
    pub lang: Option<Lang>,
}

impl Remembered {
    pub fn load(out: &Path) -> Result<Self> {
        migrations::remembered(out)
    }

    /// A course's label is its path, unless it is the one inside the binary. The folder exists.
    pub(super) fn save(out: &Path, about: &About, term: Option<&Path>, staging: &Staging) -> Result<()> {
        let run = Self {
            format: Some(FORMAT),
            exercise: term.is_none().then(|| about.exercise.clone()),
            term: term.map(|term| files::relative(term, out).unwrap_or(term.into())),
            cases: files::relative(about.course.as_ref(), out).ok(),
            lang: Some(about.lang),
        };
        let heading =
            "# What these results are of. A rerun uses the same course and language, unless told otherwise.";
        staging.write(&out.join(RUN), format!("{heading}\n{}", toml::to_string(&run)?))
    }

    /// The course of the last run, by its shortest path.
    pub fn course(&self, out: &Path) -> Result<Option<PathBuf>> {
        let Some(path) = self.cases.as_ref().map(|cases| out.join(cases)) else { return Ok(None) };
        let mend = "name its new place with --cases";
        ensure!(path.is_dir(), "the last run used the course {}, which is gone; {mend}", path.display());
        let ways = [files::relative(&path, ".".as_ref())?, path.canonicalize()?];
        Ok(ways.into_iter().min_by_key(|way| way.as_os_str().len()))
    }

    /// Another exercise's reviews and history would be taken for this one's. `exercise` is `None` for a term.
    pub fn require_same(&self, out: &Path, exercise: Option<&str>) -> Result<()> {
        let held = match (&self.exercise, &self.term) {
            (Some(own), _) if Some(own.as_str()) != exercise => format!("the exercise `{own}`"),
            (None, Some(_)) if exercise.is_some() => "a term".into(),
            _ => return Ok(()),
        };
        let wanted = exercise.map_or("a term".into(), |name| format!("`{name}`"));
        let out = out.display();
        bail!("{out} holds the results of {held}, and this run is for {wanted}; give it another --out")
    }
}
