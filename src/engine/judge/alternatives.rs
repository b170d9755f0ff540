//! A case with more than one right answer.

use super::{compare, other_graders};
use crate::course::{Alternative, CaseSettings, Comparison, Like};
use base::text;
use sandbox::{End, Outcome};

/// Whether the run's ending and stdout are right in a way other than the case's golden shows.
pub fn accept(settings: &CaseSettings, golden: &[u8], outcome: &Outcome) -> bool {
    let End::Exited(status) = outcome.end else { return false };
    let after_input = after_the_input(settings, outcome);
    let is_printed = |comparison: &Comparison, expected: &[u8], output: &[u8]| {
        let tidy = |bytes| other_graders::tidied(comparison, bytes);
        compare::accepts(comparison, &tidy(expected), &tidy(output))
    };
    let is_met = |other: &Alternative| {
        let mut outputs = [&outcome.stdout[..]].into_iter().chain(after_input);
        other.exit.accepts(status)
            && other.output.as_ref().is_none_or(|expected| {
                outputs.any(|output| is_printed(&other.comparison, expected.as_bytes(), output))
            })
    };
    settings.alternatives.iter().any(is_met)
        || (settings.exit.accepts(status)
            && after_input.is_some_and(|output| is_printed(&settings.comparison, golden, output)))
}

/// VPL also tries what came after it had sent the last line. It sends the first before any prompt can come.
fn after_the_input<'o>(settings: &CaseSettings, outcome: &'o Outcome) -> Option<&'o [u8]> {
    let last_line = outcome.turns.iter().rfind(|turn| turn.length > 0)?;
    (settings.comparison.like == Like::Vpl && text::lines(&outcome.given).count() > 1)
        .then(|| &outcome.stdout[last_line.printed..])
}
