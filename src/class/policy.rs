//! The course's policy: who is in the class, when work is due, and what a reviewer has said.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clock;
use super::marks::{self, Mark};
use super::roster::{self, Person};
use super::worksheet::Worksheet;
use crate::course::toml_file::{self, as_text};
use crate::course::{Deduction, schema};
use crate::files;

/// In the output folder, so that a regrade keeps the policy without being told again.
const REMEMBERED: &str = "policy-files.toml";
const DEFAULT_MARKS: &str = "marks.csv";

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
    /// Moodle's grading worksheet, to fill in
    #[arg(long, value_name = "FILE")]
    pub worksheet: Option<PathBuf>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Written {
    /// A date, or a date and a time.
    #[schemars(with = "Option<serde_json::Value>")]
    deadline: Option<toml::Value>,
    time_zone: Option<String>,
    /// For each day late: points, or a percentage.
    #[schemars(with = "Option<Deduction>")]
    late_penalty: Option<toml::Value>,
    team_size: Option<usize>,
    roster: Option<PathBuf>,
    marks: Option<PathBuf>,
    worksheet: Option<PathBuf>,
    /// Each student's own deadline.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    extensions: BTreeMap<String, toml::Value>,
}

pub struct Policy {
    pub deadline: Option<Timestamp>,
    pub zone: Option<TimeZone>,
    /// For each day late, or part of one.
    pub late_penalty: Deduction,
    pub team_size: usize,
    /// Who, their new deadline, and the file that says so.
    pub extensions: Vec<(String, Timestamp, String)>,
    pub roster: Vec<Person>,
    pub worksheet: Option<Worksheet>,
    pub marks: Vec<Mark>,
    pub marks_path: PathBuf,
}

impl PolicyFiles {
    /// These files, and for each that is not given, the one that the last run in `out` used.
    pub fn or_remembered(&self, out: &Path) -> Result<Self> {
        let path = out.join(REMEMBERED);
        let earlier: Self = if path.exists() { toml_file::load(&path)? } else { Self::default() };
        let pick = |given: &Option<PathBuf>, earlier: Option<PathBuf>| -> Result<_> {
            if let Some(lost) = earlier.as_ref().filter(|earlier| given.is_none() && !earlier.exists()) {
                anyhow::bail!(
                    "the last run used {}, which is gone; name its new place, or remove it from {}",
                    lost.display(),
                    path.display()
                );
            }
            Ok(given.as_ref().map(std::path::absolute).transpose()?.or(earlier))
        };
        Ok(Self {
            policy: pick(&self.policy, earlier.policy)?,
            roster: pick(&self.roster, earlier.roster)?,
            marks: pick(&self.marks, earlier.marks)?,
            worksheet: pick(&self.worksheet, earlier.worksheet)?,
        })
    }

    pub fn remember(&self, out: &Path) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        files::write(
            &out.join(REMEMBERED),
            format!("# A regrade uses these again. Remove a line to stop that.\n{}", toml::to_string(self)?),
        )
    }
}

impl Policy {
    pub fn schema() -> serde_json::Value {
        schema::of::<Written>("policy.toml")
    }

    pub fn load(given: &PolicyFiles, out: &Path) -> Result<Self> {
        let written: Written = given.policy.as_deref().map(toml_file::load).transpose()?.unwrap_or_default();
        let path = given.policy.as_deref().unwrap_or(Path::new(""));
        let fault = |key: &str, cause: String| anyhow!("{}: {key}: {cause}", path.display());
        let file = |given: &Option<PathBuf>, named: &Option<PathBuf>| {
            given.clone().or(named.as_ref().map(|name| files::folder_of(path).join(name)))
        };
        let named_zone = written
            .time_zone
            .as_deref()
            .map(TimeZone::get)
            .transpose()
            .map_err(|error| fault("time_zone", error.to_string()))?;
        let zone = named_zone.or_else(|| clock::own_zone(&as_text(written.deadline.as_ref()?)));
        let due = |key: &str, value| {
            clock::deadline(&as_text(value), zone.as_ref()).map_err(|cause| fault(key, cause))
        };
        let deadline = written.deadline.as_ref().map(|value| due("deadline", value)).transpose()?;
        let late_penalty = written
            .late_penalty
            .as_ref()
            .map_or(Some(Deduction::Points(0.0)), |value| value.clone().try_into().ok());
        let late_penalty = late_penalty.ok_or_else(|| {
            fault("late_penalty", "write points or a percentage for each day, like 0.5 or \"10%\"".into())
        })?;
        let has_late_rules = written.late_penalty.is_some() || !written.extensions.is_empty();
        ensure!(
            deadline.is_some() || !has_late_rules,
            fault("deadline", "a late penalty or an extension needs one".into())
        );
        let extension = |(who, value): (&String, _)| {
            Ok((who.clone(), due(who, value)?, format!("{}: [extensions]", path.display())))
        };
        // Times matter only against a deadline, and cannot be read without its zone.
        let times_in = zone.as_ref().filter(|_| deadline.is_some());
        let worksheet = file(&given.worksheet, &written.worksheet)
            .map(|path| Worksheet::read(&path, times_in))
            .transpose()?;
        let roster = match (file(&given.roster, &written.roster), &worksheet) {
            (Some(path), _) => roster::read(&path, times_in)?,
            (None, Some(worksheet)) => worksheet.people.iter().map(|(_, person)| person.clone()).collect(),
            (None, None) => Vec::new(),
        };
        let named_marks = file(&given.marks, &written.marks);
        let marks_path = named_marks.clone().unwrap_or(out.join(DEFAULT_MARKS));
        let marks = if marks_path.exists() || named_marks.is_some() {
            marks::read(&marks_path).context("cannot use the marks file")?
        } else {
            Vec::new()
        };
        Ok(Self {
            deadline,
            late_penalty,
            team_size: written.team_size.unwrap_or(2),
            extensions: written.extensions.iter().map(extension).collect::<Result<_>>()?,
            zone,
            roster,
            worksheet,
            marks,
            marks_path,
        })
    }

    /// A column of sections, or of "individual", would otherwise give many students one mark.
    pub fn require_small_teams(&self) -> Result<()> {
        let mut sizes = BTreeMap::<_, usize>::new();
        self.roster
            .iter()
            .flat_map(|person| &person.team)
            .for_each(|team| *sizes.entry(crate::text::slug(team)).or_default() += 1);
        let Some((team, size)) = sizes.into_iter().find(|(_, size)| *size > self.team_size) else {
            return Ok(());
        };
        anyhow::bail!(
            "the roster's team `{team}` has {size} members, who would share one mark; leave the cell empty for those who work alone, or set team_size = {size} in the policy"
        )
    }

    pub fn show(&self, moment: Timestamp) -> String {
        moment
            .to_zoned_datetime(self.zone.clone().unwrap_or(TimeZone::UTC))
            .strftime("%Y-%m-%d %H:%M:%S %:z")
            .to_string()
    }
}
