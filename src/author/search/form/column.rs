//! The values that stand in one place of the inputs, and drawing more like them.

use fastrand::Rng;
use itertools::Itertools;

const MOST_DIGITS: usize = 19;
const MOST_DECIMALS: u32 = 9;
/// A column whose values come this many times each, on average, is taken to have no others.
const REPEATS_OF_A_CLOSED_SET: usize = 3;
const LARGEST_CLOSED_SET: usize = 4;
/// Fewer values than this often share a factor by chance.
const FEWEST_WITH_A_STRIDE: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId {
    pub part: usize,
    pub slot: Slot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Word(usize),
    /// A word of the lines of one of the part's commands or patterns. Word 0 never varies.
    Argument {
        command: usize,
        word: usize,
    },
    /// Any word of a row, or character of a text.
    Element,
    /// These are lengths that no number in the input states.
    Width,
    Height,
    Rounds,
}

/// How far a new value may lie from those of the cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Within,
    /// To the statement's limits. Without those, just past the cases, to 0, and to the reference's constants.
    Beyond,
    /// Anywhere, since a validator will refuse what is not allowed.
    Far,
}

/// In billionths, so that decimals are exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(pub i128);

pub const ONE: i128 = 10i128.pow(MOST_DECIMALS);

#[derive(Debug)]
pub struct InputColumn {
    /// In order.
    pub seen: Vec<String>,
    count: usize,
    /// `None` unless every value is a number.
    pub range: Option<Range>,
    /// It says how long something is, and changes only with that.
    pub is_count: bool,
    /// What the statement seems to allow.
    pub stated: Option<Range>,
    /// The reference knows one of its words by name.
    pub has_keywords: bool,
    pub has_primes: bool,
    /// The statement keeps each value under its place in the list, as a parent's is. This is the first one's ceiling.
    pub first_ceiling: Option<i128>,
    /// Each number is this far from the next or a multiple of that, as when all are odd.
    stride: i128,
}

#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    /// The smallest difference that can be written.
    pub step: i128,
    fewest_decimals: u32,
}

impl ColumnId {
    pub fn word(part: usize, word: usize) -> Self {
        Self { part, slot: Slot::Word(word) }
    }
}

fn decimals_of(text: &str) -> u32 {
    text.split_once('.').map_or(0, |(_, decimals)| decimals.len() as u32)
}

impl Number {
    /// Only as people write numbers: `007` is a word.
    pub fn read(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, decimals) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let are_digits =
            |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_plain = are_digits(whole) && are_digits(decimals) && (whole == "0" || !whole.starts_with('0'));
        let fits = whole.len() <= MOST_DIGITS && decimals.len() <= MOST_DECIMALS as usize;
        if !is_plain || !fits {
            return None;
        }
        let scaled: i128 = text.replace('.', "").parse().ok()?;
        Some(Self(scaled * 10i128.pow(MOST_DECIMALS - decimals_of(text))))
    }

    pub fn fits(&self) -> bool {
        self.0.abs() / ONE <= i64::MAX.into()
    }
}

/// What all of the different `numbers` are multiples of, or 2 if all are odd. Otherwise, the least difference there is.
fn stride_of(numbers: &[i128]) -> i128 {
    fn common_factor(one: i128, other: i128) -> i128 {
        if other == 0 { one.abs() } else { common_factor(other, one % other) }
    }
    match numbers.iter().copied().fold(0, common_factor) {
        _ if numbers.len() < FEWEST_WITH_A_STRIDE => 1,
        factor if factor > ONE => factor,
        _ if numbers.iter().all(|number| number.rem_euclid(2 * ONE) == ONE) => 2 * ONE,
        _ => 1,
    }
}

/// One too large to test quickly counts as none.
pub fn is_prime(number: u32) -> bool {
    number > 1 && (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor))
}

impl Range {
    pub fn with_ends(&self, low: i128, high: i128) -> Self {
        Self { low, high, ..*self }
    }

    pub fn write(&self, value: i128) -> String {
        if self.step == ONE {
            return (value / ONE).to_string();
        }
        let value = value - value % self.step;
        let decimals = format!("{:09}", value.abs() % ONE);
        let decimals =
            format!("{:0<width$}", decimals.trim_end_matches('0'), width = self.fewest_decimals as usize);
        let (sign, point) = (if value < 0 { "-" } else { "" }, if decimals.is_empty() { "" } else { "." });
        format!("{sign}{}{point}{decimals}", value.abs() / ONE)
    }

    /// The value nearest to 0.
    pub fn simplest(&self) -> i128 {
        0.clamp(self.low, self.high)
    }

    fn draw(&self, rng: &mut Rng, current: i128, reach: Reach, constants: &[Number]) -> i128 {
        let Self { low, high, step, .. } = *self;
        let sign = if low < 0 && rng.bool() { -1 } else { 1 };
        let nudge = step * rng.i128(-1..=1);
        if reach == Reach::Within || rng.bool() {
            let constant = rng.choice(constants).map_or(current, |constant| constant.0);
            let small = self.simplest() + sign * ONE * rng.i128(0..=10);
            let anywhere = [rng.i128(low..=high), rng.i128(low..=high)];
            let choices = [low, high, current + nudge, small, constant + nudge, anywhere[0], anywhere[1]];
            let chosen = choices[rng.usize(..choices.len())];
            return if (low..=high).contains(&chosen) { chosen } else { rng.i128(low..=high) };
        }
        let power_of_ten = ONE * 10i128.pow(rng.u32(1..=9) * rng.choice([1, 1, 1, 2]).unwrap_or(1));
        let sign = if reach == Reach::Far && rng.u8(..10) == 0 { -1 } else { sign };
        sign * match rng.u8(..if reach == Reach::Far { 13 } else { 7 }) {
            0 => ONE * rng.i128(0..=2),
            1 => (low - step).abs(),
            2 => high.abs() + step,
            3 | 4 => (rng.choice(constants).map_or(high, |constant| constant.0) + nudge).abs(),
            5 | 6 => rng.i128(0..=2 * high.abs() + 10 * ONE),
            7 => power_of_ten - step * rng.i128(0..=1),
            8 | 9 => rng.i128(0..=power_of_ten),
            // What the validator has allowed leads further.
            _ => rng.i128(0..=(4 * current.abs().max(high.abs()) + ONE).min(ONE * i128::from(i64::MAX))),
        }
    }
}

impl InputColumn {
    pub fn of(values: &[&str]) -> Self {
        let seen: Vec<_> = values.iter().sorted_unstable().dedup().map(ToString::to_string).collect();
        let numbers: Option<Vec<_>> =
            seen.iter().map(|text| Number::read(text).map(|number| number.0)).collect();
        let decimals = || seen.iter().map(|text| decimals_of(text));
        let stride = numbers.as_deref().map_or(1, stride_of);
        let range = numbers.and_then(|numbers| {
            Some(Range {
                low: *numbers.iter().min()?,
                high: *numbers.iter().max()?,
                step: ONE / 10i128.pow(decimals().max()?),
                fewest_decimals: decimals().min()?,
            })
        });
        Self {
            seen,
            count: values.len(),
            range,
            is_count: false,
            stated: None,
            has_keywords: false,
            has_primes: false,
            first_ceiling: None,
            stride,
        }
    }

    /// Whether it seems to have no values but those seen, such as 0 and 1, or a few commands.
    pub fn is_closed(&self) -> bool {
        let is_few = self.range.is_none() || self.seen.len() <= LARGEST_CLOSED_SET;
        self.has_keywords || (is_few && self.count >= REPEATS_OF_A_CLOSED_SET * self.seen.len())
    }

    /// Whether its words seem to be names, of which there may be any others.
    pub fn has_names(&self) -> bool {
        let is_a_name = |word: &String| word.chars().all(char::is_alphabetic);
        let are_many = self.seen.len() > 2 && self.seen.iter().any(|word| word.len() > 1);
        are_many && !self.is_closed() && self.seen.iter().all(is_a_name)
    }

    pub fn is_constant(&self) -> bool {
        self.seen.len() == 1
    }

    /// Several examples, or several lines, all agree on it.
    pub fn is_settled(&self) -> bool {
        self.is_constant() && self.count > 1
    }

    /// Whether the cases have such a value here.
    pub fn holds(&self, text: &str) -> bool {
        match self.range.filter(|_| self.is_count || !self.is_closed()) {
            Some(Range { low, high, .. }) => Number::read(text)
                .is_some_and(|Number(own)| (low..=high).contains(&own) && (own - low) % self.stride == 0),
            None => self.seen.binary_search_by(|seen| seen.as_str().cmp(text)).is_ok(),
        }
    }

    pub fn range_for(&self, reach: Reach) -> Option<Range> {
        self.stated.filter(|_| reach != Reach::Within).or(self.range)
    }

    /// About how many bits it takes to describe the column and then write its values. A reading of the inputs that
    /// needs fewer has found more of their structure.
    pub fn bits(&self) -> f64 {
        const FOR_A_COLUMN: f64 = 8.0;
        const FOR_A_CHARACTER: f64 = 6.0;
        let (description, choices) = match self.range {
            Some(Range { low, high, step, .. }) => (
                2.0 * ((low.abs().max(high.abs()) / step + 2) as f64).log2(),
                ((high - low) / step + 2) as f64,
            ),
            None => (FOR_A_CHARACTER * self.seen.concat().len() as f64, self.seen.len() as f64 + 1.0),
        };
        FOR_A_COLUMN + description + self.count as f64 * choices.log2()
    }

    pub fn draw(&self, rng: &mut Rng, current: &str, reach: Reach, constants: &[Number]) -> String {
        let seen = rng.choice(&self.seen).map_or(current, String::as_str);
        let may_be_new = !self.is_closed() || (reach == Reach::Far && rng.u8(..4) == 0);
        match self.range {
            _ if !may_be_new || rng.u8(..8) == 0 => seen.into(),
            Some(range) => {
                let current = Number::read(current).map_or(range.low, |number| number.0);
                let drawn = range.draw(rng, current, reach, constants);
                range.write(match self.stated {
                    _ if reach == Reach::Within => drawn - (drawn - range.low) % self.stride,
                    Some(stated) if rng.u8(..4) == 0 => stated.draw(rng, current, Reach::Within, constants),
                    Some(stated) if reach == Reach::Beyond || rng.bool() => {
                        drawn.clamp(stated.low, stated.high)
                    }
                    _ => drawn,
                })
            }
            // One or two words may be labels or choices, and have no other spelling.
            None if reach == Reach::Within || rng.bool() || self.seen.len() <= 2 => seen.into(),
            None => self.respelt(rng, current),
        }
    }

    /// With one character changed for another of its kind, doubled or dropped.
    fn respelt(&self, rng: &mut Rng, word: &str) -> String {
        let mut letters: Vec<_> = word.chars().collect();
        let Some(at) = rng.choice(0..letters.len()) else { return word.into() };
        let kind = |letter: char| (letter.is_ascii_digit(), letter.is_lowercase(), letter.is_uppercase());
        let known = self.seen.iter().flat_map(|seen| seen.chars());
        let alike: Vec<_> = known.filter(|&other| kind(other) == kind(letters[at])).collect();
        let length = |seen: &String| seen.chars().count();
        let can_stretch =
            self.seen.iter().any(|seen| length(seen) != letters.len()) && letters[at].is_alphabetic();
        match rng.u8(..4) {
            0 if can_stretch => letters.insert(at, letters[at]),
            1 if can_stretch && letters.len() > 1 => drop(letters.remove(at)),
            _ if letters[at].is_alphanumeric() => letters[at] = rng.choice(alike).unwrap_or(letters[at]),
            _ => {}
        }
        letters.into_iter().collect()
    }
}
