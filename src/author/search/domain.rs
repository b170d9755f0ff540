//! Where inputs come from, and which are allowed: an exercise's generator and validator.

use std::time::Duration;

use anyhow::{Result, bail};
use fastrand::Rng;
use regex::regex;

use base::text;
use builtin::{Builtin, chunks_to_remove};
use engine::course::{CaseSettings, Exercise, Tool};
use engine::program::{Machine, TeachersTool};
use sandbox::{End, Job, Limits};

const MOST_CANDIDATES: usize = 200;
/// What a validator may take on a drawn input.
const LEAST_SECONDS: u64 = 2;
const BYTES_FOR_A_SECOND: usize = 200_000;

/// A generator or a validator, ready to run.
enum Helper {
    Builtin(&'static Builtin),
    Program(Box<TeachersTool>),
}

pub struct Domain<'a> {
    machine: &'a Machine,
    generator: Option<Helper>,
    validator: Option<Helper>,
}

impl<'a> Domain<'a> {
    pub fn build(machine: &'a Machine, exercise: &Exercise, program: usize) -> Result<Self> {
        let build = |tool: &Tool| match tool {
            Tool::Builtin(builtin) => Ok(Helper::Builtin(builtin)),
            Tool::Program(path) => {
                TeachersTool::build(machine, exercise, path).map(Box::new).map(Helper::Program)
            }
        };
        let generator = exercise.programs[program].generator.as_ref().map(build).transpose()?;
        let validator = exercise.programs[program].validator.as_ref().map(build).transpose()?;
        Ok(Self { machine, generator, validator })
    }

    pub fn has_generator(&self) -> bool {
        self.generator.is_some()
    }

    pub fn has_validator(&self) -> bool {
        self.validator.is_some()
    }

    /// Whether anything can say that an input is allowed.
    pub fn vouches(&self) -> bool {
        self.has_generator() || self.has_validator()
    }

    pub fn has_own_shrinker(&self) -> bool {
        matches!(self.validator, Some(Helper::Builtin(_)))
    }

    pub fn generates_cheaply(&self) -> bool {
        matches!(self.generator, Some(Helper::Builtin(_)))
    }

    pub fn generate(&self, seed: u32, size: u32) -> Result<Vec<u8>> {
        match &self.generator {
            None => bail!("the exercise has no generator; add generator = \"FILE\" to its exercise.toml"),
            Some(Helper::Builtin(builtin)) => {
                Ok((builtin.generate)(&mut Rng::with_seed(seed.into()), size).into_bytes())
            }
            Some(Helper::Program(tool)) => {
                let command = tool.command().with_args([seed.to_string(), size.to_string()]);
                let outcome = self.machine.runner.run(&Job::new(&command, Limits::TOOL))?;
                if !outcome.succeeded() {
                    bail!("the generator failed for seed {seed} and size {size}: {}", outcome.complaint());
                }
                Ok(outcome.stdout)
            }
        }
    }

    /// Why the validator refuses `input`, if it does.
    pub fn objection(&self, input: &[u8], settings: &CaseSettings) -> Result<Option<String>> {
        self.objection_within(input, settings, Limits::TOOL)
    }

    /// For a drawn input. A validator may loop on what its author never fed it, and that must not stall a search.
    pub fn allows_drawn(&self, input: &[u8], settings: &CaseSettings) -> Result<bool> {
        let cpu = Duration::from_secs(LEAST_SECONDS + (input.len() / BYTES_FOR_A_SECOND) as u64);
        Ok(self.objection_within(input, settings, Limits::TOOL.with_cpu(cpu))?.is_none())
    }

    fn objection_within(
        &self,
        input: &[u8],
        settings: &CaseSettings,
        limits: Limits,
    ) -> Result<Option<String>> {
        match &self.validator {
            None => Ok(None),
            Some(Helper::Builtin(builtin)) => Ok((builtin.validate)(&String::from_utf8_lossy(input)).err()),
            Some(Helper::Program(tool)) => {
                let command = tool.command().with_args(&settings.validator_args);
                let outcome = self.machine.runner.run(&Job { stdin: input, ..Job::new(&command, limits) })?;
                let said = [&outcome.stdout[..], &outcome.stderr].concat();
                let last = text::lines(said.trim_ascii()).next_back().unwrap_or(b"the validator refuses it");
                // 42 is how Kattis validators accept.
                Ok((!matches!(outcome.end, End::Exited(0 | 42))).then(|| text::brief(last, 200)))
            }
        }
    }

    /// Orders inputs from simple to complex.
    pub fn complexity<'i>(&self, input: &'i [u8]) -> (u64, usize, &'i [u8]) {
        let weigh = if let Some(Helper::Builtin(builtin)) = self.generator { builtin.weight } else { None };
        (weigh.map_or(0, |weigh| weigh(&String::from_utf8_lossy(input))), input.len(), input)
    }

    /// Simpler inputs to try, yet to be validated. They keep no structure, so with no validator there are none.
    pub fn simpler(&self, input: &[u8]) -> Vec<Vec<u8>> {
        let candidates = match (&self.validator, str::from_utf8(input)) {
            (Some(Helper::Builtin(builtin)), Ok(input)) => (builtin.shrink)(input),
            (Some(Helper::Program(_)), Ok(input)) => shrink_any_text(input),
            _ => Vec::new(),
        };
        candidates.into_iter().map(String::into_bytes).collect()
    }
}

/// Without some lines or some words, or with a smaller number.
fn shrink_any_text(input: &str) -> Vec<String> {
    let whole_number = regex!(r"\b[0-9]{1,18}\b");
    let lines: Vec<_> = input.split_inclusive('\n').collect();
    let mut candidates = Vec::new();
    // Inputs often begin with a count of what follows, which must shrink with it.
    let mut offer = |shorter: String, removed: usize| {
        if let Some(first) = whole_number.find(&shorter)
            && let Some(count) = first.as_str().parse().ok().and_then(|old: usize| old.checked_sub(removed))
        {
            candidates.push(format!("{}{count}{}", &shorter[..first.start()], &shorter[first.end()..]));
        }
        candidates.push(shorter);
    };
    let after_first =
        chunks_to_remove(lines.len().saturating_sub(1)).map(|chunk| chunk.start + 1..chunk.end + 1);
    for chunk in after_first.chain(chunks_to_remove(lines.len())).take(MOST_CANDIDATES / 4) {
        offer([&lines[..chunk.start], &lines[chunk.end..]].concat().concat(), chunk.len());
    }
    for (index, line) in lines.iter().enumerate().take(4) {
        let words: Vec<_> = line.split_whitespace().collect();
        for chunk in chunks_to_remove(words.len()).take(MOST_CANDIDATES / 8) {
            let shorter = [&words[..chunk.start], &words[chunk.end..]].concat().join(" ");
            let (above, below) = (lines[..index].concat(), lines[index + 1..].concat());
            offer(format!("{above}{shorter}\n{below}"), chunk.len());
        }
    }
    for found in whole_number.find_iter(input).take(MOST_CANDIDATES / 8) {
        let value: u64 = found.as_str().parse().unwrap_or(0);
        let (before, after) = (&input[..found.start()], &input[found.end()..]);
        let others = [0, 1, value / 2, value - value / 8, value.saturating_sub(1)].into_iter();
        candidates
            .extend(others.filter(|&other| other < value).map(|other| format!("{before}{other}{after}")));
    }
    candidates
}
