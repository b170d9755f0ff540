//! `exercise.toml`. Stored files must open in every later release: add keys, never change them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::units::{Globs, Size, Time};
use crate::exercises::{self, Builtin};
use crate::language::Language;
use crate::messages::Lang;
use crate::runner::Limits;

const DEFAULT_POINTS: f64 = 10.0;
/// Of the exercise's points.
const DEFAULT_PENALTY: f64 = 0.2;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    pub reference: Option<Tool>,
    pub generator: Option<Tool>,
    pub validator: Option<Tool>,
    pub checker: Option<Tool>,
    pub checker_protocol: Protocol,
    pub checker_args: Vec<String>,
    pub compare: Compare,
    pub tolerance: Option<Amount>,
    pub ignore_case: bool,
    pub input: Delivery,
    pub raw_input: bool,
    time_limit: Option<Time>,
    wall_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
    process_limit: Option<NonZeroU32>,
    disk_limit: Option<Size>,
    stack_limit: Option<Size>,
    points: Option<Amount>,
    pub samples: Globs,
    pub hidden: Globs,
    /// Findings of `gabarito check` that are meant.
    pub allow: Vec<Lint>,
    /// What students hand in, the main file first.
    pub sources: Vec<String>,
    build: Option<String>,
    run: Option<String>,
    language: BTreeMap<Language, Commands>,
    pub driver: Option<PathBuf>,
    #[serde(rename = "function")]
    pub functions: Vec<Function>,
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
    #[serde(rename = "limit")]
    pub case_limits: Vec<CaseLimits>,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    /// The text of each starter file, from the exercise's folder.
    #[serde(skip)]
    pub starter: Vec<String>,
}

/// A program of the teacher's, relative to the exercise's folder, or `builtin:NAME`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub enum Tool {
    Builtin(&'static Builtin),
    Program(PathBuf),
}

impl Tool {
    /// Its path, unless it is built in.
    pub fn program(&self) -> Option<&PathBuf> {
        if let Self::Program(path) = self { Some(path) } else { None }
    }
}

impl TryFrom<String> for Tool {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let Some(name) = written.strip_prefix("builtin:") else { return Ok(Self::Program(written.into())) };
        let unknown = || format!("there is no builtin:{name}; the built-in ones are {}", exercises::names());
        exercises::find(name).map(Self::Builtin).ok_or_else(unknown)
    }
}

impl std::fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Builtin(builtin) => write!(formatter, "builtin:{}", builtin.name),
            Self::Program(path) => write!(formatter, "{}", path.display()),
        }
    }
}

/// A finite number that is not negative.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        (0.0..=1e9).contains(&value).then_some(Self(value)).ok_or(format!("{value} must be from 0 to 1e9"))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Kattis,
    Testlib,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    #[default]
    Bytes,
    Lines,
    Tokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    #[default]
    Stdin,
    File,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    #[default]
    Proportional,
    AllOrNothing,
}

/// What `gabarito check` can find.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lint {
    BrokenExercise,
    OrphanCase,
    DuplicateCase,
    OutsideDomain,
    UnusedPattern,
    BadGolden,
    StaleGolden,
    EmptyGolden,
    CrlfGolden,
    ReferenceFails,
    ReferenceVaries,
    NearLimit,
    BadGenerator,
    RightFails,
    WrongPasses,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    pub build: Option<String>,
    pub run: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub cases: Globs,
    weight: Option<Amount>,
    #[serde(default)]
    pub scoring: Scoring,
}

impl Group {
    pub fn weight(&self) -> f64 {
        self.weight.map_or(1.0, |weight| weight.0)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    pub name: String,
    pub points: Amount,
    /// A file with a right version. Without one, the function must print the golden.
    pub right: Option<PathBuf>,
    #[serde(default)]
    pub scoring: Scoring,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseLimits {
    pub cases: Globs,
    time_limit: Option<Time>,
    wall_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
    process_limit: Option<NonZeroU32>,
    disk_limit: Option<Size>,
    stack_limit: Option<Size>,
}

/// `$base` with the limits that `$table` sets. Two tables have these keys, and serde cannot
/// flatten one into the other and still refuse unknown keys.
macro_rules! with_limits_of {
    ($table:expr, $base:expr) => {{
        let base = $table.time_limit.map_or($base, |time| $base.with_cpu(time.0));
        Limits {
            cpu: base.cpu,
            wall: $table.wall_limit.map_or(base.wall, |time| time.0),
            memory: $table.memory_limit.map_or(base.memory, |size| size.0),
            output: $table.output_limit.map_or(base.output, |size| size.0),
            processes: $table.process_limit.map_or(base.processes, NonZeroU32::get),
            disk: $table.disk_limit.map_or(base.disk, |size| size.0),
            stack: $table.stack_limit.map_or(base.stack, |size| size.0),
        }
    }};
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Defines,
    Uses,
    Forbids,
    Allocates,
    Valgrind,
    Review,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    pub check: Check,
    #[serde(default)]
    pub names: Globs,
    /// Functions that must each keep the rule, by themselves or through what they call.
    #[serde(default)]
    pub within: Vec<String>,
    pub language: Option<Language>,
    /// For valgrind.
    #[serde(default)]
    pub cases: Globs,
    penalty: Option<Amount>,
    text: Option<Wording>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a string, or a table such as { en = \"…\", pt = \"…\" }")]
enum Wording {
    One(String),
    ByLanguage(BTreeMap<Lang, String>),
}

impl Rule {
    pub fn text(&self) -> Option<&str> {
        match self.text.as_ref()? {
            Wording::One(text) => Some(text),
            Wording::ByLanguage(texts) => {
                texts.get(&Lang::current()).or(texts.values().next()).map(String::as_str)
            }
        }
    }
}

impl Settings {
    fn function_points(&self) -> Option<f64> {
        self.functions.iter().map(|function| function.points.0).reduce(|sum, points| sum + points)
    }

    pub fn points(&self) -> f64 {
        self.points.map(|points| points.0).or(self.function_points()).unwrap_or(DEFAULT_POINTS)
    }

    pub fn penalty(&self, rule: &Rule) -> f64 {
        rule.penalty.map_or(self.points() * DEFAULT_PENALTY, |penalty| penalty.0)
    }

    pub fn limits(&self) -> Limits {
        with_limits_of!(self, Limits::PROGRAM)
    }

    pub fn limits_of(&self, case: &str) -> Limits {
        let matching = self.case_limits.iter().filter(|table| table.cases.matches(case));
        matching.fold(self.limits(), |limits, table| with_limits_of!(table, limits))
    }

    /// The exercise's own commands: those for the language, else those for every language.
    pub fn commands(&self, language: Option<Language>) -> Commands {
        let own = language.and_then(|language| self.language.get(&language)).cloned().unwrap_or_default();
        Commands { build: own.build.or(self.build.clone()), run: own.run.or(self.run.clone()) }
    }

    /// Refuses keys that contradict each other or would silently do nothing.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.tolerance.is_none() || self.compare == Compare::Tokens,
            "`tolerance` needs compare = \"tokens\""
        );
        if let Some(Tool::Builtin(builtin)) = self.checker {
            ensure!(
                builtin.check.is_some(),
                "builtin:{} has no checker; remove the `checker` key",
                builtin.name
            );
        }
        ensure!(
            self.driver.is_some() != self.functions.is_empty(),
            "`driver` and [[function]] need each other"
        );
        if let Some(sum) = self.function_points() {
            ensure!(
                (sum - self.points()).abs() < 1e-9,
                "the functions' points add up to {sum}, not to `points`"
            );
        }
        ensure!(
            self.groups.is_empty() || self.groups.iter().any(|group| group.weight() > 0.0),
            "every group has weight 0; give one a weight"
        );
        require_distinct("group", self.groups.iter().map(|group| &group.name))?;
        require_distinct("function", self.functions.iter().map(|function| &function.name))?;
        require_distinct("rule", self.rules.iter().map(|rule| &rule.name))?;
        for rule in &self.rules {
            let takes_names = matches!(rule.check, Check::Defines | Check::Uses | Check::Forbids);
            let takes_within = matches!(rule.check, Check::Uses | Check::Forbids | Check::Allocates);
            let name = &rule.name;
            ensure!(!takes_names || !rule.names.is_empty(), "the rule `{name}` needs names = [...]");
            ensure!(takes_names || rule.names.is_empty(), "the rule `{name}` has no use for `names`");
            ensure!(takes_within || rule.within.is_empty(), "the rule `{name}` has no use for `within`");
            ensure!(
                rule.check == Check::Valgrind || rule.cases.is_empty(),
                "the rule `{name}` has no use for `cases`"
            );
        }
        Ok(())
    }
}

fn require_distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    for name in names {
        ensure!(seen.insert(name), "two of [[{what}]] are named `{name}`; rename one");
    }
    Ok(())
}
