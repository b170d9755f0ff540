//! Groups in which a right answer earns by its speed or its quality.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::case_settings::CaseSettings;
use super::choices::{Scoring, Tool};
use super::exercise::LoadedExercise;
use super::layout::CASE_FILE;
use super::settings::Group;
use super::toml_file::TomlFile;

/// A program that never ends runs for twice this many times the reference's time.
const MOST_ZERO_AT: f64 = 100.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measured {
    Speed,
    Quality,
}

/// Its two ends are multiples: of the reference's CPU time, or of a case's target.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub by: Measured,
    pub full_at: f64,
    pub zero_at: f64,
}

impl Scale {
    /// From 0 to 1. Each doubling of time costs the same, since a clock errs by a share of what it reads.
    pub fn credit(&self, multiple: f64) -> f64 {
        let place = |multiple: f64| if self.by == Measured::Speed { multiple.ln() } else { multiple };
        let [own, full, zero] = [multiple, self.full_at, self.zero_at].map(place);
        ((zero - own) / (zero - full)).clamp(0.0, 1.0)
    }

    pub fn prefers_lower(&self) -> bool {
        self.full_at < self.zero_at
    }
}

impl std::hash::Hash for Scale {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        base::digest::of_value(self).hash(state);
    }
}

impl CaseSettings {
    /// With limits that let a program use `cpu`, if they do not already.
    pub(crate) fn allowing(&self, cpu: Duration) -> Self {
        let mut limits = self.limits;
        if cpu > limits.cpu {
            limits = limits.with_cpu(Duration::from_secs_f64(cpu.as_secs_f64().ceil()));
            limits.wall = limits.wall.max(self.limits.wall);
        }
        Self { limits, ..self.clone() }
    }
}

impl Group {
    fn measured(&self) -> Option<Measured> {
        match self.scoring {
            Scoring::Speed => Some(Measured::Speed),
            Scoring::Quality => Some(Measured::Quality),
            Scoring::Proportional | Scoring::AllOrNothing => None,
        }
    }

    pub fn scale(&self) -> Option<Scale> {
        Some(Scale { by: self.measured()?, full_at: self.full_at?.0, zero_at: self.zero_at?.0 })
    }

    /// The key to mend, and why.
    fn objection(&self) -> Option<(&'static str, String)> {
        let has_scale_keys = self.full_at.is_some() || self.zero_at.is_some();
        let (key, cause) = match (self.measured(), self.scale()) {
            (by, _) if self.untimed && by != Some(Measured::Speed) => {
                ("untimed", "`untimed` needs scoring = \"speed\"".into())
            }
            (None, _) if has_scale_keys => {
                let key = if self.full_at.is_some() { "full_at" } else { "zero_at" };
                (key, format!("`{key}` needs scoring = \"speed\" or \"quality\""))
            }
            (None, _) => return None,
            (Some(_), None) => (
                "scoring",
                "it needs both ends of a scale; add such as full_at = 1.5 and zero_at = 10".into(),
            ),
            (Some(Measured::Speed), Some(Scale { full_at, zero_at, .. }))
                if full_at <= 0.0 || zero_at <= full_at || zero_at > MOST_ZERO_AT =>
            {
                (
                    "zero_at",
                    format!(
                        "these are multiples of the reference's time; keep 0 < full_at < zero_at ≤ {MOST_ZERO_AT}"
                    ),
                )
            }
            (_, Some(scale)) if scale.full_at == scale.zero_at => (
                "zero_at",
                "`zero_at` must be above `full_at` if less is better, and below it if more is".into(),
            ),
            _ => return None,
        };
        Some((key, cause))
    }
}

impl LoadedExercise {
    pub fn group_of(&self, case: &Case) -> Option<&Group> {
        self.settings.groups.get(case.group?)
    }

    /// Why `case` cannot be measured as its group asks.
    fn lack_of(&self, case: &Case, group: &Group) -> Option<String> {
        let (name, settings) = (&case.name, &case.settings);
        let has_own_checker =
            settings.uses_checker && self.settings.checker.as_ref().and_then(Tool::program).is_some();
        Some(match group.measured()? {
            _ if !self.settings.functions.is_empty() => {
                "[[function]] shares out all the points; remove one".into()
            }
            Measured::Speed if self.programs[case.program].reference.is_none() && !group.untimed => {
                "speed is a multiple of the reference's time; add reference = \"FILE\" at the top".into()
            }
            Measured::Speed if settings.serves_program() => {
                format!("a server's time is not measured, and {name} runs one; move it to another group")
            }
            Measured::Quality if settings.uses_interactor => {
                format!(
                    "a checker measures an output, and {name} has an interactor; move it to another group"
                )
            }
            Measured::Quality if !has_own_checker => {
                format!(
                    "no checker of yours measures {name}; add checker = \"FILE\", and give the case no `compare`"
                )
            }
            _ => return None,
        })
    }
}

/// Makes a case's `settings` fit its `group`. `folder` is the case's.
pub(super) fn adapt(settings: &mut Arc<CaseSettings>, group: Option<&Group>, folder: &Path) -> Result<()> {
    let is_by_quality = group.is_some_and(|group| group.scoring == Scoring::Quality);
    if settings.target.is_some_and(|target| !is_by_quality || !target.is_finite() || target <= 0.0) {
        let cause = "`target` must be above 0, and needs a group with scoring = \"quality\"";
        return Err(TomlFile::read(&folder.join(CASE_FILE))?.error(&["target"], cause));
    }
    if is_by_quality {
        Arc::make_mut(settings).is_measured = true;
    }
    // The reference, which is not here, keeps the time limit. So this ends no program that would earn something.
    if let Some(zero_at) = group.filter(|group| group.untimed).and_then(|group| group.zero_at) {
        *settings = Arc::new(settings.allowing(settings.limits.cpu.mul_f64(zero_at.0.min(MOST_ZERO_AT))));
    }
    Ok(())
}

pub(super) fn check(exercise: &LoadedExercise) -> Result<()> {
    let settings = &exercise.settings;
    let refuse = |table, index: usize, key, cause: String| {
        Err(exercise.layers.error(&[table, &index.to_string(), key], cause))
    };
    let of_suites = settings.suites.iter().map(|suite| ("suite", suite.scoring)).enumerate();
    let of_functions = settings.functions.iter().map(|function| ("function", function.scoring)).enumerate();
    for (index, (table, scoring)) in of_suites.chain(of_functions) {
        if matches!(scoring, Scoring::Speed | Scoring::Quality) {
            let cause = "only the cases of a [[group]] can be measured; write some";
            return refuse(table, index, "scoring", cause.into());
        }
    }
    for (index, group) in settings.groups.iter().enumerate() {
        let mut own = exercise.cases.iter().filter(|case| case.group == Some(index));
        let of_cases = || own.find_map(|case| Some(("scoring", exercise.lack_of(case, group)?)));
        if let Some((key, cause)) = group.objection().or_else(of_cases) {
            return refuse("group", index, key, cause);
        }
    }
    Ok(())
}
