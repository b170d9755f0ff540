//! Where two texts differ: every changed line, with a few around it.

use std::time::{Duration, Instant};

use minijinja::{Value, context};
use similar::{Algorithm, DiffOp, DiffTag};

use super::OpenWork;
use crate::pages::listing;
use base::text;

const LINES_AROUND: usize = 3;
const MOST_ROWS: usize = 10_000;
/// Past it, the difference is still true, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

/// Any bytes, as lines that keep their ends.
pub fn of(work: &OpenWork, old: &[u8], new: &[u8]) -> Value {
    let [old, new] = [old, new].map(|side| Vec::from_iter(text::lines(side)));
    let edits =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
    let (sides, mut rows, mut left_out) = (Sides { work, old: &old, new: &new }, Vec::new(), 0);
    for hunk in similar::group_diff_ops(edits, LINES_AROUND) {
        let mut own = hunk.iter().flat_map(places_in).enumerate();
        for (index, place) in own.by_ref().take(MOST_ROWS.saturating_sub(rows.len())) {
            rows.push(context! { starts_hunk => index == 0 && !rows.is_empty(), ..sides.row(place) });
        }
        left_out += own.count();
    }
    context! { rows, left_out }
}

/// A row's line in each text. A changed one has a `twin` in the other, if as many came as went.
#[derive(Clone, Copy)]
enum Place {
    Same { old: usize, new: usize },
    Old { line: usize, twin: Option<usize> },
    New { line: usize, twin: Option<usize> },
}

fn places_in(edit: &DiffOp) -> Vec<Place> {
    let (tag, old, new) = edit.as_tag_tuple();
    if tag == DiffTag::Equal {
        return old.zip(new).map(|(old, new)| Place::Same { old, new }).collect();
    }
    if old.len() == new.len() {
        let pair = |(old, new)| {
            [Place::Old { line: old, twin: Some(new) }, Place::New { line: new, twin: Some(old) }]
        };
        return old.zip(new).flat_map(pair).collect();
    }
    let gone = old.map(|line| Place::Old { line, twin: None });
    gone.chain(new.map(|line| Place::New { line, twin: None })).collect()
}

struct Sides<'s> {
    work: &'s OpenWork<'s>,
    old: &'s [&'s [u8]],
    new: &'s [&'s [u8]],
}

impl Sides<'_> {
    fn row(&self, place: Place) -> Value {
        let (kind, old, new, own, twin) = match place {
            Place::Same { old, new } => ("same", Some(old + 1), Some(new + 1), self.new[new], None),
            Place::Old { line, twin } => {
                ("old", Some(line + 1), None, self.old[line], twin.map(|twin| self.new[twin]))
            }
            Place::New { line, twin } => {
                ("new", None, Some(line + 1), self.new[line], twin.map(|twin| self.old[twin]))
            }
        };
        let shown = self.shown(own, kind != "same");
        let pieces =
            twin.map_or([&*shown, "", ""], |twin| around_difference(&shown, &self.shown(twin, true)));
        context! { kind, old, new, pieces => pieces.map(String::from), lacks_newline => kind != "same" && !own.ends_with(b"\n") }
    }

    /// In a changed line, tabs and the spaces at its end can be seen.
    fn shown(&self, line: &[u8], is_changed: bool) -> String {
        let line = text::without_newline(line);
        let mut shown = match str::from_utf8(line) {
            Ok(line) if is_changed => text::visible(self.work.mask.over(line).replace('\t', "→   ")),
            Ok(line) => listing::escaped(&self.work.mask.over(line)),
            Err(_) => self.work.mask.over(&text::visible(line)),
        };
        let kept = if is_changed { shown.trim_end_matches(' ').len() } else { shown.len() };
        shown.replace_range(kept.., &"·".repeat(shown.len() - kept));
        shown
    }
}

/// What `own` shares with its twin at the start, what differs, and what it shares at the end.
fn around_difference<'t>(own: &'t str, twin: &str) -> [&'t str; 3] {
    fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
        one.zip(other).take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    }
    let (start, rest) = own.split_at(shared(own.chars(), twin.chars()));
    let (middle, end) =
        rest.split_at(rest.len() - shared(rest.chars().rev(), twin[start.len()..].chars().rev()));
    [start, middle, end]
}
