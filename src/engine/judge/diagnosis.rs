//! Why an output is wrong, in words that fit how it was compared. The verdict is settled first.

use itertools::Itertools;

use super::{compare, slips};
use crate::course::{Compare, Comparison};
use base::finding::{Cause, Difference, Finding, Output, Panel};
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
    let mut finding = match compare::binary_difference(comparison, expected, actual) {
        Some(offset) if !actual.is_empty() => of_binary(offset, expected, actual),
        _ => of_text(comparison, output, expected, actual, stderr),
    };
    if *output != Output::Stdout {
        finding.message = say!("cause.in-output", output = output.label(), message = finding.message);
    }
    Some(finding)
}

fn of_binary(offset: usize, expected: &[u8], actual: &[u8]) -> Finding {
    const BYTES_SHOWN: usize = 16;
    let message = say!("cause.binary", offset = offset, actual = actual.len(), expected = expected.len());
    let mut finding = Finding::new(Cause::WrongValue, message);
    let in_hex =
        |bytes: &[u8]| bytes[offset..].iter().take(BYTES_SHOWN).map(|byte| format!("{byte:02x}")).join(" ");
    finding.evidence().panels = vec![
        Panel { title: say!("panel.expected-bytes", offset = offset), text: in_hex(expected) },
        Panel { title: say!("panel.actual-bytes", offset = offset), text: in_hex(actual) },
    ];
    finding
}

fn of_text(
    comparison: &Comparison,
    output: &Output,
    expected: &[u8],
    actual: &[u8],
    stderr: &[u8],
) -> Finding {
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
    let evidence = finding.evidence();
    if difference.is_none() {
        let title =
            if comparison.mode == Compare::Regex { say!("panel.pattern") } else { say!("panel.expected") };
        evidence.add_panel(title, expected);
        evidence.add_panel(say!("panel.output"), actual);
    }
    evidence.difference = difference;
    finding
}

/// The first difference may be only of padding or of form, and must not hide a wrong value.
fn describe_difference(
    comparison: &Comparison,
    expected: &[u8],
    actual: &[u8],
    first: &Difference,
) -> Message {
    let shown = |word: &str| if word.is_empty() { say!("diff.the-end") } else { format!("`{word}`").into() };
    let words = |place: &Difference| (shown(&place.expected_word), shown(&place.actual_word));
    let sentence = |place: &Difference| match words(place) {
        (expected, actual) if expected == actual => {
            say!("cause.wrong-value-after", line = place.line, word = actual)
        }
        (expected, actual) => {
            say!("cause.wrong-value", line = place.line, expected = expected, actual = actual)
        }
    };
    let is_by_line = matches!(comparison.mode, Compare::Bytes | Compare::Lines);
    let offsets = is_by_line.then(|| slips::first_wrong_word(expected, actual)).flatten();
    let Some((expected_at, actual_at)) = offsets else { return sentence(first) };
    let wrong = Difference::at(expected, expected_at, actual, actual_at, false);
    if wrong.line <= first.line {
        return sentence(&wrong);
    }
    let (expected, actual) = words(&wrong);
    sentence(first).then(say!("cause.also-wrong", line = wrong.line, expected = expected, actual = actual))
}

fn describe(
    comparison: &Comparison,
    expected: &[u8],
    actual: &[u8],
    difference: Option<&Difference>,
) -> Message {
    let quoted = |bytes: &[u8]| format!("`{}`", text::brief(bytes.trim_ascii_end(), 80));
    match (comparison.mode, difference) {
        (_, Some(difference)) => describe_difference(comparison, expected, actual, difference),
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
