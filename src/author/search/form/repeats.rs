//! Keeping a promise that values differ, or that lines do.

use std::collections::HashSet;

use itertools::Itertools;

use super::column::{ColumnId, Slot};
use super::document::{List, Piece, Size};
use super::evidence::Oddity;
use super::growing::Growing;
use super::learning::Form;
use super::line::LineForm;

/// What tells an item from the others of its list: a word, or the first two of a line.
fn key_of(item: &Piece) -> Vec<&str> {
    match item {
        Piece::Token(token) => vec![&token.text],
        Piece::List(line) => line.view().into_iter().take(2).map(|token| &*token.text).collect(),
    }
}

impl Form {
    /// A vertex is in several edges, whatever else must differ.
    pub(super) fn is_of_a_pair(&self, id: ColumnId) -> bool {
        let limits = |word| self.columns.get(&ColumnId::word(id.part, word))?.stated.map(|own| own.high);
        matches!(id.slot, Slot::Word(0 | 1)) && limits(0).is_some() && limits(0) == limits(1)
    }

    pub(super) fn forbids_repeats_in(&self, id: ColumnId) -> bool {
        self.hints.statement.forbids_equal_values && !self.is_of_a_pair(id)
    }

    pub(super) fn has_forbidden_repeats(&self, document: &List) -> bool {
        self.hints.statement.forbids_equal_pairs && {
            let (columns, repeats_a_pair) = self.evidence.new_repeats(document, &self.columns);
            repeats_a_pair || columns.into_iter().any(|id| self.forbids_repeats_in(id))
        }
    }
}

impl Growing<'_> {
    /// From each list of a kind that has none in the examples. A count that is also a ceiling must stay as it is.
    pub fn drop_repeats(&mut self, document: &mut List) {
        let form = self.form;
        let heeds_examples = self.is_careful && self.rng.bool();
        let drops_pairs = self.is_careful || form.hints.statement.forbids_equal_pairs;
        for (path, size, _) in document.resizable().into_iter().rev() {
            let list = document.at(&path);
            let Some(first) = list.view().first().map(|token| token.column) else { continue };
            let must_differ = match (&form.lines[first.part], &list.items[0]) {
                (LineForm::Row(_), Piece::Token(_)) => {
                    let is_own_length = size.column().part == first.part && !matches!(size, Size::Even(_));
                    let is_forbidden = heeds_examples || form.hints.statement.forbids_equal_values;
                    is_own_length && is_forbidden && !form.evidence.shows_a_repeat_in(path.len(), first)
                }
                (LineForm::Fields(2..), _) if size.column().slot != Slot::Rounds => {
                    drops_pairs && !form.evidence.shows(first.part, Oddity::RepeatedInOrder)
                }
                _ => false,
            };
            let is_a_ceiling = form.relations.iter().any(|own| own.earlier == size.column() && own.is_stated);
            if must_differ && !is_a_ceiling && !list.items.iter().map(key_of).all_unique() {
                let mut seen = HashSet::new();
                let kept = list.items.iter().map(|item| seen.insert(key_of(item))).collect_vec();
                document.resize(&path, false, &mut |items| {
                    let mut kept = kept.iter();
                    items.retain(|_| kept.next() != Some(&false));
                });
            }
        }
    }
}
