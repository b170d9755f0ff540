//! Which of the statement's limits holds for which column, and which of them an input touches.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::bounds::{self, Bound};
use super::column::{ColumnId, Number, ONE, Range, Slot};
use super::document::{List, Size};
use super::learning::Form;
use super::line::LineForm;
use super::relations::{self, Latest, Relation};
use super::statement::Statement;

/// A special thing about the values of one column, which a program may get wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Corner {
    Lowest(ColumnId),
    Highest(ColumnId),
    /// As high or as low as another column lets it be.
    Tight(ColumnId),
    AllEqual(ColumnId),
}

/// With the ends of `bound`, as near as its numbers can be written.
fn within(seen: Range, bound: &Bound) -> Range {
    let unstated = if seen.low < 0 { -bound.high } else { seen.low.min(ONE) };
    let (low, high) = (bound.low.unwrap_or(unstated), bound.high);
    seen.with_ends(low + (-low).rem_euclid(seen.step), high - high.rem_euclid(seen.step))
}

/// The least that holds for the column's first value, if each later one may be one higher.
fn first_ceiling(id: ColumnId, documents: &[List]) -> Option<i128> {
    let of_one = |document: &List| {
        let own = document.view().into_iter().filter(|token| token.column == id);
        own.zip(0..).filter_map(|(token, place)| Some(Number::read(&token.text)?.0 - place * ONE)).max()
    };
    documents.iter().filter_map(of_one).max()
}

/// A column, the range of its examples, and its bound.
type Paired<'b> = (ColumnId, Range, &'b Bound);

impl Form {
    pub(super) fn take_bounds(&mut self, statement: &Statement, documents: &mut [List]) {
        let paired = self.pair_with(statement);
        for &(id, seen, bound) in &paired {
            let is_under_its_place = bound.under.iter().any(|(name, _)| name == "i");
            self.columns.entry(id).and_modify(|column| {
                column.stated = Some(within(seen, bound));
                column.first_ceiling = first_ceiling(id, documents).filter(|_| is_under_its_place);
            });
            for (name, is_strict) in &bound.under {
                let ceilings = paired.iter().filter(|(other, _, own)| own.name == *name && *other != id);
                let nearest =
                    ceilings.min_by_key(|(other, ..)| (other.part.abs_diff(id.part), other.slot != id.slot));
                let gap = if *is_strict { seen.step } else { 0 };
                let relation = nearest.map(|&(ceiling, ..)| Relation::stated(id, ceiling, gap));
                let is_kept =
                    |own: &Relation| documents.iter_mut().all(|document| relations::hold(&[*own], document));
                self.relations.extend(relation.filter(is_kept));
            }
        }
    }

    /// For the lines whose fields the statement lists by name, in its order.
    fn pair_by_name<'b>(&self, statement: &'b Statement) -> Vec<Paired<'b>> {
        let (mut paired, mut lists) = (Vec::new(), &statement.lists[..]);
        for (part, line) in self.lines.iter().enumerate() {
            let pair_all = |names: &[String]| {
                let mut own = Vec::new();
                for (word, name) in names.iter().enumerate() {
                    let id = ColumnId::word(part, word);
                    let mut bounds = statement.bounds.iter().filter(|bound| bound.is_of(name)).peekable();
                    if let Some(seen) = self.columns.get(&id)?.range.filter(|_| bounds.peek().is_some()) {
                        own.push((id, seen, bounds.find(|bound| bound.fits(seen.low, seen.high))?));
                    }
                }
                Some(own)
            };
            let earlier_columns = self.columns.keys().filter(|id| id.part < part).count();
            let can_be_its = |(_, names): &(usize, &Vec<String>)| {
                *line == LineForm::Fields(names.len()) && statement.names_before(names) <= earlier_columns
            };
            let mut as_long = lists.iter().enumerate().filter(can_be_its);
            if let Some((index, own)) = as_long.find_map(|(index, names)| Some((index, pair_all(names)?))) {
                paired.extend(own);
                lists = &lists[index + 1..];
            }
        }
        paired
    }

    /// Each column that has a bound. Those with no name take the bounds that are left, in order.
    fn pair_with<'b>(&self, statement: &'b Statement) -> Vec<Paired<'b>> {
        let mut paired = self.pair_by_name(statement);
        let is_free = |bound: &&Bound| !paired.iter().any(|(.., own)| own == bound);
        let stated = statement.bounds.iter().filter(is_free).collect_vec();
        let is_measured = |id: &ColumnId| match id.slot {
            Slot::Height | Slot::Rounds => id.part == 0,
            Slot::Element => !matches!(self.lines[id.part], LineForm::Characters(_)),
            _ => true,
        };
        let numeric = self.columns.iter().filter_map(|(id, column)| Some((*id, column.range?)));
        let numeric =
            numeric.filter(|(id, _)| is_measured(id) && !paired.iter().any(|own| own.0 == *id)).collect_vec();
        let ranges = numeric.iter().map(|(_, range)| (range.low, range.high)).collect_vec();
        for ((id, seen), index) in numeric.into_iter().zip(bounds::pair(&ranges, &stated)) {
            // A statement describes two like lines only once.
            let is_alike = |other: &ColumnId| {
                let [own, theirs] = [id, *other].map(|column| &self.lines[column.part]);
                let are_rows = matches!((own, theirs), (LineForm::Row(_), LineForm::Row(_)));
                other.slot == id.slot && (own == theirs || are_rows)
            };
            // A limit with no name may be that of a whole line.
            let shares = |(other, _, bound): &&Paired| {
                let is_beside = other.part == id.part && bound.name == "_" && !self.columns[other].is_count;
                (is_alike(other) || is_beside) && bound.fits(seen.low, seen.high)
            };
            let bound = index.map(|index| stated[index]).or(paired.iter().rfind(shares).map(|own| own.2));
            paired.extend(bound.map(|bound| (id, seen, bound)));
        }
        paired
    }

    pub fn corners(&self, input: &[u8]) -> BTreeSet<Corner> {
        let Some(document) = self.read(input) else { return BTreeSet::new() };
        let stated = self.relations.iter().filter(|own| own.is_stated).copied().collect_vec();
        let unstated =
            document.resizable().into_iter().filter(|(_, size, _)| !matches!(size, Size::Counted(_)));
        let lengths = unstated.map(|(_, size, length)| (size.column(), length.to_string()));
        let tokens = document.view().into_iter().map(|token| (token.column, token.text.clone()));
        let (mut corners, mut latest, mut texts) =
            (BTreeSet::new(), Latest::default(), BTreeMap::<_, Vec<_>>::new());
        for (id, text) in tokens.chain(lengths) {
            let limits = self.columns.get(&id).and_then(|column| column.stated);
            if let Some((limits, Number(value))) = limits.zip(Number::read(&text)) {
                let left = relations::narrowed(&stated, &latest, id, limits);
                corners.extend(match value {
                    _ if value == limits.low => Some(Corner::Lowest(id)),
                    _ if value == limits.high => Some(Corner::Highest(id)),
                    _ => [left.low, left.high].contains(&value).then_some(Corner::Tight(id)),
                });
                latest.note(id, value);
            }
            texts.entry(id).or_default().push(text);
        }
        texts.retain(|_, own| own.len() > 2 && own.iter().all_equal());
        corners.extend(texts.into_keys().map(Corner::AllEqual));
        corners
    }
}
