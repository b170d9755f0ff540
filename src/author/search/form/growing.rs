//! Making an input afresh, on the frame of a known one: every length and every value is drawn anew.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::column::{ColumnId, InputColumn, ONE, Range, Reach, Slot};
use super::document::{List, Size, Token};
use super::evidence::{Oddity, Tally};
use super::learning::Form;
use super::relations::{self, Relation};

/// How large an input is to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Short enough to read.
    Readable,
    /// At the limits, or as near as so many values allow.
    Largest(usize),
}

const READABLE_TOKENS: usize = 400;
const READABLE_LENGTHS: [usize; 8] = [1, 3, 5, 8, 8, 14, 30, 30];

/// Which of its allowed values a column takes. Small ones make ties, and large ones overflow.
#[derive(Clone, Copy)]
enum Values {
    Tiny,
    /// About as many as the longest list has.
    Small,
    AsInTheCases,
    PastTheCases,
    OfSomeMagnitude,
    Any,
    NearTheTop,
}

struct Growing<'f> {
    form: &'f Form,
    rng: &'f mut Rng,
    scale: Scale,
    /// A validator will refuse what is not allowed, so a limit may be guessed.
    is_validated: bool,
    /// It also keeps what the examples may show only by chance.
    is_careful: bool,
    relations: Vec<Relation>,
    /// Of a readable input's lists.
    longest: usize,
    /// For most columns, since values of unlike sizes tend to make the answer plain.
    usual_values: Values,
}

impl Form {
    pub fn grow(&self, parent: &[u8], rng: &mut Rng, scale: Scale, is_validated: bool) -> Option<Vec<u8>> {
        let (mut document, is_careful) = (self.read(parent)?, rng.bool());
        let is_kept = |own: &&Relation| (own.is_sure() || is_careful) && self.variable(own.later).is_some();
        let relations = self.relations.iter().filter(is_kept).copied().collect();
        let (longest, usual_values) = (rng.choice(READABLE_LENGTHS)?, Values::draw(rng, scale));
        let mut growing =
            Growing { form: self, rng, scale, is_validated, is_careful, relations, longest, usual_values };
        growing.set_lengths(&mut document);
        growing.set_values(&mut document);
        relations::restore(&growing.relations, &mut document, &self.columns, Reach::Beyond, rng);
        let is_sound = is_validated || scale != Scale::Readable || self.is_sound(&mut document);
        is_sound.then(|| document.text().into_bytes())
    }
}

impl Values {
    fn draw(rng: &mut Rng, scale: Scale) -> Self {
        match rng.u8(if scale == Scale::Readable { 0..10 } else { 7..10 }) {
            0 => Self::Tiny,
            1 | 2 => Self::Small,
            3 | 4 => Self::AsInTheCases,
            5 => Self::PastTheCases,
            6 => Self::OfSomeMagnitude,
            7 | 8 => Self::Any,
            _ => Self::NearTheTop,
        }
    }
}

impl Growing<'_> {
    /// The values that the column may have, as far as can be guessed.
    fn limits(&mut self, column: &InputColumn) -> Option<Range> {
        let seen = column.range?;
        let above = self.form.hints.constants.iter().map(|own| own.0).filter(|&own| own >= seen.high);
        let high = match self.rng.choice(above.collect_vec()) {
            Some(constant) if self.is_validated => constant,
            _ if column.is_settled() || column.is_closed() => seen.high,
            _ => 2 * seen.high.abs() + 2 * ONE,
        };
        column.stated.or(Some(seen.with_ends(seen.low.min(ONE), high)))
    }

    /// The inner lists first, since the outer ones are filled with copies of them.
    fn set_lengths(&mut self, document: &mut List) {
        let mut lists = document.resizable();
        lists.sort_by_key(|(path, ..)| Reverse(path.len()));
        for column in lists.iter().map(|(_, size, _)| size.column()).unique() {
            let mut own = document.resizable();
            own.retain(|(_, size, _)| size.column() == column);
            let is_square =
                own.iter().any(|(path, ..)| path.len() > own[0].0.len() && path.starts_with(&own[0].0));
            let Some((path, size, length)) = own.into_iter().next() else { continue };
            let Some(limits) = self.limits(&self.form.columns[&column]) else { continue };
            let (least, most) = ((limits.low.max(ONE) / ONE) as usize, (limits.high / ONE) as usize);
            let (wanted, tokens) = match self.scale {
                Scale::Largest(tokens) => (most, tokens),
                Scale::Readable => {
                    let own = self.rng.choice(READABLE_LENGTHS).filter(|_| self.rng.u8(..3) == 0);
                    let longest = own.unwrap_or(self.longest).min(most);
                    (self.rng.usize(longest / 2..=longest), READABLE_TOKENS)
                }
            };
            let growth = tokens as f64 / document.view().len().max(1) as f64;
            let room = length as f64 * if is_square { growth.sqrt() } else { growth };
            let wanted = wanted.min(room as usize).max(least.min(tokens)).saturating_sub(size.less());
            let as_a_grid = matches!(size, Size::Free(_)) && column.slot == Slot::Width;
            document.resize(&path, as_a_grid, &mut |items| {
                *items = items.iter().cycle().take(wanted).cloned().collect();
            });
        }
    }

    fn set_values(&mut self, document: &mut List) {
        let mut by_column = BTreeMap::<_, Vec<_>>::new();
        document
            .tokens()
            .into_iter()
            .for_each(|token| by_column.entry(token.column).or_default().push(token));
        let longest = by_column.values().map(Vec::len).max().unwrap_or(0);
        for (&id, tokens) in &mut by_column {
            let Some(column) = self.form.variable(id) else { continue };
            let is_numeric = column.stated.is_some() || !column.is_closed();
            match self.limits(column).filter(|_| is_numeric) {
                Some(limits) => self.set_numbers(id, tokens, limits, longest),
                None => self.set_words(id, tokens),
            }
        }
        for part in by_column.keys().map(|id| id.part).dedup().collect_vec() {
            let [from, to] = [0, 1].map(|word| by_column.remove(&ColumnId::word(part, word)));
            if let Some((from, to)) = from.zip(to) {
                self.set_tree(part, from, to);
            }
        }
    }

    fn set_numbers(&mut self, id: ColumnId, tokens: &mut [&mut Token], limits: Range, longest: usize) {
        let Range { low, high, step, .. } = limits;
        let (seen, count) = (self.form.columns[&id].range.unwrap_or(limits), tokens.len() as i128);
        let around = |reach: i128| (limits.simplest() - reach, limits.simplest() + reach);
        let values =
            if self.rng.u8(..3) == 0 { Values::draw(self.rng, self.scale) } else { self.usual_values };
        let (from, to) = match values {
            Values::Tiny => around(2 * ONE),
            Values::Small => around(ONE * self.rng.i128(5..=20).max(longest as i128)),
            Values::AsInTheCases => (seen.low, seen.high),
            Values::PastTheCases => around(4 * seen.high.abs()),
            Values::OfSomeMagnitude => {
                around(high / 10i128.pow(self.rng.u32(..=(high / ONE).max(1).ilog10())))
            }
            // A single number of a large input may be a size, as that of a graph is.
            Values::Any if count > 1 || self.scale == Scale::Readable => (low, high),
            Values::Any | Values::NearTheTop => (high - (high - low) / 10 * self.rng.i128(0..=1), high),
        };
        let (from, to) = (from.clamp(low, high), to.clamp(low, high));
        let mut values = (0..count).map(|_| self.rng.i128(from..=to.max(from))).collect_vec();
        if count > 1 && self.is_careful && !self.form.evidence.shows_a_repeat(id) {
            let is_an_index = self.relations.iter().any(|own| own.later == id && own.has_a_ceiling());
            let gap = if is_an_index { step } else { ((to - from) / count / step).max(1) * step };
            let start = if is_an_index || from + gap * count > high { low } else { from };
            values = (0..count).map(|place| start + place * gap + self.rng.i128(0..gap)).collect();
            self.rng.shuffle(&mut values);
        }
        if let Some(side) = self.relations.iter().find_map(|own| own.direction_of(id)) {
            values.sort_by_key(|value| side * value);
        }
        tokens.iter_mut().zip(values).for_each(|(token, value)| token.text = limits.write(value.min(high)));
    }

    /// From some of those seen, in any proportion. A sign that every example has so many of keeps its number.
    fn set_words(&mut self, id: ColumnId, tokens: &mut [&mut Token]) {
        let tally = |word: &String| self.form.evidence.tallies.get(&Tally::Count(id, word.clone())).copied();
        let seen = &self.form.columns[&id].seen;
        let (counted, mut free): (Vec<_>, Vec<_>) = seen.iter().partition(|word| tally(word).is_some());
        self.rng.shuffle(&mut free);
        if free.len() > 2 && self.rng.bool() {
            free.truncate(self.rng.usize(2..=free.len().min(4)));
        }
        let is_skewed = self.rng.bool();
        for token in tokens.iter_mut().filter(|_| !free.is_empty()) {
            let among = if is_skewed { self.rng.usize(1..=free.len()) } else { free.len() };
            token.text.clone_from(free[self.rng.usize(..among)]);
        }
        self.rng.shuffle(tokens);
        let placed =
            counted.into_iter().flat_map(|word| std::iter::repeat_n(word, tally(word).unwrap_or(0) as usize));
        tokens.iter_mut().zip(placed).for_each(|(token, word)| token.text.clone_from(word));
    }

    /// Where each example's lines are the edges of a tree, which random pairs never are.
    fn set_tree(&mut self, part: usize, from: Vec<&mut Token>, to: Vec<&mut Token>) {
        let lowest = |word| self.form.columns[&ColumnId::word(part, word)].range.map(|range| range.low / ONE);
        let Some(root) = lowest(0).min(lowest(1)).filter(|root| (0..=1).contains(root)) else { return };
        let is_no_tree =
            [Oddity::Cycle, Oddity::Split].into_iter().any(|own| self.form.evidence.shows(part, own));
        if is_no_tree || from.len() < 2 || !(self.is_careful || self.rng.bool()) {
            return;
        }
        // A parent among the last few makes a deep tree.
        let among = self.rng.choice([1, 3, i64::MAX.into()]).unwrap_or(1);
        for (child, (from, to)) in (root + 1..).zip(from.into_iter().zip(to)) {
            from.text = self.rng.i128((child - among).max(root)..child).to_string();
            to.text = child.to_string();
        }
    }
}
