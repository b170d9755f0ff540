//! The policy's files as the command line names them, and as the output folder remembers them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::keys::PolicyKeys;
use crate::results::migrations;
use base::files;
use engine::course::toml_file;

const REMEMBERED: &str = "policy-files.toml";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(next_help_heading = "Course policy (remembered in the output folder)")]
pub struct PolicyFiles {
    /// TOML file with the deadline, late penalty and extensions; it can also name the files below
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// CSV of the students, with their ids, teams, hand-in times and extensions
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// CSV in which a reviewer scores items or overrides marks [default: marks.csv in the output folder]
    #[arg(long, value_name = "FILE")]
    pub marks: Option<PathBuf>,
    /// Moodle's grading worksheet or Canvas's gradebook, to fill in
    #[arg(long, value_name = "FILE")]
    pub worksheet: Option<PathBuf>,
}

impl PolicyFiles {
    /// These files, and for each that neither they nor their policy name, the one that the last run in `out` used.
    pub fn or_remembered(&self, out: &Path) -> Result<Self> {
        let path = out.join(REMEMBERED);
        let earlier: Self = if path.exists() { toml_file::load(&path)? } else { Self::default() };
        let earlier = earlier.with_paths(|file| migrations::remembered_path(out, file))?;
        let named: PolicyKeys = self.policy.as_deref().map(toml_file::load).transpose()?.unwrap_or_default();
        let pick = |given: &Option<PathBuf>, named: Option<PathBuf>, earlier: Option<PathBuf>| -> Result<_> {
            match (given, earlier.filter(|_| named.is_none())) {
                (Some(given), _) => Ok(Some(std::path::absolute(given)?)),
                (None, Some(lost)) if !lost.exists() => bail!(
                    "the last run used {}, which is gone; name its new place, or remove it from {}",
                    lost.display(),
                    path.display()
                ),
                (None, earlier) => Ok(earlier),
            }
        };
        Ok(Self {
            policy: pick(&self.policy, None, earlier.policy)?,
            roster: pick(&self.roster, named.roster, earlier.roster)?,
            marks: pick(&self.marks, named.marks, earlier.marks)?,
            worksheet: pick(&self.worksheet, named.worksheet, earlier.worksheet)?,
        })
    }

    pub fn remember(&self, out: &Path) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        let heading =
            "# A regrade uses these again. Remove a line to stop that. Paths start from this folder.";
        std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
        // The two may move together. A link is not followed, since a policy's own paths start from where it is named.
        let from_out =
            |file: &Path| Ok(files::relative(files::folder_of(file), out)?.join(files::name_of(file)));
        let lines = toml::to_string(&self.with_paths(from_out)?)?;
        files::update(&out.join(REMEMBERED), format!("{heading}\n{lines}"))
    }

    fn with_paths(&self, change: impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let [policy, roster, marks, worksheet] = [&self.policy, &self.roster, &self.marks, &self.worksheet]
            .map(|path| path.as_deref().map(&change).transpose());
        Ok(Self { policy: policy?, roster: roster?, marks: marks?, worksheet: worksheet? })
    }
}
