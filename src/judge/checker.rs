//! A teacher's checker, speaking the Kattis or the testlib protocol.

use crate::course::{Exercise, Invocation, Protocol, Tool};
use crate::exercises::Check;
use crate::fault::{Fault, Result};
use crate::finding::{Cause, Finding};
use crate::program::{Machine, Program, TeachersTool};
use crate::runner::{End, InputFile, Job, Limits};
use crate::{files, text};

const PARTLY_RIGHT: &[u8] = b"partially correct (";
const FEEDBACK: &str = "feedback/";

pub struct Checker {
    kind: Kind,
    pub fingerprint: String,
}

enum Kind {
    Builtin(Check),
    Program(Box<Program>, Protocol, Option<f64>),
}

impl Checker {
    pub fn build(machine: &Machine, exercise: &Exercise, tool: &Tool) -> Result<Self> {
        let (protocol, arguments) = (exercise.settings.checker_protocol, &exercise.settings.checker_args);
        let scale = exercise.settings.checker_scale.map(|scale| scale.0);
        match tool {
            Tool::Builtin(builtin) => {
                let check = builtin
                    .check
                    .ok_or_else(|| Fault::course(format!("builtin:{} has no checker", builtin.name)))?;
                Ok(Self { kind: Kind::Builtin(check), fingerprint: builtin.name.into() })
            }
            Tool::Program(path) => {
                let TeachersTool { program, fingerprint } = TeachersTool::build(machine, exercise, path)?;
                let files = match protocol {
                    Protocol::Kattis => ["input", "answer", FEEDBACK],
                    Protocol::Testlib => ["input", "output", "answer"],
                };
                let command = program.command_under(&Limits::TOOL).with_args(files).with_args(arguments);
                Ok(Self {
                    kind: Kind::Program(Box::new(program.started_by(command)), protocol, scale),
                    fingerprint: files::digest_of(&(fingerprint, protocol, scale, arguments)),
                })
            }
        }
    }

    pub fn judge(
        &self,
        machine: &Machine,
        invocation: &Invocation,
        answer: &[u8],
        stdout: &[u8],
        stderr: &[u8],
    ) -> Result<Option<Finding>> {
        let ask = |output: &[u8]| match &self.kind {
            Kind::Builtin(check) => {
                check(&text::clean(&invocation.input), answer, output).map_err(Fault::course)
            }
            Kind::Program(program, protocol, scale) => {
                ask(machine, program, (*protocol, *scale), invocation, answer, output)
            }
        };
        let mut finding = ask(stdout)?;
        if let Some(finding) = finding.as_mut().filter(|_| stdout.is_empty() && !stderr.is_empty())
            && matches!(ask(stderr), Ok(None))
        {
            (finding.cause, finding.message) = (Cause::WrongStream, say!("cause.wrong-stream"));
        }
        Ok(finding)
    }
}

/// It runs among the case's own files, so that it can read what the program was given.
fn ask(
    machine: &Machine,
    checker: &Program,
    (protocol, scale): (Protocol, Option<f64>),
    invocation: &Invocation,
    answer: &[u8],
    output: &[u8],
) -> Result<Option<Finding>> {
    let input = &invocation.input[..];
    let [input_file, answer_file, output_file] = [("input", input), ("answer", answer), ("output", output)]
        .map(|(name, bytes)| InputFile::argument(name, bytes));
    let feedback_folder = InputFile::folder(FEEDBACK);
    let files: Vec<_> = [&input_file, &answer_file, &output_file, &feedback_folder]
        .into_iter()
        .chain(&invocation.files)
        .collect();
    let writes = ["teammessage.txt", "judgemessage.txt"].map(|name| format!("{FEEDBACK}{name}"));
    let job =
        Job { stdin: output, files: &files, writes: &writes, ..Job::new(&checker.command, Limits::TOOL) };
    let mut outcome = machine.run(&job)?;
    outcome.stderr = checker.own_words(outcome.stderr);
    let feedback = |index: usize| outcome.written[index].bytes().unwrap_or_default();
    let mut finding = match (protocol, outcome.end) {
        // Its status for a partly right answer is the very points, so only its words tell.
        (Protocol::Testlib, End::Exited(status))
            if status == 7 || outcome.stderr.starts_with(PARTLY_RIGHT) =>
        {
            match credit(&outcome.stderr, scale) {
                1.0 => return Ok(None),
                credit => Finding { credit, ..rejected(&outcome.stderr) },
            }
        }
        (Protocol::Kattis, End::Exited(42)) | (Protocol::Testlib, End::Exited(0)) => return Ok(None),
        (Protocol::Kattis, End::Exited(43)) => {
            let mut finding = rejected(feedback(0));
            finding.evidence().teacher_note =
                Some(text::excerpt(feedback(1), 12)).filter(|note| !note.is_empty());
            finding
        }
        (Protocol::Testlib, End::Exited(1 | 2)) if !is_uncaught_exception(&outcome.stderr) => {
            rejected(&outcome.stderr)
        }
        (Protocol::Kattis, _) => {
            return Err(Fault::course(format!(
                "the checker must exit with 42 or 43, but ended with {}",
                outcome.complaint()
            )));
        }
        (Protocol::Testlib, _) => {
            return Err(Fault::course(format!("the checker failed: {}", outcome.complaint())));
        }
    };
    finding.evidence().add_panel(say!("panel.one-answer"), answer);
    finding.evidence().add_panel(say!("panel.output"), output);
    Ok(Some(finding))
}

/// Runtimes end an uncaught exception with status 1, which to testlib means "wrong".
fn is_uncaught_exception(stderr: &[u8]) -> bool {
    let marks =
        ["Traceback (most recent call last):", "Exception in thread \"", "  context...:", "Node.js v"];
    text::lines(stderr).any(|line| marks.iter().any(|mark| line.starts_with(mark.as_bytes())))
}

fn rejected(said: &[u8]) -> Finding {
    let message = match said.trim_ascii() {
        [] => say!("cause.rejected"),
        said => say!("cause.rejected-because", reason = text::brief(said, 300)),
    };
    Finding::new(Cause::Rejected, message)
}

/// testlib writes `points X` or `partially correct (X)`, on a scale of the checker's choosing. Where the exercise
/// names none, X is a percentage, but for `points` up to 1, which is a fraction.
fn credit(said: &[u8], scale: Option<f64>) -> f64 {
    let (is_percentage, said) = (said.starts_with(PARTLY_RIGHT), String::from_utf8_lossy(said));
    let mut words = said.split_whitespace().take(if is_percentage { 3 } else { 2 });
    let points = words
        .find_map(|word| word.trim_matches(['(', ')']).parse::<f64>().ok())
        .filter(|points| points.is_finite());
    let share =
        |points: f64| points / scale.unwrap_or(if is_percentage || points > 1.0 { 100.0 } else { 1.0 });
    points.map_or(0.0, share).clamp(0.0, 1.0)
}
