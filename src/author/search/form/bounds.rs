//! The limits that a [statement](super::statement) gives, such as `1 ≤ n ≤ 100000`.

use regex::{Regex, regex};

use super::column::{Number, ONE};

/// The limits of one name.
#[derive(Debug, Clone, PartialEq)]
pub struct Bound {
    pub name: String,
    pub low: Option<i128>,
    pub high: i128,
    /// The names whose values this one's never exceeds, each with whether it is always lower.
    pub under: Vec<(String, bool)>,
    /// Where the text first speaks of it.
    place: usize,
}

impl Bound {
    pub fn fits(&self, low: i128, high: i128) -> bool {
        self.low.is_none_or(|own| own <= low) && high <= self.high
    }

    /// `m_i` stands for `m_1` too, and `|x|` for `x`.
    pub fn is_of(&self, name: &str) -> bool {
        let own = self.name.trim_matches('|');
        let stem = own.strip_suffix("_i").or(own.strip_suffix("_j"));
        own == name || stem.is_some_and(|stem| Some(stem) == name.split('_').next())
    }
}

/// Each term is a number, or a list of names.
fn chain() -> &'static Regex {
    regex!(
        r"(?x) (?: (?: -?\d+(?:\.\d+)? | -?[a-zA-Z_|][\w|]* (?:,\ ?[a-zA-Z|][\w|]*)* ) \ ?[≤<]\ ? )+
               (?: -?\d+(?:\.\d+)? | [a-zA-Z|][\w|]* )"
    )
}

/// In the order in which `text` brings up their names.
pub fn read(text: &str) -> Vec<Bound> {
    let mut bounds = Vec::new();
    for found in chain().find_iter(text) {
        add_chain(found.as_str(), found.start(), &mut bounds);
    }
    for bound in bounds.iter_mut().filter(|bound| bound.name != "_") {
        let first = mentions(text).find(|(_, name)| *name == bound.name);
        bound.place = first.map_or(bound.place, |(place, _)| place.min(bound.place));
    }
    bounds.sort_by_key(|bound| bound.place);
    // A lower limit for the same name is that of a part of the tests.
    let is_partial = |own: &Bound| {
        let is_wider = |other: &Bound| other.name == own.name && other.high > own.high;
        !own.name.contains('_') && own.under.is_empty() && bounds.iter().any(is_wider)
    };
    bounds.iter().filter(|own| !is_partial(own)).cloned().collect()
}

/// Each word that may be a name, with its place. `a` is a name only where no word follows it.
pub fn mentions(text: &str) -> impl Iterator<Item = (usize, &str)> {
    regex!(r"([\w|]+)(,| and | \()?").captures_iter(text).filter_map(|found| {
        let word = found.get(1)?;
        let is_a_word = ["a", "A", "e", "o"].contains(&word.as_str()) && found.get(2).is_none();
        (!is_a_word).then_some((word.start(), word.as_str()))
    })
}

pub fn without_chains(text: &str) -> String {
    chain().replace_all(&regex!(r" ?\([^()]*[≤<][^()]*\)").replace_all(text, ""), "…").into()
}

fn names_in(term: &str) -> impl Iterator<Item = String> {
    term.split(',').map(str::trim).filter(|own| Number::read(own).is_none()).map(String::from)
}

fn add_chain(chain: &str, place: usize, bounds: &mut Vec<Bound>) {
    let terms: Vec<_> = chain.split(['≤', '<']).map(str::trim).collect();
    let are_strict: Vec<_> = chain.matches(['≤', '<']).map(|sign| sign == "<").collect();
    let [first, .., last] = terms[..] else { return };
    let number = |term: &str| Number::read(term).filter(Number::fits).map(|number| number.0);
    let high_of = |name: &str| bounds.iter().rfind(|bound| bound.name == name).map(|bound| bound.high);
    // A formula is not worked out. Its name must still keep its turn, and the last limit is a fair guess.
    let guess = || bounds.last().filter(|_| terms.len() > 2).map(|bound| bound.high);
    let pairs =
        || high_of(last.strip_suffix("_pairs")?).and_then(|high| (high / ONE).checked_mul((high - ONE) / 2));
    let Some(high) = number(last).or(high_of(last)).or_else(pairs).or_else(guess) else { return };
    let low = number(first).or_else(|| Some(-high_of(first.strip_prefix('-')?)?));
    // The least step there is. Each column rounds it to its own.
    let low = low.map(|low| low + i128::from(are_strict[0]));
    let high = high - i128::from(are_strict[are_strict.len() - 1]);
    for index in usize::from(terms.len() > 2)..terms.len() - 1 {
        let names_above = terms[index + 1..].iter().flat_map(|term| names_in(term));
        let under: Vec<_> = names_above.map(|name| (name, are_strict[index])).collect();
        for name in names_in(terms[index]) {
            bounds.push(Bound { name, low, high, under: under.clone(), place });
        }
    }
}

/// For each of the columns' `ranges`, the index of its bound. A statement describes an input from its start, so the
/// two keep their order, and as many as can be are paired.
pub fn pair(ranges: &[(i128, i128)], bounds: &[&Bound]) -> Vec<Option<usize>> {
    let fits = |column: usize, bound: usize| bounds[bound].fits(ranges[column].0, ranges[column].1);
    let mut most = vec![vec![0; bounds.len() + 1]; ranges.len() + 1];
    for column in (0..ranges.len()).rev() {
        for bound in (0..bounds.len()).rev() {
            let paired = if fits(column, bound) { 1 + most[column + 1][bound + 1] } else { 0 };
            most[column][bound] = paired.max(most[column + 1][bound]).max(most[column][bound + 1]);
        }
    }
    let mut next = 0;
    let bound_of = |column: usize| {
        let is_best =
            |&bound: &usize| fits(column, bound) && most[column + 1][bound + 1] + 1 == most[column][next];
        let bound = (next..bounds.len()).find(is_best)?;
        next = bound + 1;
        Some(bound)
    };
    (0..ranges.len()).map(bound_of).collect()
}
