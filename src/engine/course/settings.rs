//! The keys of `course.toml`, `exercise.toml` and `case.toml`. Stored files must open in every later
//! release: add keys, never change them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choices::{Compare, Delivery, Exit, Like, Lint, Prompts, Protocol, Scoring, Spaces, Tool};
use super::doubt_table::DoubtTable;
use super::framework::Framework;
use super::network::{NetworkKind, ServiceTable};
use super::rule::Rule;
use super::suite_table::SuiteTable;
use super::units::{Amount, Deduction, Globs, InnerPath, Size, Time, Word};
use syntax::Language;

const DEFAULT_POINTS: f64 = 10.0;
/// Of the exercise's points.
const DEFAULT_PENALTY: f64 = 0.2;

pub const LIMIT_KEYS: [&str; 7] = [
    "time_limit",
    "wall_limit",
    "memory_limit",
    "output_limit",
    "process_limit",
    "disk_limit",
    "stack_limit",
];
/// With the limits, the keys of a case that an exercise or a course may give a default.
pub const SHARED_KEYS: [&str; 27] = [
    "args",
    "shell",
    "setup",
    "env",
    "network",
    "service",
    "append",
    "exit",
    "stdout",
    "stderr",
    "writes",
    "compare",
    "tolerance",
    "absolute_tolerance",
    "relative_tolerance",
    "colour_tolerance",
    "shift_tolerance",
    "display",
    "ignore_case",
    "ignore_spaces",
    "ignore_blank_lines",
    "input",
    "raw_input",
    "prompts",
    "like",
    "checker_args",
    "validator_args",
];
pub const CASE_ONLY_KEYS: [&str; 5] = ["description", "weight", "deduction", "alternative", "target"];

/// Those that a `case.toml` may hold.
pub fn all_case_keys() -> Vec<&'static str> {
    [&CASE_ONLY_KEYS[..], &SHARED_KEYS, &LIMIT_KEYS].concat()
}

/// Every key of every file. `layers` says which file may hold which. Editors show each key's comment.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Shown beside a failure.
    pub(super) description: Option<String>,
    /// The case's share of its group's points.
    pub(super) weight: Option<Amount>,
    /// What failing the case costs, in place of its share: points, or a percentage of the exercise's.
    pub(super) deduction: Option<Deduction>,
    /// Under scoring = "quality": the measure to reach, in place of the golden's.
    pub(super) target: Option<f64>,
    /// Other right answers.
    #[serde(rename = "alternative")]
    pub(super) alternatives: Vec<AlternativeTable>,

    /// The program's arguments. No shell reads them.
    pub(super) args: Vec<Word>,
    /// A shell line, in which {run} starts the program.
    pub(super) shell: String,
    /// A shell line that runs first, without the program.
    pub(super) setup: String,
    /// Environment variables.
    pub(super) env: BTreeMap<String, Word>,
    /// Require a private network for each run. A service implies it.
    pub(super) network: NetworkKind,
    /// Started before each case, in its network, and ended after it.
    #[serde(rename = "service")]
    pub(super) services: Vec<ServiceTable>,
    /// The expected exit status.
    pub(super) exit: Exit,
    /// A file whose text is added to the end of the student's.
    pub(super) append: Option<InnerPath>,
    /// With false, stdout is not judged and has no golden.
    pub(super) stdout: Option<bool>,
    /// Compare stderr too.
    pub(super) stderr: bool,
    /// Files that the program must write.
    pub(super) writes: Vec<InnerPath>,
    /// How an output is compared with its golden.
    pub(super) compare: Compare,
    /// Compare as this tool does.
    pub(super) like: Like,
    /// How far off a number may be, both as an amount and as a share. Of a picture, the share of its drawn pixels that
    /// may be wrong.
    pub(super) tolerance: Option<Amount>,
    pub(super) absolute_tolerance: Option<Amount>,
    pub(super) relative_tolerance: Option<Amount>,
    /// How far off each channel of a pixel may be, out of 255.
    pub(super) colour_tolerance: Option<u8>,
    /// How many pixels away from its place a line may lie.
    pub(super) shift_tolerance: Option<u8>,
    /// Give the program a virtual screen, and compare its window as screen.png.
    pub(super) display: bool,
    pub(super) ignore_case: bool,
    /// Which spaces within a line do not count.
    pub(super) ignore_spaces: Spaces,
    pub(super) ignore_blank_lines: bool,
    /// How the case's input reaches the program.
    pub(super) input: Delivery,
    /// Pass the input's bytes unchanged.
    pub(super) raw_input: bool,
    /// Whether a program at a terminal may ask in any words.
    pub(super) prompts: Prompts,
    /// More arguments for the checker or the interactor.
    pub(super) checker_args: Vec<String>,
    /// Arguments for the validator.
    pub(super) validator_args: Vec<String>,
    /// CPU time.
    pub(super) time_limit: Option<Time>,
    /// Time by the clock.
    pub(super) wall_limit: Option<Time>,
    pub(super) memory_limit: Option<Size>,
    pub(super) output_limit: Option<Size>,
    pub(super) process_limit: Option<NonZeroU32>,
    pub(super) disk_limit: Option<Size>,
    pub(super) stack_limit: Option<Size>,

    /// A right program, from which goldens are made.
    pub(super) reference: Option<Tool>,
    /// A program that prints an input, given a seed and a size.
    pub(super) generator: Option<Tool>,
    /// A program that says whether an input is allowed.
    pub(super) validator: Option<Tool>,
    /// What students hand in, the main file first.
    pub(super) sources: Vec<String>,
    /// A folder that is laid over the student's files.
    pub(super) provided: Option<PathBuf>,
    /// Where the program starts, when that is not the first of `sources`.
    pub(super) main: Option<InnerPath>,
    /// A shell line that installs the dependencies, once, from the teacher's files.
    pub(super) prepare: Option<String>,
    /// The line that builds {sources} into {program}.
    pub(super) build: Option<String>,
    /// The line that starts the program.
    pub(super) run: Option<String>,
    /// Take the hand-in as it stands, with no program chosen or built, for cases that are shell lines.
    pub(super) as_is: bool,
    /// New languages, and changes to the shipped ones.
    pub(super) language: BTreeMap<String, Language>,
    /// Only where the exercise has several.
    #[serde(rename = "program")]
    pub(super) programs: Vec<ProgramTable>,
    /// Where a hand-in that has this folder keeps the exercise.
    pub(super) folder: Option<InnerPath>,
    /// Programs that the course gave out, by name, each with a digest of its text.
    pub handed_out: BTreeMap<String, String>,

    /// A program that judges stdout, in place of `compare`.
    pub checker: Option<Tool>,
    /// A program that talks with the student's.
    pub interactor: Option<PathBuf>,
    /// How the checker and the interactor are called.
    pub checker_protocol: Protocol,
    /// The points that a testlib checker gives to a right answer.
    pub checker_scale: Option<Amount>,
    /// Full marks.
    points: Option<Amount>,
    /// Patterns of the cases that --samples runs.
    pub samples: Globs,
    /// Patterns of the cases that students may not see.
    pub hidden: Globs,
    /// Findings of `gabarito check` that are meant.
    pub allow: Vec<Lint>,
    /// The Python file that calls each marked function.
    pub driver: Option<PathBuf>,
    /// Python functions that are marked one by one.
    #[serde(rename = "function")]
    pub functions: Vec<Function>,
    /// Cases that share a part of the points.
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
    /// Other limits, for some cases.
    #[serde(rename = "limit")]
    pub case_limits: Vec<LimitTable>,
    /// What the source must or must not do.
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    /// Open questions, which hold marks until they are deleted.
    #[serde(rename = "doubt")]
    pub doubts: Vec<DoubtTable>,
    /// Unit tests, marked one by one.
    #[serde(rename = "suite")]
    pub(super) suites: Vec<SuiteTable>,
    /// New test frameworks, and changes to the shipped ones.
    pub(super) framework: BTreeMap<String, Framework>,
}

impl Settings {
    pub(super) fn function_points(&self) -> Option<f64> {
        self.functions.iter().map(|function| function.points.0).reduce(|sum, points| sum + points)
    }

    pub fn points(&self) -> f64 {
        self.points.map(|points| points.0).or(self.function_points()).unwrap_or(DEFAULT_POINTS)
    }

    pub fn penalty(&self, rule: &Rule) -> f64 {
        rule.penalty.map_or(self.points() * DEFAULT_PENALTY, |penalty| penalty.0)
    }

    /// Where a hand-in that has this folder keeps the exercise.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_ref().map(|folder| folder.0.as_str())
    }
}

#[derive(Debug, Clone, Default, Serialize, Hash)]
pub struct Commands {
    pub build: Option<String>,
    pub run: Option<String>,
}

impl Commands {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.build.as_deref().into_iter().chain(self.run.as_deref())
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub cases: Globs,
    weight: Option<Amount>,
    #[serde(default)]
    pub scoring: Scoring,
    /// The multiple that earns all of a case's points, by speed or by quality.
    pub(super) full_at: Option<Amount>,
    /// The multiple that earns none.
    pub(super) zero_at: Option<Amount>,
    /// Right answers earn all, and the report says that speed was not measured. A kit sets it, since it has no reference.
    #[serde(default)]
    pub untimed: bool,
}

impl Group {
    /// One that no `[[group]]` table declares, so that no pattern puts a case in it.
    pub(super) fn implied(name: &str, weight: Option<Amount>, scoring: Scoring) -> Self {
        let (full_at, zero_at, untimed) = (None, None, false);
        Self { name: name.into(), cases: Globs::default(), weight, scoring, full_at, zero_at, untimed }
    }

    pub fn weight(&self) -> f64 {
        self.weight.map_or(1.0, |weight| weight.0)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    pub name: String,
    pub points: Amount,
    /// A file with a right version. Without one, the function must print the golden.
    pub right: Option<PathBuf>,
    #[serde(default)]
    pub scoring: Scoring,
}

/// Its limits are read as those of a case are.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct LimitTable {
    pub cases: Globs,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramTable {
    pub name: String,
    pub sources: Option<Vec<String>>,
    #[serde(default)]
    pub cases: Globs,
    pub provided: Option<PathBuf>,
    pub main: Option<InnerPath>,
    pub build: Option<String>,
    pub run: Option<String>,
    pub reference: Option<Tool>,
    pub generator: Option<Tool>,
    pub validator: Option<Tool>,
}

/// What it leaves out is as the case has it. With no `output`, any will do.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AlternativeTable {
    pub output: Option<String>,
    pub compare: Option<Compare>,
    pub exit: Option<Exit>,
}
