//! Expected + what happened → verdict and cause.

mod calls;
mod checker;
mod compare;
mod diagnosis;
mod ending;
mod evidence;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};

pub use compare::Comparison;
pub use evidence::{Difference, Evidence, Panel};

use crate::course::{Compare, Delivery, Exercise, INPUT_FILE, Tool};
use crate::exercises::Check;
use crate::runner::{Command, End, Job, Limits, Outcome};
use crate::submission::{Kind, Machine, Program, Unusable};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongOutput,
    Crash,
    Timeout,
    MemoryLimit,
    OutputLimit,
    NotRun,
}

impl Verdict {
    /// In the reader's language.
    pub fn label(self) -> String {
        match self {
            Self::Pass => t!("verdict.pass"),
            Self::WrongOutput => t!("verdict.wrong-output"),
            Self::Crash => t!("verdict.crash"),
            Self::Timeout => t!("verdict.timeout"),
            Self::MemoryLimit => t!("verdict.memory-limit"),
            Self::OutputLimit => t!("verdict.output-limit"),
            Self::NotRun => t!("verdict.not-run"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub verdict: Verdict,
    pub cause: &'static str,
    pub message: String,
    pub evidence: Evidence,
    /// The part of the case's points that a checker still gives.
    pub credit: f64,
}

impl Failure {
    pub fn new(verdict: Verdict, cause: &'static str, message: String) -> Self {
        Self { verdict, cause, message, evidence: Evidence::default(), credit: 0.0 }
    }

    fn wrong(cause: &'static str, message: String) -> Self {
        Self::new(Verdict::WrongOutput, cause, message)
    }
}

/// What may be said of a hidden case: a cause and a sentence that hold nothing of its content.
pub fn without_content(verdict: Verdict, cause: &str) -> (&str, String) {
    match (diagnosis::explain(cause), verdict) {
        (Some(sentence), _) => (cause, sentence),
        (None, Verdict::WrongOutput) => ("wrong-value", t!("hidden.wrong-output")),
        (None, _) => (cause, t!("hidden.other", verdict = verdict.label())),
    }
}

/// One input, with what is expected of it.
pub struct Trial<'a> {
    pub input: &'a [u8],
    pub expected: &'a [u8],
    pub limits: Limits,
    /// `expected` is a driver's record of calls, not a program's output.
    pub is_transcript: bool,
}

enum Method {
    Compare(Comparison),
    Builtin(Check),
    Checker(Program),
}

pub struct Judge<'a> {
    pub machine: &'a Machine,
    pub exercise: &'a Exercise,
    method: Method,
}

impl<'a> Judge<'a> {
    pub fn new(machine: &'a Machine, exercise: &'a Exercise) -> Result<Self> {
        let settings = &exercise.settings;
        let method = match &settings.checker {
            Some(Tool::Program(path)) => {
                Method::Checker(machine.build_teachers(&exercise.folder.join(path), settings)?)
            }
            Some(Tool::Builtin(builtin)) => {
                Method::Builtin(builtin.check.ok_or_else(|| anyhow!("no such checker"))?)
            }
            None => Method::Compare(Comparison::of(settings)),
        };
        Ok(Self { machine, exercise, method })
    }

    /// Calls `run` with the job that hands `input` to `command` as the exercise says.
    pub fn with_job<T>(
        &self,
        command: &Command,
        input: &[u8],
        limits: Limits,
        run: impl FnOnce(Job) -> T,
    ) -> T {
        match self.exercise.settings.input {
            Delivery::Stdin => run(Job { stdin: input, ..Job::new(command, limits) }),
            Delivery::File => run(Job {
                files: &[&crate::runner::InputFile::argument(INPUT_FILE, input)],
                ..Job::new(&command.clone().with_args([INPUT_FILE]), limits)
            }),
        }
    }

    pub fn run(&self, command: &Command, input: &[u8], limits: Limits) -> Result<Outcome> {
        Ok(self.with_job(command, input, limits, |job| self.machine.runner.run(&job))?)
    }

    /// Compared by bytes, output far longer than expected is wrong whatever follows, so only its
    /// start is kept. That bounds memory when many programs flood at once.
    pub fn run_trial(&self, command: &Command, trial: &Trial) -> Result<Outcome> {
        let is_exact =
            matches!(self.method, Method::Compare(_)) && self.exercise.settings.compare == Compare::Bytes;
        let stdout_kept =
            if is_exact { diagnosis::MOST_PADDING * trial.expected.len() + (1 << 20) } else { usize::MAX };
        self.with_job(command, trial.input, trial.limits, |job| {
            Ok(self.machine.runner.run(&Job { stdout_kept, ..job })?)
        })
    }

    /// `None` is a pass. An `Err` is no verdict at all.
    pub fn verdict(&self, trial: &Trial, outcome: &Outcome, program: &Program) -> Result<Option<Failure>> {
        let failure = if trial.is_transcript {
            calls::judge(trial, outcome, program.kind)
        } else if outcome.succeeded() {
            self.judge_output(trial.input, trial.expected, &outcome.stdout, &outcome.stderr)?
        } else {
            Some(self.judge_ending(trial, outcome, program.kind))
        };
        let Some(mut failure) = failure else { return Ok(None) };
        if failure.verdict == Verdict::Crash {
            self.machine.vouch_for(program.kind)?;
            refuse_if_libraries_are_missing(outcome, program.kind)?;
        }
        failure.evidence.input = text::excerpt(trial.input, evidence::INPUT_LINES);
        failure.evidence.add_stderr(&program.own_words(&outcome.stderr));
        Ok(Some(failure))
    }

    fn judge_ending(&self, trial: &Trial, outcome: &Outcome, kind: Kind) -> Failure {
        let difference = match &self.method {
            Method::Compare(comparison) => Some(comparison.difference(trial.expected, &outcome.stdout)),
            _ => None,
        };
        let output_is_right = difference.as_ref().map_or(outcome.stdout == trial.expected, Option::is_none);
        let mut failure = ending::describe(outcome, &trial.limits, kind, output_is_right);
        if !outcome.stdout.is_empty() || outcome.end == End::OutputLimit {
            failure.evidence.difference = difference.flatten();
            if failure.evidence.difference.is_none() && !output_is_right {
                failure.evidence.add_panel(t!("panel.one-answer"), trial.expected);
                failure.evidence.add_panel(t!("panel.output"), &outcome.stdout);
            }
        }
        failure
    }

    /// Judges what a program printed before it ended well.
    pub fn judge_output(
        &self,
        input: &[u8],
        expected: &[u8],
        stdout: &[u8],
        stderr: &[u8],
    ) -> Result<Option<Failure>> {
        match &self.method {
            Method::Compare(comparison) => Ok(comparison.difference(expected, stdout).map(|difference| {
                let mut failure = diagnosis::diagnose(comparison, expected, stdout, stderr, &difference);
                failure.evidence.difference = Some(difference);
                failure
            })),
            Method::Builtin(check) => {
                let input = text::clean(input);
                let Some(rejection) = check(&input, expected, stdout).map_err(|fault| anyhow!(fault))? else {
                    return Ok(None);
                };
                let mut failure = Failure::from(rejection);
                if stdout.is_empty() && matches!(check(&input, expected, stderr), Ok(None)) {
                    (failure.cause, failure.message) = ("wrong-stream", t!("cause.wrong-stream"));
                }
                Ok(Some(failure))
            }
            Method::Checker(program) => checker::ask(self, program, input, expected, stdout),
        }
    }
}

impl From<crate::exercises::Rejection> for Failure {
    fn from(rejection: crate::exercises::Rejection) -> Self {
        let mut failure = Self::wrong(rejection.cause, rejection.message);
        failure.evidence.panels =
            rejection.drawings.into_iter().map(|(title, text)| Panel { title, text }).collect();
        failure
    }
}

/// A ready-made binary that the loader rejects never ran, so it has no verdict.
fn refuse_if_libraries_are_missing(outcome: &Outcome, kind: Kind) -> Result<()> {
    let said = String::from_utf8_lossy(&outcome.stderr);
    let from_loader =
        said.contains("error while loading shared libraries") || said.contains(": version `GLIBC");
    if kind == Kind::Executable && matches!(outcome.end, End::Exited(1 | 127)) && from_loader {
        let cause = said.lines().next().and_then(|line| line.split_once(": ")).map_or("", |(_, cause)| cause);
        bail!(Unusable(t!("handin.cannot-start", cause = text::brief(cause, 200))));
    }
    Ok(())
}
