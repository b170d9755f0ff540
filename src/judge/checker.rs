//! A teacher's checker, speaking the Kattis or the testlib protocol.

use anyhow::{Result, bail};

use super::{Failure, Judge};
use crate::course::Protocol;
use crate::runner::{End, InputFile, Job, Limits};
use crate::submission::Program;
use crate::text;

const FEEDBACK: &str = "feedback/";

pub fn ask(
    judge: &Judge,
    checker: &Program,
    input: &[u8],
    answer: &[u8],
    output: &[u8],
) -> Result<Option<Failure>> {
    let (runner, settings) = (&judge.machine.runner, &judge.exercise.settings);
    let arguments = match settings.checker_protocol {
        Protocol::Kattis => ["input", "answer", FEEDBACK],
        Protocol::Testlib => ["input", "output", "answer"],
    };
    let command = checker.command.clone().with_args(arguments).with_args(&settings.checker_args);
    let [input_file, answer_file, output_file] = [("input", input), ("answer", answer), ("output", output)]
        .map(|(name, bytes)| InputFile::argument(name, bytes));
    let files = [&input_file, &answer_file, &output_file, &InputFile::folder(FEEDBACK)];
    let writes = ["teammessage.txt", "judgemessage.txt"].map(|name| format!("{FEEDBACK}{name}"));
    let job = Job { stdin: output, files: &files, writes: &writes, ..Job::new(&command, Limits::TOOL) };
    let mut outcome = runner.run(&job)?;
    outcome.stderr = checker.own_words(&outcome.stderr);
    let feedback = |index: usize| outcome.written[index].bytes().unwrap_or_default();
    let mut failure = match (settings.checker_protocol, outcome.end) {
        (Protocol::Kattis, End::Exited(42)) | (Protocol::Testlib, End::Exited(0)) => return Ok(None),
        (Protocol::Kattis, End::Exited(43)) => {
            let mut failure = rejected(feedback(0));
            failure.evidence.teacher_note =
                Some(text::excerpt(feedback(1), 12)).filter(|note| !note.is_empty());
            failure
        }
        (Protocol::Testlib, End::Exited(1 | 2)) if !is_uncaught_exception(&outcome.stderr) => {
            rejected(&outcome.stderr)
        }
        (Protocol::Testlib, End::Exited(7)) if credit(&outcome.stderr) == 1.0 => return Ok(None),
        (Protocol::Testlib, End::Exited(7)) => {
            Failure { credit: credit(&outcome.stderr), ..rejected(&outcome.stderr) }
        }
        (Protocol::Kattis, _) => {
            bail!("the checker must exit with 42 or 43, but ended with {}", outcome.complaint())
        }
        (Protocol::Testlib, _) => bail!("the checker failed: {}", outcome.complaint()),
    };
    failure.evidence.add_panel(t!("panel.one-answer"), answer);
    failure.evidence.add_panel(t!("panel.output"), output);
    Ok(Some(failure))
}

/// Runtimes end an uncaught exception with status 1, which to testlib means "wrong".
fn is_uncaught_exception(stderr: &[u8]) -> bool {
    let marks =
        ["Traceback (most recent call last):", "Exception in thread \"", "  context...:", "Node.js v"];
    text::lines(stderr).any(|line| marks.iter().any(|mark| line.starts_with(mark.as_bytes())))
}

fn rejected(said: &[u8]) -> Failure {
    let message = match said.trim_ascii() {
        [] => t!("cause.rejected"),
        said => t!("cause.rejected-because", reason = text::brief(said, 300)),
    };
    Failure::wrong("rejected", message)
}

/// testlib writes `points X`, on a scale of the checker's choosing: a fraction, or above 1 a percentage.
fn credit(said: &[u8]) -> f64 {
    let said = String::from_utf8_lossy(said);
    let points = said
        .split_whitespace()
        .take(2)
        .find_map(|word| word.parse::<f64>().ok())
        .filter(|points| points.is_finite());
    points.map_or(0.0, |points| if points > 1.0 { points / 100.0 } else { points }).clamp(0.0, 1.0)
}
