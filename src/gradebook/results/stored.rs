//! What a run leaves, so that marks can be worked out again from the output folder alone, with no program run.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::{APPLIED, GRADED, Place, RESULTS};
use super::remembered::Remembered;
use crate::review::Reviews;
use crate::term::Term;
use crate::{Batch, Inputs, Policy, Setting, marks};
use base::files;
use engine::course::toml_file::TomlFile;

/// One assignment, as its last run saw it. Only its marks file is read afresh.
pub struct Stored {
    pub batch: Batch,
    pub policy: Policy,
    pub setting: Setting,
}

#[derive(Serialize, Deserialize)]
struct Applied<P, S> {
    policy: P,
    setting: S,
    /// From the assignment's folder, where it is not the folder's own.
    marks_file: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTerm {
    pub file: String,
    pub as_of: Timestamp,
    pub graded: Vec<String>,
}

pub(super) fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    let mend = "run the `class` or `term` command that made it once more, which keeps every mark and review";
    let bytes = std::fs::read(folder.join(name));
    let read = bytes.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    read.ok_or_else(|| anyhow!("{} has no {name} that this version can read; {mend}", folder.display()))
}

impl Stored {
    pub(super) fn save_policy(policy: &Policy, setting: &Setting, folder: &Path) -> Result<()> {
        let marks_file =
            (!policy.owns_marks).then(|| files::relative(&policy.marks_path, folder)).transpose()?;
        files::update(&folder.join(APPLIED), serde_json::to_vec(&Applied { policy, setting, marks_file })?)
    }

    pub fn load(place: &Place) -> Result<Self> {
        let Applied::<Policy, _> { mut policy, setting, marks_file } = read(&place.folder, APPLIED)?;
        policy.marks_path = place.folder.join(marks_file.unwrap_or(marks::FILE.into()));
        // In a copy of the folder, a file from outside it stands as the last run read it.
        if policy.owns_marks || policy.marks_path.exists() {
            policy.read_marks()?;
        }
        Ok(Self { batch: read(&place.folder, GRADED)?, policy, setting })
    }

    pub fn with<'a, 'p>(&'a self, reviews: &'p Reviews) -> Inputs<'a, 'p>
    where
        'a: 'p,
    {
        Inputs { batch: &self.batch, policy: &self.policy, setting: &self.setting, reviews }
    }
}

impl StoredTerm {
    pub fn load(root: &Path) -> Result<(Self, Term)> {
        let stored: Self = read(root, APPLIED)?;
        let term = Term::of(TomlFile::of_text(&root.join(APPLIED), stored.file.clone()))?;
        Ok((stored, term))
    }
}

/// The output folder that `folder` is, or is an assignment of.
pub fn root_of(folder: &Path) -> Result<PathBuf> {
    let is_results = [RESULTS, APPLIED].iter().any(|name| folder.join(name).exists());
    ensure!(
        is_results,
        "{} holds no results; name the --out folder of `gabarito class` or `gabarito term`",
        folder.display()
    );
    let real = folder.canonicalize()?;
    let holds_it = |above: &&Path| {
        StoredTerm::load(above).is_ok_and(|(term, _)| term.graded.contains(&files::name_of(&real)))
    };
    Ok(real.parent().filter(holds_it).unwrap_or(folder).into())
}

/// Each assignment that the output folder holds.
pub fn places_in(root: &Path) -> Result<Vec<Place>> {
    let Remembered { term, exercise, .. } = Remembered::load(root)?;
    match term {
        Some(_) => {
            Ok(StoredTerm::load(root)?.0.graded.iter().map(|name| Place::in_term(root, name)).collect())
        }
        None => Ok(vec![Place::of_class(root, &exercise.unwrap_or_default())]),
    }
}
