//! Drawing every value of a [grown](super::growing) input. Evenly random values make easy inputs, so each column gets a
//! range and a pattern of its own.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::column::{ColumnId, Number, ONE, Range, is_prime};
use super::document::{List, Token};
use super::evidence::Tally;
use super::growing::{Growing, Scale};
use super::line::LineForm;
use super::relations::{self, Latest};
use super::words;

/// A sign that every example has more of than this has that many by chance.
const MOST_OF_A_RARE_SIGN: i128 = 2;
const LONGEST_READABLE_NUMBER: usize = 60;

/// Which of its allowed values a column takes. Small ones make ties, and large ones overflow.
#[derive(Clone, Copy)]
pub enum Values {
    /// Up to so far from the simplest.
    Near(i128),
    /// About as many as the longest list has.
    Small,
    AsInTheCases,
    PastTheCases,
    /// Up to any power of ten.
    AnyMagnitude,
    Any,
    NearTheTop,
    /// Only the lowest and the highest.
    Ends,
}

pub type Tokens<'t> = BTreeMap<ColumnId, Vec<&'t mut Token>>;

impl Values {
    pub fn draw(rng: &mut Rng, scale: Scale) -> Self {
        match rng.u8(if scale == Scale::Readable { 0..14 } else { 7..16 }) {
            0 | 1 => Self::AsInTheCases,
            2 => Self::PastTheCases,
            3..=5 => Self::Small,
            6 | 7 => Self::Near(ONE * rng.i128(2..=5)),
            8 => Self::AnyMagnitude,
            9 => Self::Ends,
            10 | 14 | 15 => Self::NearTheTop,
            _ => Self::Any,
        }
    }
}

/// Now and then, gives random values a pattern that has repeats: few values, a period, runs or a mirror.
fn repeat_some<T: Clone>(values: &mut [T], rng: &mut Rng) {
    let (length, few) = (values.len(), rng.usize(1..=4));
    let (pattern, drawn) = (rng.u8(..13), values.to_vec());
    for (place, value) in values.iter_mut().enumerate().filter(|_| length > 2) {
        let like = match pattern {
            0 => rng.usize(..=few.min(length - 1)),
            1 => place % few,
            2 => place % length.div_ceil(few + 1),
            3 => place / length.div_ceil(2 * few),
            4 => place.min(length - 1 - place),
            _ => place,
        };
        value.clone_from(&drawn[like]);
    }
    // What only just misses a pattern is as telling as the pattern.
    if length > 2 && rng.bool() {
        let (anywhere, other) = (rng.usize(..length), rng.usize(..length));
        values[[0, length - 1, anywhere][rng.usize(..3)]] = drawn[other].clone();
    }
}

/// Spread over `range`, in any order. If that is too narrow, they go past it, but not past `highest`.
fn distinct(count: usize, range: Range, highest: i128, rng: &mut Rng) -> Vec<i128> {
    let (Range { low, high, step, .. }, count) = (range, count as i128);
    let gap = (((high - low) / step + 1) / count).max(1);
    let start = low.min(highest - (gap * count - 1) * step);
    let mut values = (0..count).map(|place| start + (place * gap + rng.i128(0..gap)) * step).collect_vec();
    rng.shuffle(&mut values);
    values
}

fn long_number(digits: usize, rng: &mut Rng) -> String {
    let mut rest = (1..digits).map(|_| rng.digit(10)).collect_vec();
    repeat_some(&mut rest, rng);
    std::iter::once(rng.char('1'..='9')).chain(rest).collect()
}

/// The highest prime up to `value`, or else 2.
fn prime_near(value: i128) -> i128 {
    let start = (value / ONE).clamp(2, u32::MAX.into()) as u32;
    ONE * i128::from((2..=start).rev().find(|&own| is_prime(own)).unwrap_or(2))
}

/// A value that is too high lands near its ceiling, which makes a deep tree, or else anywhere under it.
fn keep_under_places(values: &mut [i128], low: i128, first_ceiling: i128, rng: &mut Rng) {
    let furthest = [0, 2, i128::MAX][rng.usize(..3)];
    for (value, place) in values.iter_mut().zip(0..) {
        let ceiling = (first_ceiling + place * ONE).max(low);
        if *value > ceiling {
            *value = ceiling - ONE * rng.i128(0..=furthest.min((ceiling - low) / ONE));
        }
    }
}

impl Growing<'_> {
    /// `None` if the lengths allow no values.
    pub fn fill(&mut self, document: &mut List) -> Option<()> {
        let mut tokens = Tokens::new();
        document.tokens().into_iter().for_each(|token| tokens.entry(token.column).or_default().push(token));
        // The columns that have one value, which may limit the later ones.
        let mut singles = Latest::default();
        for id in tokens.keys().copied().collect_vec() {
            if self.form.variable(id).is_some() && !self.sizes.contains_key(&id) {
                self.fill_column(id, &mut tokens, &singles)?;
            }
            if let [only] = &tokens[&id][..] {
                singles.0.extend(Number::read(&only.text).map(|number| (id, number.0)));
            }
        }
        for part in 0..self.form.lines.len() {
            self.make_a_graph(part, &mut tokens, &singles)?;
            self.make_a_table(part, &mut tokens);
        }
        self.order_pairs(&mut tokens);
        // What single values ask is done, and checking it again would slow a large input.
        self.relations.retain(|own| !singles.0.contains_key(&own.earlier));
        self.name_known_words(document);
        Some(())
    }

    fn fill_column(&mut self, id: ColumnId, tokens: &mut Tokens, singles: &Latest) -> Option<()> {
        let (column, tokens) = (&self.form.columns[&id], tokens.get_mut(&id)?);
        let is_text = matches!(self.form.lines[id.part], LineForm::Characters(_));
        let is_numeric = column.stated.is_some() || !(column.is_closed() || is_text);
        let texts = match self.limits(id).filter(|_| is_numeric) {
            Some(limits) if let Some(digits) = self.digits_past_64_bits(limits) => {
                (0..tokens.len()).map(|_| long_number(digits, self.rng)).collect()
            }
            Some(limits) => {
                let mut left = relations::narrowed(&self.relations, singles, id, limits);
                // As in -n <= x <= n.
                if limits.low == -limits.high && left.high > 0 {
                    left.low = left.low.max(-left.high);
                }
                let mut values = (left.low <= left.high).then(|| self.numbers(id, tokens.len(), left))?;
                if let Some(first) = column.first_ceiling {
                    keep_under_places(&mut values, left.low, first, self.rng);
                }
                for value in values.iter_mut().filter(|_| column.has_primes) {
                    *value = prime_near(*value);
                }
                values.into_iter().map(|value| limits.write(value)).collect()
            }
            None => self.words(id, tokens.len()),
        };
        tokens.iter_mut().zip(texts).for_each(|(token, text)| token.text = text);
        Some(())
    }

    /// Half the time, where the statement allows such numbers.
    fn digits_past_64_bits(&mut self, limits: Range) -> Option<usize> {
        let is_unbounded = limits.high >= (i128::from(i64::MAX) - 1) * ONE;
        let most = self.form.hints.statement.most_digits.filter(|_| is_unbounded && self.rng.bool())?;
        let longest = self.sizes.values().copied().max().unwrap_or(1).max(1);
        Some(match self.scale {
            Scale::Readable => self.rng.usize(1..=most.min(LONGEST_READABLE_NUMBER)),
            Scale::Largest(tokens) => most.min(2 * tokens / longest).max(1),
        })
    }

    fn numbers(&mut self, id: ColumnId, count: usize, limits: Range) -> Vec<i128> {
        let (Range { low, high, step, .. }, seen) = (limits, self.form.columns[&id].range.unwrap_or(limits));
        let around = |reach: i128| (limits.simplest() - reach, limits.simplest() + reach);
        let longest = self.sizes.values().copied().max().unwrap_or(0) as i128;
        let values =
            if self.rng.u8(..3) == 0 { Values::draw(self.rng, self.scale) } else { self.usual_values };
        // Where one number is the whole input, it is the size too.
        let is_the_size = self.scale != Scale::Readable && self.sizes.is_empty();
        let (from, to) = match values {
            Values::Near(_) if is_the_size => (low, high),
            Values::Near(reach) => around(reach),
            Values::Small => around(ONE * self.rng.i128(5..=20).max(longest)),
            Values::AsInTheCases => (seen.low, seen.high),
            Values::PastTheCases => around(4 * seen.high.abs()),
            Values::AnyMagnitude => {
                let most = (high.max(-low) / ONE).max(10).ilog10();
                around(ONE * 10i128.pow(self.rng.u32(1..=most)))
            }
            Values::Any | Values::Ends => (low, high),
            Values::NearTheTop => (high - (high - low) / step / 10 * step * self.rng.i128(0..=1), high),
        };
        let (from, to) = (from.clamp(low, high), to.clamp(low, high));
        let direction = self.relations.iter().find_map(|own| own.direction_of(id));
        let has_room = (high - low) / step + 1 >= count as i128;
        let avoids_repeats = self.form.forbids_repeats_in(id)
            || (self.is_careful && (direction.is_some() || self.rng.u8(..3) == 0));
        let mut drawn = if count > 1 && has_room && avoids_repeats && !self.form.evidence.shows_a_repeat(id) {
            distinct(count, limits.with_ends(from, to), high, self.rng)
        } else {
            let steps = (to - from) / step;
            let mut draw = || match values {
                Values::Ends => steps * self.rng.i128(0..=1),
                _ => self.rng.i128(0..=steps),
            };
            let mut any = (0..count).map(|_| from + draw() * step).collect_vec();
            repeat_some(&mut any, self.rng);
            any
        };
        // One list in five is sorted, though no example is.
        if let Some(side) = direction.or([1, -1].get(self.rng.usize(..10)).copied()) {
            drawn.sort_by_key(|value| side * value);
        }
        drawn
    }

    /// From some of those seen, in any proportion. A sign that every example has so many of keeps its number.
    fn words(&mut self, id: ColumnId, count: usize) -> Vec<String> {
        let (column, evidence) = (&self.form.columns[&id], &self.form.evidence);
        if column.has_names() && (self.rng.bool() || !evidence.shows_a_repeat(id)) {
            let mut names = (0..count).map(|_| words::new_name(&column.seen, self.rng)).collect_vec();
            if evidence.shows_a_repeat(id) {
                names = (0..count).map(|_| names[self.rng.usize(..count.div_ceil(2))].clone()).collect();
            }
            return names;
        }
        let tally = |word: &String| {
            let tally = evidence.tallies.get(&Tally::Count(id, word.clone())).copied();
            tally.filter(|&tally| tally <= MOST_OF_A_RARE_SIGN && !word.starts_with(char::is_lowercase))
        };
        let (mut rare, mut free): (Vec<_>, Vec<_>) =
            column.seen.iter().partition(|word| tally(word).is_some());
        if free.is_empty() {
            std::mem::swap(&mut rare, &mut free);
        }
        self.rng.shuffle(&mut free);
        if free.len() > 2 && self.rng.bool() {
            free.truncate(self.rng.usize(2..=free.len().min(4)));
        }
        let skew = self.rng.u8(..3);
        let mut draw = || free[(0..=skew).map(|_| self.rng.usize(..free.len())).min().unwrap_or(0)];
        let mut drawn = (0..count).map(|_| draw()).collect_vec();
        repeat_some(&mut drawn, self.rng);
        for word in
            rare.into_iter().flat_map(|word| std::iter::repeat_n(word, tally(word).unwrap_or(0) as usize))
        {
            drawn[self.rng.usize(..count)] = word;
        }
        drawn.into_iter().cloned().collect()
    }
}
