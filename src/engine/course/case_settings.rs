//! How one case is run and judged, with every default filled in.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Serialize;

use super::appended::Appended;
use super::choices::{Compare, Delivery, Exit, Like, Prompts, Spaces};
use super::network::Network;
use super::picture_settings::{self, PictureSettings};
use super::settings::{AlternativeTable, Settings};
use super::units::Deduction;
use base::finding::Output;
use sandbox::Limits;

/// It serialises as all that can change a verdict.
#[derive(Debug, Clone, Serialize)]
pub struct CaseSettings {
    #[serde(skip)]
    pub description: Option<String>,
    #[serde(skip)]
    pub weight: f64,
    #[serde(skip)]
    pub deduction: Option<Deduction>,
    pub args: Vec<String>,
    pub shell: Option<String>,
    pub setup: Option<String>,
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
    pub delivery: Delivery,
    pub raw_input: bool,
    pub prompts: Prompts,
    pub limits: Limits,
    pub exit: Exit,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appended: Option<Appended>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignores_stdout: bool,
    pub stderr: bool,
    pub writes: Vec<String>,
    pub comparison: Comparison,
    pub pictures: PictureSettings,
    pub alternatives: Vec<Alternative>,
    pub checker_args: Vec<String>,
    #[serde(skip)]
    pub validator_args: Vec<String>,
    /// The exercise's checker judges stdout, in place of the comparison.
    pub uses_checker: bool,
    /// The program talks with the exercise's interactor, which is given the input.
    pub uses_interactor: bool,
    /// The checker's points are a measure of quality, and no share of the case's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_measured: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Comparison {
    pub mode: Compare,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    pub ignore_case: bool,
    pub ignore_spaces: Spaces,
    pub ignore_blank_lines: bool,
    pub like: Like,
}

/// Another right answer.
#[derive(Debug, Clone, Serialize)]
pub struct Alternative {
    /// In place of stdout's golden. With none, any output will do.
    pub output: Option<String>,
    pub comparison: Comparison,
    pub exit: Exit,
}

impl Hash for CaseSettings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        base::digest::of_value(self).hash(state);
    }
}

impl From<Settings> for CaseSettings {
    fn from(keys: Settings) -> Self {
        let keys = picture_settings::with_implied_keys(keys);
        let pictures = PictureSettings::of(&keys);
        let base = keys.time_limit.map_or(Limits::PROGRAM, |time| Limits::PROGRAM.with_cpu(time.0));
        let limits = Limits {
            cpu: base.cpu,
            wall: keys.wall_limit.map_or(base.wall, |time| time.0),
            memory: keys.memory_limit.map_or(base.memory, |size| size.0),
            output: keys.output_limit.map_or(base.output, |size| size.0),
            processes: keys.process_limit.map_or(base.processes, NonZeroU32::get),
            disk: keys.disk_limit.map_or(base.disk, |size| size.0),
            stack: keys.stack_limit.map_or(base.stack, |size| size.0),
            stack_is_fixed: keys.stack_limit.is_some(),
        };
        let comparison = Comparison {
            mode: keys.compare,
            absolute_tolerance: keys.absolute_tolerance.or(keys.tolerance).map(|amount| amount.0),
            relative_tolerance: keys.relative_tolerance.or(keys.tolerance).map(|amount| amount.0),
            ignore_case: keys.ignore_case,
            ignore_spaces: keys.ignore_spaces,
            ignore_blank_lines: keys.ignore_blank_lines,
            like: keys.like,
        };
        let alternative = |table: AlternativeTable| Alternative {
            output: table.output,
            comparison: Comparison { mode: table.compare.unwrap_or(keys.compare), ..comparison },
            exit: table.exit.unwrap_or(keys.exit),
        };
        let unless_blank = |line: String| Some(line).filter(|line| !line.trim().is_empty());
        Self {
            description: keys.description,
            weight: keys.weight.map_or(1.0, |weight| weight.0),
            args: keys.args.into_iter().map(|word| word.0).collect(),
            shell: unless_blank(keys.shell),
            setup: unless_blank(keys.setup),
            env: keys.env.into_iter().map(|(name, value)| (name, value.0)).collect(),
            network: Network::new(keys.network, keys.services),
            delivery: keys.input,
            raw_input: keys.raw_input,
            prompts: keys.prompts,
            limits,
            exit: keys.exit,
            appended: keys.append.map(|path| Appended { name: path.0, text: String::new() }),
            ignores_stdout: keys.stdout == Some(false),
            stderr: keys.stderr,
            writes: keys.writes.into_iter().map(|path| path.0).collect(),
            comparison,
            pictures,
            deduction: keys.deduction,
            alternatives: keys.alternatives.into_iter().map(alternative).collect(),
            checker_args: keys.checker_args,
            validator_args: keys.validator_args,
            uses_checker: keys.checker.is_some(),
            uses_interactor: keys.interactor.is_some(),
            is_measured: false,
            target: keys.target,
        }
    }
}

impl CaseSettings {
    /// Those that have a golden, stdout first.
    pub fn outputs(&self) -> Vec<Output> {
        if self.uses_interactor {
            return Vec::new();
        }
        let streams =
            [(!self.ignores_stdout).then_some(Output::Stdout), self.stderr.then_some(Output::Stderr)];
        streams.into_iter().flatten().chain(self.writes.iter().cloned().map(Output::File)).collect()
    }

    /// For what runs before the code under test does.
    pub(super) fn allow_to_start(&mut self, time: Duration) {
        self.limits.cpu += time;
        self.limits.wall += time * 2;
    }

    /// Whether the golden is a screen, with the typed lines in it.
    pub fn is_conversation(&self) -> bool {
        self.delivery == Delivery::Terminal && self.comparison.like != Like::Vpl && !self.ignores_stdout
    }

    /// Whether the input is all that the program gets, and stdout all that is asked of it.
    pub fn is_plain(&self) -> bool {
        let is_started_plainly =
            self.args.is_empty() && self.shell.is_none() && self.setup.is_none() && self.env.is_empty();
        is_started_plainly
            && self.network.is_none()
            && (self.exit.accepts(0) || self.comparison.like == Like::Vpl)
            && !self.ignores_stdout
            && !self.stderr
            && self.writes.is_empty()
    }
}
