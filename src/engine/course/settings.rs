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

/// Every key of every file. `layers` says which file may hold which. Each key's comment is its entry in
/// `docs/reference.md`, and editors show it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Shown beside a failure.
    pub(super) description: Option<String>,
    /// The case's share of its group's points, 1 by default. With 0, it runs but decides nothing.
    pub(super) weight: Option<Amount>,
    /// What failing the case costs, in place of its share: points, or a percentage of the exercise's. No
    /// group goes below 0, and a program that does not build gets 0.
    pub(super) deduction: Option<Deduction>,
    /// Under `scoring = "quality"`, the measure to reach, in place of the golden's. It must be above 0.
    pub(super) target: Option<f64>,
    /// Other right answers.
    #[serde(rename = "alternative")]
    pub(super) alternatives: Vec<AlternativeTable>,

    /// The program's arguments. No shell reads them.
    pub(super) args: Vec<Word>,
    /// A line for `/bin/sh` in place of `args`, in which `{run}` starts the program. `exit` is then the
    /// shell's status.
    pub(super) shell: String,
    /// A shell line that runs first, with the case's files and the provided ones, but not the program.
    pub(super) setup: String,
    /// Environment variables, for the program and for `setup`.
    pub(super) env: BTreeMap<String, Word>,
    /// A service implies `"loopback"`.
    pub(super) network: NetworkKind,
    /// Up to eight programs that start in order before each case, and are ended after it.
    #[serde(rename = "service")]
    pub(super) services: Vec<ServiceTable>,
    /// The expected exit status: a number (0 by default), `"nonzero"` or `"any"`. A program that a signal
    /// kills never passes.
    pub(super) exit: Exit,
    /// A file of up to 1 MiB, in the case's folder or the exercise's, to add to the end of the student's.
    pub(super) append: Option<InnerPath>,
    /// With false, stdout is not judged and has no golden.
    pub(super) stdout: Option<bool>,
    /// Compare stderr too.
    pub(super) stderr: bool,
    /// Up to 64 plain files that the program must write. Each has a golden.
    pub(super) writes: Vec<InnerPath>,
    /// How each output is compared with its golden.
    pub(super) compare: Compare,
    /// Compare as another tool does. `import` sets it.
    pub(super) like: Like,
    /// Sets both tolerances for numbers, and either suffices: with 0.1, 4380 passes for 4000. For a picture,
    /// it is the share of the drawn pixels that may be wrong.
    pub(super) tolerance: Option<Amount>,
    /// How far off a number may be, under `"tokens"` or `"numbers"`.
    pub(super) absolute_tolerance: Option<Amount>,
    /// How far off a number may be, as a share of the expected value.
    pub(super) relative_tolerance: Option<Amount>,
    /// How far off each channel of a pixel may be, out of 255. The default is 2.
    pub(super) colour_tolerance: Option<u8>,
    /// How many pixels from its place a line may lie, up to 8. The default is 0, or 1 for a screen.
    pub(super) shift_tolerance: Option<u8>,
    /// Give the program a virtual screen, and compare its window as `screen.png`.
    pub(super) display: bool,
    /// Overlook the case of ASCII letters.
    pub(super) ignore_case: bool,
    /// Which spaces do not count under `"lines"`.
    pub(super) ignore_spaces: Spaces,
    /// Overlook every blank line, under `"lines"`.
    pub(super) ignore_blank_lines: bool,
    /// How the case's input reaches the program.
    pub(super) input: Delivery,
    /// Pass the input's bytes unchanged. Otherwise it is UTF-8 with LF line ends.
    pub(super) raw_input: bool,
    /// Whether a program at a terminal must ask in the golden's words, as it must by default.
    pub(super) prompts: Prompts,
    /// More arguments for the checker or the interactor.
    pub(super) checker_args: Vec<String>,
    /// Arguments for the validator.
    pub(super) validator_args: Vec<String>,
    /// CPU time. The default is 1 s, or 5 s with `display`.
    pub(super) time_limit: Option<Time>,
    /// Time by the clock. The default is twice `time_limit`, plus 1 s.
    pub(super) wall_limit: Option<Time>,
    /// Resident memory, 256 MiB by default.
    pub(super) memory_limit: Option<Size>,
    /// The size of each output and compared file. The default is 8 MiB, or 64 MiB for pictures.
    pub(super) output_limit: Option<Size>,
    /// Processes at once, 64 by default. Threads may be 16 times as many, and at least 1,024.
    pub(super) process_limit: Option<NonZeroU32>,
    /// All files written, 64 MiB by default. Each counts as at least 4 KiB.
    pub(super) disk_limit: Option<Size>,
    /// The stack. The default is 64 MiB, which a program may raise. It cannot raise one that you set.
    pub(super) stack_limit: Option<Size>,

    /// Your right program, from which goldens are made.
    pub(super) reference: Option<Tool>,
    /// A program that prints an input, given a seed (below 2³¹) and a size (1 to 100).
    pub(super) generator: Option<Tool>,
    /// A program that reads an input, and exits 0 or 42 if the statement allows it.
    pub(super) validator: Option<Tool>,
    /// The files that students hand in, the main one first. A class must then use that language.
    pub(super) sources: Vec<String>,
    /// A folder of your files, which are copied over the student's for the build and the run.
    pub(super) provided: Option<PathBuf>,
    /// The file where the program starts, if not the first of `sources`.
    pub(super) main: Option<InnerPath>,
    /// A shell line that installs the dependencies, once, from your files.
    pub(super) prepare: Option<String>,
    /// The line that builds `{sources}` into `{program}`, in place of the language's.
    pub(super) build: Option<String>,
    /// The line that starts the program.
    pub(super) run: Option<String>,
    /// Choose and build no program. Each case is a `shell` line, run in a copy of the hand-in.
    pub(super) as_is: bool,
    /// New languages, and changes to the shipped ones.
    pub(super) language: BTreeMap<String, Language>,
    /// A table for each program, where the exercise asks for several.
    #[serde(rename = "program")]
    pub(super) programs: Vec<ProgramTable>,
    /// The folder of a hand-in that holds this exercise. If it has work, nothing outside it counts.
    pub(super) folder: Option<InnerPath>,
    /// Programs that the course gave out, each with a digest of its text. `import` writes it.
    pub handed_out: BTreeMap<String, String>,

    /// A program that judges stdout, in place of `compare`.
    pub checker: Option<Tool>,
    /// A program that talks with the student's.
    pub interactor: Option<PathBuf>,
    /// How the checker and the interactor are called. The default is Kattis's way.
    pub checker_protocol: Protocol,
    /// The points that a testlib checker gives to a right answer.
    pub checker_scale: Option<Amount>,
    /// The full mark, 10 by default.
    points: Option<Amount>,
    /// The cases that `--samples` runs. The default is all that are not hidden.
    pub samples: Globs,
    /// The cases whose names and content students never see.
    pub hidden: Globs,
    /// Findings of `gabarito check` that you intend.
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
    /// Its name in reports.
    pub name: String,
    /// Its cases. Each case must match a group, and joins the first.
    pub cases: Globs,
    /// Its share of the points, 1 by default.
    weight: Option<Amount>,
    /// How its cases earn. Only a group can score by speed or quality.
    #[serde(default)]
    pub scoring: Scoring,
    /// The multiple that earns all of a case's points, by speed or by quality.
    pub(super) full_at: Option<Amount>,
    /// The multiple that earns none of a case's points.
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
    /// The function that students write.
    pub name: String,
    /// What it is worth. The functions' points make up the exercise's.
    pub points: Amount,
    /// A file with a right version. Without one, the function must print the golden.
    pub right: Option<PathBuf>,
    /// How its cases earn. Only a group can score by speed or quality.
    #[serde(default)]
    pub scoring: Scoring,
}

/// Its limits are read as those of a case are.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct LimitTable {
    /// The cases that get these limits.
    pub cases: Globs,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramTable {
    /// Its name in reports, and that of its executable.
    pub name: String,
    pub sources: Option<Vec<String>>,
    /// The cases that run it. Every case must belong to a program.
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
    /// Another right stdout. Without it, any will do.
    pub output: Option<String>,
    pub compare: Option<Compare>,
    pub exit: Option<Exit>,
}
