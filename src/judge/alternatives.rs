//! A case with more than one right answer.

use super::{compare, likeness};
use crate::course::{CaseSettings, Comparison, Like};
use crate::runner::{End, Outcome};
use crate::text;

/// Whether the run's ending and stdout are right in a way other than the case's golden shows.
pub fn accept(settings: &CaseSettings, golden: &[u8], outcome: &Outcome) -> bool {
    let End::Exited(status) = outcome.end else { return false };
    let after_input = after_the_input(settings, outcome);
    let is_printed = |comparison: &Comparison, expected: &[u8], outputs: &[Option<&[u8]>]| {
        let expected = likeness::tidied(comparison, expected);
        outputs
            .iter()
            .flatten()
            .any(|output| compare::accepts(comparison, &expected, &likeness::tidied(comparison, output)))
    };
    let mut others = settings.alternatives.iter().filter(|other| other.exit.accepts(status));
    let outputs = [Some(&outcome.stdout[..]), after_input];
    others.any(|other| {
        other.output.as_ref().is_none_or(|output| is_printed(&other.comparison, output.as_bytes(), &outputs))
    }) || (settings.exit.accepts(status) && is_printed(&settings.comparison, golden, &[after_input]))
}

/// VPL also tries what came after it had sent the last line. It sends the first before any prompt can come.
fn after_the_input<'o>(settings: &CaseSettings, outcome: &'o Outcome) -> Option<&'o [u8]> {
    let last_line = outcome.turns.iter().rfind(|turn| turn.length > 0)?;
    (settings.comparison.like == Like::Vpl && text::lines(&outcome.given).count() > 1)
        .then(|| &outcome.stdout[last_line.printed..])
}
