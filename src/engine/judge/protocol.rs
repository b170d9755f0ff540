//! How a checker or an interactor is called, and what it means by its ending, as Kattis and testlib have it.

use crate::course::{Exercise, Invocation, Protocol};
use base::fault::{Fault, Result};
use base::finding::{Cause, Finding};
use base::text;
use sandbox::{Command, End, InputFile, Outcome};

const PARTLY_RIGHT: &[u8] = b"partially correct (";
const FEEDBACK: &str = "feedback/";

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub enum Role {
    Checker,
    Interactor,
}

#[derive(serde::Serialize)]
pub struct Calling {
    role: Role,
    protocol: Protocol,
    scale: Option<f64>,
}

impl Calling {
    pub fn new(role: Role, exercise: &Exercise) -> Self {
        let settings = &exercise.settings;
        Self { role, protocol: settings.checker_protocol, scale: settings.checker_scale.map(|scale| scale.0) }
    }

    pub fn command(&self, tool: Command, invocation: &Invocation) -> Command {
        let arguments = match self.protocol {
            Protocol::Kattis => ["input", "answer", FEEDBACK],
            Protocol::Testlib => ["input", "output", "answer"],
        };
        tool.with_args(arguments).with_args(&invocation.settings.checker_args)
    }

    /// What its arguments name.
    pub fn files(input: &[u8], answer: &[u8], output: &[u8]) -> Vec<InputFile> {
        let named = [("input", input), ("answer", answer), ("output", output)];
        let files = named.map(|(name, bytes)| InputFile::argument(name, bytes));
        files.into_iter().chain([InputFile::folder(FEEDBACK)]).collect()
    }

    /// What to read back: the messages for the student and for the teacher, the score, and an interactor's `output`.
    pub fn writes(&self) -> Vec<String> {
        let messages =
            ["teammessage.txt", "judgemessage.txt", "score.txt"].map(|name| format!("{FEEDBACK}{name}"));
        messages.into_iter().chain((self.role == Role::Interactor).then(|| "output".into())).collect()
    }

    /// The number that it gave to an answer that it did not reject.
    pub fn points(&self, outcome: &Outcome) -> Option<f64> {
        match (self.protocol, outcome.end) {
            (Protocol::Kattis, End::Exited(42)) => number(text::clean(outcome.written[2].bytes()?).trim()),
            (Protocol::Testlib, End::Exited(status)) if gives_points(status, &outcome.stderr) => {
                points_in(&outcome.stderr)
            }
            _ => None,
        }
    }

    pub fn how_to_give_points(&self) -> &'static str {
        match self.protocol {
            Protocol::Kattis => "write the number to feedback/score.txt, and exit with 42",
            Protocol::Testlib => {
                "end with quitp(NUMBER), which prints `points NUMBER` to stderr and exits with 7"
            }
        }
    }

    pub fn verdict(&self, outcome: &Outcome) -> Result<Option<Finding>> {
        let feedback = |index: usize| outcome.written[index].bytes().unwrap_or_default();
        let who = if self.role == Role::Checker { "checker" } else { "interactor" };
        Ok(Some(match (self.protocol, outcome.end) {
            (Protocol::Testlib, End::Exited(status)) if gives_points(status, &outcome.stderr) => {
                match credit(&outcome.stderr, self.scale) {
                    1.0 => return Ok(None),
                    0.0 => self.rejected(&outcome.stderr),
                    credit => partly_right(credit, &outcome.stderr),
                }
            }
            (Protocol::Kattis, End::Exited(42)) | (Protocol::Testlib, End::Exited(0)) => return Ok(None),
            (Protocol::Kattis, End::Exited(43)) => {
                let mut finding = self.rejected(feedback(0));
                finding.evidence().teacher_note =
                    Some(text::excerpt(feedback(1), 12)).filter(|note| !note.is_empty());
                finding
            }
            // 8 is for output that ended too soon.
            (Protocol::Testlib, End::Exited(1 | 2 | 8)) if !is_uncaught_exception(&outcome.stderr) => {
                self.rejected(&outcome.stderr)
            }
            (protocol, _) => {
                let is_kattis = protocol == Protocol::Kattis;
                let failed = if is_kattis { "must exit with 42 or 43, but ended with" } else { "failed:" };
                return Err(Fault::course(format!("the {who} {failed} {}", outcome.complaint())));
            }
        }))
    }

    fn rejected(&self, said: &[u8]) -> Finding {
        let reason = text::brief(said.trim_ascii(), 300);
        let message = match (self.role, reason.is_empty()) {
            (Role::Checker, true) => say!("cause.rejected"),
            (Role::Checker, false) => say!("cause.rejected-because", reason = reason),
            (Role::Interactor, true) => say!("talk.rejected"),
            (Role::Interactor, false) => say!("talk.rejected-because", reason = reason),
        };
        Finding::new(Cause::Rejected, message)
    }
}

fn partly_right(credit: f64, said: &[u8]) -> Finding {
    let earned = say!("cause.share-earned", percent = 100.0 * credit);
    let message = earned.then(format!("({})", text::brief(said.trim_ascii(), 300)).into());
    Finding { credit, ..Finding::new(Cause::Rejected, message) }
}

/// Runtimes end an uncaught exception with status 1, which to testlib means "wrong".
fn is_uncaught_exception(stderr: &[u8]) -> bool {
    let marks =
        ["Traceback (most recent call last):", "Exception in thread \"", "  context...:", "Node.js v"];
    text::lines(stderr).any(|line| marks.iter().any(|mark| line.starts_with(mark.as_bytes())))
}

/// testlib's status for a partly right answer is the very points, so only its words tell.
fn gives_points(status: i32, said: &[u8]) -> bool {
    status == 7 || said.starts_with(PARTLY_RIGHT)
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// testlib writes `points X` or `partially correct (X)`.
fn points_in(said: &[u8]) -> Option<f64> {
    let most_words = if said.starts_with(PARTLY_RIGHT) { 3 } else { 2 };
    let said = String::from_utf8_lossy(said);
    said.split_whitespace().take(most_words).find_map(|word| number(word.trim_matches(['(', ')'])))
}

/// Points are on a scale of the checker's choosing. Where the exercise names none, they are a percentage, but for
/// `points` up to 1, which is a fraction.
fn credit(said: &[u8], scale: Option<f64>) -> f64 {
    let (is_percentage, points) = (said.starts_with(PARTLY_RIGHT), points_in(said));
    let share =
        |points: f64| points / scale.unwrap_or(if is_percentage || points > 1.0 { 100.0 } else { 1.0 });
    points.map_or(0.0, share).clamp(0.0, 1.0)
}
