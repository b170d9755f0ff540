//! Judging a function by the record of calls that the driver's harness prints.
//!
//! Each line is a tag, a tab and a value, with [`ROW_BREAK`] between the rows of a long value.

use super::{Comparison, Failure, Trial, ending};
use crate::runner::Outcome;
use crate::submission::Kind;
use crate::text;

const ROW_BREAK: u8 = 0x1f;

fn split(line: &[u8]) -> (String, Vec<u8>) {
    let line = text::without_newline(line);
    let (tag, value) = line.split_at(line.iter().position(|&byte| byte == b'\t').unwrap_or(0));
    let rows = value.iter().skip(1).map(|&byte| if byte == ROW_BREAK { b'\n' } else { byte });
    (text::brief(tag, 60), rows.chain([b'\n']).collect())
}

pub fn judge(trial: &Trial, outcome: &Outcome, kind: Kind) -> Option<Failure> {
    if outcome.succeeded() && outcome.stdout == trial.expected {
        return None;
    }
    let mut printed = text::lines(&outcome.stdout).filter(|line| line.ends_with(b"\n"));
    let mut call = None;
    let mut mismatch = None;
    for wanted in text::lines(trial.expected) {
        match printed.next() {
            Some(got) if got == wanted => {
                call = Some(got).filter(|line| line.starts_with(b"call\t")).or(call)
            }
            got => {
                mismatch = Some((wanted, got));
                break;
            }
        }
    }
    let mut failure = match mismatch {
        Some((wanted, Some(got))) => unlike(wanted, got),
        _ if outcome.succeeded() => Failure::wrong("cut-short", t!("call.exited")),
        _ => ending::describe(outcome, &trial.limits, kind, false),
    };
    if let Some(call) = call {
        failure.evidence.add_panel(t!("call.call"), &split(call).1);
        if let Some((wanted, None)) = mismatch.filter(|(wanted, _)| wanted.starts_with(b"returns\t")) {
            failure.evidence.add_panel(t!("call.should-return"), &split(wanted).1);
        }
    }
    Some(failure)
}

fn unlike(wanted: &[u8], got: &[u8]) -> Failure {
    let ((tag, expected), (_, actual)) = (split(wanted), split(got));
    let is_short =
        [&expected, &actual].iter().all(|value| value.len() < 80 && text::lines(value).count() == 1);
    let shown = |value: &[u8]| text::visible(value.trim_ascii_end());
    let (cause, message) = match tag.split_once(' ') {
        Some(("leaves", name)) => ("wrong-argument", t!("call.leaves", name = name)),
        Some(("shares", name)) => return Failure::wrong("shared-list", t!("call.shares", name = name)),
        _ if is_short => {
            return Failure::wrong(
                "wrong-return",
                t!("call.returns", expected = shown(&expected), actual = shown(&actual)),
            );
        }
        _ => ("wrong-return", t!("call.returns-long")),
    };
    let mut failure = Failure::wrong(cause, message);
    failure.evidence.difference = Comparison::default().difference(&expected, &actual);
    failure
}
