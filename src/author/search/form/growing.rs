//! Making an input afresh, on the frame of a known one. Its lengths are drawn here, and then it is [filled](super::filling).

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::column::{ColumnId, ONE, Range, Reach, Slot};
use super::document::{List, Piece, Size, Token};
use super::filling::Values;
use super::learning::Form;
use super::relations::{self, Latest, Relation};

/// How large an input is to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Short enough to read.
    Readable,
    /// At the limits, or as near as so many values allow.
    Largest(usize),
}

const READABLE_TOKENS: usize = 400;
const READABLE_LENGTHS: [usize; 10] = [1, 3, 5, 8, 8, 14, 14, 30, 30, 60];
/// Checking a larger input would take longer than making it.
const MOST_TOKENS_CHECKED: usize = 5000;
/// A ceiling that may be higher than this is a quantity, and not a number of things.
const MOST_THINGS: i128 = 1_000_000 * ONE;

pub(super) struct Growing<'f> {
    pub form: &'f Form,
    pub rng: &'f mut Rng,
    pub scale: Scale,
    /// A validator will refuse what is not allowed, so a limit may be guessed.
    is_validated: bool,
    /// It also keeps the structure that the examples may show only by chance.
    pub is_careful: bool,
    pub relations: Vec<Relation>,
    /// For most columns, since values of unlike sizes tend to make the answer plain.
    pub usual_values: Values,
    /// The greatest value of each column that says how many things there are.
    pub sizes: BTreeMap<ColumnId, usize>,
    /// The value that each of those has in the part being built.
    current: BTreeMap<ColumnId, usize>,
}

/// How many tokens `piece` will have, at most.
fn tokens_with(piece: &Piece, sizes: &dyn Fn(ColumnId) -> usize) -> usize {
    let Piece::List(List { items, size, .. }) = piece else { return 1 };
    let each = items.iter().map(|item| tokens_with(item, sizes));
    match size {
        Some(size) => size.length_for(sizes(size.column())).saturating_mul(each.max().unwrap_or(1).max(1)),
        None => each.fold(0, usize::saturating_add),
    }
}

impl Form {
    /// `None` if this try gave no input of the form.
    pub fn grow(&self, parent: &[u8], rng: &mut Rng, scale: Scale, is_validated: bool) -> Option<Vec<u8>> {
        let model = self.read(parent)?;
        let (is_careful, trusts_chance) = (rng.u8(..3) > 0, rng.u8(..4) == 0);
        let is_kept = |own: &&Relation| match self.columns[&own.later].stated {
            _ if own.is_stated || trusts_chance => true,
            // A statement that gives a column's limits mostly gives its ceiling too.
            Some(_) => own.is_likely() && is_careful,
            None => own.is_sure() || is_careful,
        };
        let relations = self.relations.iter().filter(is_kept).copied().collect();
        let (usual_values, sizes, current) = (Values::draw(rng, scale), BTreeMap::new(), BTreeMap::new());
        let mut growing = Growing {
            form: self,
            rng,
            scale,
            is_validated,
            is_careful,
            relations,
            usual_values,
            sizes,
            current,
        };
        growing.choose_sizes(&model)?;
        let mut document = growing.build(&model)?;
        growing.fill(&mut document)?;
        growing.drop_repeats(&mut document);
        growing.finish(document)
    }
}

impl Growing<'_> {
    /// The values that the column may have, as far as can be guessed.
    pub fn limits(&mut self, id: ColumnId) -> Option<Range> {
        let column = &self.form.columns[&id];
        let seen = column.range?;
        let above = self.form.hints.constants.iter().map(|own| own.0).filter(|&own| own >= seen.high);
        let (low, high) = match self.rng.choice(above.collect_vec()) {
            Some(constant) if self.is_validated && self.rng.bool() => (seen.low.min(ONE), constant),
            _ if column.is_settled() || (column.is_closed() && !column.is_count) => (seen.low, seen.high),
            _ => (seen.low.min(ONE), 2 * seen.high.abs() + 2 * ONE),
        };
        column.stated.or(Some(seen.with_ends(low, high)))
    }

    /// It is a length, or the number of the things that a list's values point at, as a graph's vertices.
    fn is_a_size(&self, id: ColumnId, in_lists: &BTreeSet<ColumnId>) -> bool {
        let column = &self.form.columns[&id];
        let bounds_a_list = |own: &Relation| {
            let is_of_a_list = in_lists.contains(&own.later) || self.form.columns[&own.later].is_count;
            own.earlier == id && own.has_a_ceiling() && own.is_sure() && is_of_a_list
        };
        let is_a_number_of_things = self.form.variable(id).is_some()
            && !in_lists.contains(&id)
            && column
                .range_for(Reach::Beyond)
                .is_some_and(|own| own.step == ONE && (ONE..=MOST_THINGS).contains(&own.high));
        column.is_count || (is_a_number_of_things && self.form.relations.iter().any(bounds_a_list))
    }

    fn choose_sizes(&mut self, model: &List) -> Option<()> {
        let mut model = model.clone();
        let mut in_lists = BTreeSet::new();
        for (path, ..) in model.resizable() {
            in_lists.extend(model.at(&path).view().iter().map(|token| token.column));
        }
        let ids = self.form.columns.keys().copied().filter(|&id| self.is_a_size(id, &in_lists)).collect_vec();
        let (usual, mut wanted, mut latest) =
            (self.rng.choice(READABLE_LENGTHS)?, BTreeMap::new(), Latest::default());
        for &id in &ids {
            let limits = self.limits(id)?;
            let Range { low, high, .. } = relations::narrowed(&self.relations, &latest, id, limits);
            if low > high {
                return None;
            }
            let (least, most) = (usize::try_from(low.max(0) / ONE).ok()?, usize::try_from(high / ONE).ok()?);
            let is_unusual = ids.len() > 1 && self.rng.u8(..4) == 0;
            let about = if is_unusual { self.rng.choice(READABLE_LENGTHS)? } else { usual }.min(most);
            let size = match self.scale {
                Scale::Largest(_) if !is_unusual => most,
                Scale::Largest(tokens) if self.rng.u8(..3) > 0 => {
                    self.rng.usize(1..=most.clamp(1, tokens)).max(least)
                }
                _ => self.rng.usize(about / 2..=about).max(least),
            };
            latest.0.insert(id, size as i128 * ONE);
            wanted.insert(id, least..size);
        }
        // The longest lists give way first.
        let tokens = if let Scale::Largest(tokens) = self.scale { tokens } else { READABLE_TOKENS };
        let (model, mut cap) = (Piece::List(model), tokens);
        let capped = |id: ColumnId, cap: usize| wanted[&id].end.min(cap).max(wanted[&id].start.min(tokens));
        while cap > 1 && tokens_with(&model, &|id| capped(id, cap)) > tokens {
            cap -= cap.div_ceil(20);
        }
        self.sizes = ids.into_iter().map(|id| (id, capped(id, cap))).collect();
        Some(())
    }

    /// The first of a column is its greatest, and in a large input so are all.
    fn next_size(&mut self, id: ColumnId) -> usize {
        let (most, column) = (self.sizes[&id], &self.form.columns[&id]);
        let least =
            column.range_for(Reach::Beyond).map_or(1, |own| (own.low.max(0) / ONE) as usize).min(most);
        let varies = self.current.contains_key(&id) && self.scale == Scale::Readable;
        let size = if varies { self.rng.usize(least..=most) } else { most };
        self.current.insert(id, size);
        size
    }

    /// With the lengths that were chosen, and the model's values. `None` if the model lacks a line to copy.
    fn build(&mut self, model: &List) -> Option<List> {
        let length = match model.size {
            None => model.items.len(),
            Some(size @ Size::Counted(count)) => size.length_for(*self.current.get(&count.by)?),
            Some(Size::Even(id)) => self.sizes[&id],
            Some(Size::Free(id)) => self.next_size(id),
        };
        let mut items = Vec::with_capacity(length);
        for place in 0..length {
            let is_shuffled = model.size.is_some_and(|size| size.column().slot != Slot::Width);
            let item = if is_shuffled {
                self.rng.choice(&model.items)?
            } else {
                &model.items[place.checked_rem(model.items.len())?]
            };
            items.push(match item {
                Piece::List(inner) => Piece::List(self.build(inner)?),
                &Piece::Token(Token { column, .. }) if self.sizes.contains_key(&column) => {
                    Piece::Token(Token { column, text: self.next_size(column).to_string() })
                }
                Piece::Token(_) => item.clone(),
            });
        }
        Some(List { items, ..*model })
    }

    fn finish(mut self, mut document: List) -> Option<Vec<u8>> {
        self.relations.retain(|own| self.form.variable(own.later).is_some());
        if !self.relations.is_empty() {
            relations::restore(&self.relations, &mut document, &self.form.columns, Reach::Beyond, self.rng);
        }
        let is_sound = matches!(self.scale, Scale::Largest(tokens) if tokens > MOST_TOKENS_CHECKED)
            || (relations::hold(&self.relations, &mut document) && self.form.is_well_formed(&document));
        is_sound.then(|| document.text().into_bytes())
    }
}
