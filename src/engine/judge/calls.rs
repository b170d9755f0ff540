//! Judging a function by the record of calls that the driver's harness prints.
//!
//! Each line is a tag, a tab and a value, with [`ROW_BREAK`] between the rows of a long value.

use super::{compare, ending, values};
use crate::course::{CaseSettings, Comparison};
use base::finding::{Cause, Finding, Verdict};
use base::text;
use bstr::ByteSlice;
use sandbox::{End, Outcome};
use syntax::Language;

const ROW_BREAK: u8 = 0x1f;
/// Follows a call that printed something and returned `None`. It is for advice, and is never compared.
const PRINTED: &[u8] = b"printed\t\n";
const EXACT: &[u8] = b"returns-exactly\t";

fn tag_and_value(line: &[u8]) -> (String, Vec<u8>) {
    let line = text::without_newline(line);
    let (tag, value) = line.split_at(line.iter().position(|&byte| byte == b'\t').unwrap_or(0));
    let rows = value.iter().skip(1).map(|&byte| if byte == ROW_BREAK { b'\n' } else { byte });
    (text::brief(tag, 60), rows.chain([b'\n']).collect())
}

/// With each row of a long value on a line of its own.
pub fn readable_calls(record: &[u8]) -> Vec<u8> {
    let compared: Vec<_> = text::lines(record).filter(|line| *line != PRINTED).collect();
    compared.concat().replace([ROW_BREAK], "\n\t")
}

pub fn judge(
    expected: &[u8],
    outcome: &Outcome,
    settings: &CaseSettings,
    language: &Language,
) -> Option<Finding> {
    let mut lines = text::lines(&outcome.stdout).filter(|line| line.ends_with(b"\n"));
    let (mut call, mut has_printed, mut mismatch) = (None, false, None);
    let mut next_line = || {
        let line = lines.next()?;
        has_printed = line == PRINTED;
        if has_printed { lines.next() } else { Some(line) }
    };
    for wanted in text::lines(expected).filter(|line| *line != PRINTED) {
        match next_line() {
            Some(got) if got == wanted || (!wanted.starts_with(EXACT) && values::are_equal(wanted, got)) => {
                if got.starts_with(b"call\t") {
                    call = Some(got);
                }
            }
            got => {
                mismatch = Some((wanted, got));
                break;
            }
        }
    }
    if mismatch.is_none() && outcome.succeeded() && next_line().is_none() {
        return None;
    }
    let mut finding = match mismatch {
        Some((wanted, Some(got))) => wrong_line(wanted, got),
        _ => ending::judge(outcome, settings, language)
            .unwrap_or_else(|| Finding::new(Cause::CutShort, say!("call.exited"))),
    };
    if matches!(outcome.end, End::Exited(_) | End::Signalled(_)) && finding.verdict == Verdict::Crash {
        ending::add_hints(&mut finding, outcome, false);
    }
    if has_printed && finding.cause == Cause::WrongReturn {
        finding.explain_by(Cause::PrintsNotReturns);
    }
    if let Some(call) = call {
        finding.evidence().add_panel(say!("call.call"), &tag_and_value(call).1);
        if let Some((wanted, None)) = mismatch.filter(|(wanted, _)| wanted.starts_with(b"returns")) {
            finding.evidence().add_panel(say!("call.should-return"), &tag_and_value(wanted).1);
        }
    }
    Some(finding)
}

fn wrong_line(wanted: &[u8], got: &[u8]) -> Finding {
    let ((tag, expected), (_, actual)) = (tag_and_value(wanted), tag_and_value(got));
    let is_short =
        [&expected, &actual].iter().all(|value| value.len() < 80 && text::lines(value).count() == 1);
    let shown = |value: &[u8]| text::visible(value.trim_ascii_end());
    let (cause, message) = match tag.split_once(' ') {
        Some(("leaves", name)) => (Cause::WrongArgument, say!("call.leaves", name = name)),
        Some(("shares", name)) => return Finding::new(Cause::SharedList, say!("call.shares", name = name)),
        _ if is_short => {
            let message = say!("call.returns", expected = shown(&expected), actual = shown(&actual));
            return Finding::new(Cause::WrongReturn, message);
        }
        _ => (Cause::WrongReturn, say!("call.returns-long")),
    };
    let mut finding = Finding::new(cause, message);
    finding.evidence().difference = compare::difference(&Comparison::default(), &expected, &actual);
    finding
}
