//! What a run leaves, so that marks can be worked out again from the output folder alone, with no program run.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::{APPLIED, AssignmentFolder, FROZEN, GRADED, GRADES, RESULTS};
use super::records::{self, Index};
use super::{Remembered, Staging, migrations};
use crate::marks::{Inputs, Setting};
use crate::policy::marks_file;
use crate::received::Inbox;
use crate::review::Reviews;
use crate::term::{Assignment, Term};
use crate::{Batch, GradedHandin, Policy};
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
    /// The assignments that have a folder, and are not frozen.
    pub graded: Vec<String>,
    #[serde(default)]
    pub is_frozen: bool,
}

/// `None` if it is not there, or not in today's format.
fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    files::read_json(&folder.join(name)).ok()?
}

fn lacks(folder: &Path, name: &str) -> anyhow::Error {
    let mend = "run the `class` or `term` command that made it once more, which keeps every mark and review";
    anyhow!("{} has no {name} that this version can read; {mend}", folder.display())
}

fn require_thawed(is_frozen: bool, folder: &Path) -> Result<()> {
    let mend = "to change them, remove `frozen` from the term's file, and run `term`";
    ensure!(!is_frozen, "the marks in {} are frozen; {mend}", folder.display());
    Ok(())
}

impl Stored {
    pub(super) fn save_policy(
        policy: &Policy,
        setting: &Setting,
        folder: &Path,
        staging: &Staging,
    ) -> Result<()> {
        let marks_file =
            (!policy.owns_marks).then(|| files::relative(&policy.marks_path, folder)).transpose()?;
        staging.write(&folder.join(APPLIED), serde_json::to_vec(&Applied { policy, setting, marks_file })?)
    }

    pub fn load(folder: &AssignmentFolder) -> Result<Self> {
        require_thawed(folder.path.join(FROZEN).exists(), &folder.path)?;
        Self::load_even_frozen(folder)
    }

    pub(crate) fn load_even_frozen(AssignmentFolder { path: folder, .. }: &AssignmentFolder) -> Result<Self> {
        let migrated =
            || serde_json::from_slice(migrations::applied(read(folder, APPLIED)?)?.as_bytes()).ok();
        let Applied::<Policy, _> { mut policy, setting, marks_file } =
            read(folder, APPLIED).or_else(migrated).ok_or_else(|| lacks(folder, APPLIED))?;
        policy.marks_path = folder.join(marks_file.unwrap_or(marks_file::FILE.into()));
        // In a copy of the folder, a file from outside it stands as the last run read it.
        if policy.owns_marks || policy.marks_path.exists() {
            policy.read_marks()?;
        }
        policy.worksheet.iter_mut().try_for_each(|worksheet| worksheet.recall(folder))?;
        let mut batch = match Index::from_json(&std::fs::read(folder.join(GRADED)).unwrap_or_default()) {
            Ok(index) => records::load_all(folder, index)?,
            Err(_) => migrations::batch(folder).ok_or_else(|| lacks(folder, GRADED))?,
        };
        batch.hide_shared_documents();
        Ok(Self { batch, policy, setting: Setting { seen: migrations::seen(folder)?, ..setting } })
    }

    pub fn with<'a: 'p, 'p>(&'a self, reviews: &'p Reviews) -> Inputs<'a, 'p> {
        Inputs { batch: &self.batch, policy: &self.policy, setting: &self.setting, reviews }
    }
}

impl StoredTerm {
    pub fn load(root: &Path) -> Result<(Self, Term)> {
        let stored: Self = read(root, APPLIED).ok_or_else(|| lacks(root, APPLIED))?;
        let term = Term::of(TomlFile::of_text(&root.join(APPLIED), stored.file.clone()))?;
        Ok((stored, term))
    }
}

/// The output folder that `folder` is, or is an assignment of.
pub fn root_of(folder: &Path) -> Result<PathBuf> {
    let is_results = [RESULTS, APPLIED].iter().any(|name| folder.join(name).exists());
    let mend = "name the --out folder of `gabarito class` or `gabarito term`";
    ensure!(is_results, "{} holds no results; {mend}", folder.display());
    let real = folder.canonicalize()?;
    let holds_it = |above: &&Path| {
        StoredTerm::load(above).is_ok_and(|(term, _)| term.graded.contains(&files::name_of(&real)))
    };
    Ok(real.parent().filter(holds_it).unwrap_or(folder).into())
}

/// Whether a class's folder has a gradebook that counts every case.
pub fn has_whole_marks(out: &Path) -> bool {
    let stored = || Stored::load(&AssignmentFolder::of_class(out, ""));
    out.join(GRADES).exists() && !stored().is_ok_and(|stored| stored.batch.about.blank.partial)
}

impl AssignmentFolder {
    /// Whether its marks come from hand-ins that no server took.
    pub fn has_other_handins(&self) -> bool {
        let json = std::fs::read(self.path.join(GRADED)).unwrap_or_default();
        let is_other =
            |handin: &GradedHandin<serde_json::Value>| handin.received.is_none() && !handin.latest.is_null();
        Batch::from_json(&json).is_ok_and(|index| index.handins.iter().any(is_other))
    }

    pub fn has_received(&self) -> bool {
        Inbox::of(&self.root).ids(&self.name).map_or(true, |ids| !ids.is_empty())
    }

    /// Whether anyone has handed in, or staff have entered anything.
    pub fn has_work(&self) -> bool {
        let has_entries = files::children(&self.reviews).is_ok_and(|entries| !entries.is_empty());
        has_entries || self.has_received() || self.has_other_handins()
    }
}

/// For an assignment that takes its work from the server. Those who handed in another way would get 0.
pub fn require_no_other_handins(
    term: &Term,
    assignment: &Assignment,
    folder: &AssignmentFolder,
) -> Result<()> {
    ensure!(
        !folder.has_other_handins(),
        "{}: `{}` has marks from hand-ins that the server did not take; keep its `handins`, or freeze it",
        term.place(assignment, "handins"),
        assignment.name
    );
    Ok(())
}

/// Each assignment that the output folder holds.
pub fn assignments_in(root: &Path) -> Result<Vec<AssignmentFolder>> {
    let Remembered { term, exercise, .. } = Remembered::load(root)?;
    if term.is_none() {
        return Ok(vec![AssignmentFolder::of_class(root, &exercise.unwrap_or_default())]);
    }
    let (stored, _) = StoredTerm::load(root)?;
    require_thawed(stored.is_frozen, root)?;
    Ok(stored.graded.iter().map(|name| AssignmentFolder::in_term(root, name)).collect())
}
