//! Why an output is wrong, in words that fit how it was compared. The verdict is settled first.

use super::{compare, slips};
use crate::course::{Compare, Comparison};
use base::finding::{Cause, Difference, Finding, Output};
use base::messages::Message;
use base::text;

pub fn judge(
    comparison: &Comparison,
    output: &Output,
    expected: &[u8],
    actual: &[u8],
    stderr: &[u8],
) -> Option<Finding> {
    if compare::accepts(comparison, expected, actual) {
        return None;
    }
    let difference = compare::difference(comparison, expected, actual);
    let causes = slips::find_causes(comparison, expected, actual, stderr);
    let mut finding = match causes.first() {
        Some(Cause::NoOutput) if *output != Output::Stdout => {
            Finding::new(Cause::NoOutput, say!("cause.empty"))
        }
        Some(first) => {
            let advice = causes.iter().filter_map(Cause::advice).reduce(Message::then);
            Finding::new(first.clone(), advice.unwrap_or_default())
        }
        None => Finding::new(Cause::WrongValue, describe(comparison, expected, actual, difference.as_ref())),
    };
    if *output != Output::Stdout {
        finding.message = say!("cause.in-output", output = output.label(), message = finding.message);
    }
    let evidence = finding.evidence();
    if difference.is_none() {
        let title =
            if comparison.mode == Compare::Regex { say!("panel.pattern") } else { say!("panel.expected") };
        evidence.add_panel(title, expected);
        evidence.add_panel(say!("panel.output"), actual);
    }
    evidence.difference = difference;
    Some(finding)
}

fn describe(
    comparison: &Comparison,
    expected: &[u8],
    actual: &[u8],
    difference: Option<&Difference>,
) -> Message {
    let quoted = |bytes: &[u8]| format!("`{}`", text::brief(bytes.trim_ascii_end(), 80));
    match (comparison.mode, difference) {
        (_, Some(difference)) => {
            let shown =
                |word: &str| if word.is_empty() { say!("diff.the-end") } else { format!("`{word}`").into() };
            let (expected, actual) = (shown(&difference.expected_word), shown(&difference.actual_word));
            if expected == actual {
                return say!("cause.wrong-value-after", line = difference.line, word = actual);
            }
            say!("cause.wrong-value", line = difference.line, expected = expected, actual = actual)
        }
        (Compare::Numbers, _) if expected.starts_with(b"*") => {
            say!("cause.other-last-numbers", numbers = quoted(expected[1..].trim_ascii()))
        }
        (Compare::Numbers, _) => say!("cause.other-numbers", numbers = quoted(expected)),
        (Compare::Regex, _) => say!("cause.no-match"),
        (Compare::LastWords, _) => say!("cause.other-ending", words = quoted(expected)),
        (Compare::Unordered, _) => match compare::unmatched_lines(comparison, expected, actual) {
            (Some(line), _) => say!("cause.line-missing", line = quoted(line)),
            (None, extra) => say!("cause.line-extra", line = quoted(extra.unwrap_or_default())),
        },
        _ => say!("cause.not-found", text = quoted(expected)),
    }
}
