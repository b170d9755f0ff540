//! The limits that a statement gives, such as `1 ≤ n ≤ 10^5`. They are read by guesswork, so they only steer the search,
//! and never show that an input is allowed.

use regex::{Captures, regex};

use super::column::{Number, ONE};

/// The limits of one name.
#[derive(Debug, Clone, PartialEq)]
pub struct Bound {
    name: String,
    pub low: Option<i128>,
    pub high: i128,
    /// The index of an earlier bound, whose value this one's never exceeds.
    pub under: Option<usize>,
}

/// In the order of the text.
pub fn read(statement: &str) -> Vec<Bound> {
    // Each term is a number, or a list of names.
    let chain = regex!(
        r"(?x) (?: (?: -?\d+(?:\.\d+)? | -?[a-zA-Z_|][\w|]* (?:,\ ?[a-zA-Z|][\w|]*)* ) \ ?[≤<]\ ? )+
               (?: -?\d+(?:\.\d+)? | [a-zA-Z|][\w|]* )"
    );
    let mut bounds = Vec::new();
    for found in chain.find_iter(&plain(about_the_input(statement))) {
        add_chain(found.as_str(), &mut bounds);
    }
    bounds
}

fn about_the_input(statement: &str) -> &str {
    let heading = regex!(r"(?mi)^\W*(?:section\*?\{|begin\{)?(?:input|entrada)\W*$");
    heading.find(statement).map_or(statement, |found| &statement[found.end()..])
}

/// With one way to write a comparison, a name and a number.
fn plain(statement: &str) -> String {
    let steps = [
        (regex!(r"(?m)^%.*|\$|`|'|\\[,;!]|\{,\}|\\(?:left|right)\b"), ""),
        (regex!(r"\\le(?:q|qslant)?\b|<="), "≤"),
        (regex!(r"\\lt\b"), "<"),
        (regex!(r"(?:\s|~|\\ )+"), " "),
        (regex!(r"_\{[^}]*\}"), "_i"),
        (regex!(r"\b(\d{1,3})[ ,](\d{3})(?:[ ,](\d{3}))?(?:[ ,](\d{3}))?\b"), "$1$2$3$4"),
        (regex!(r"\b(\d)e(\d{1,2})\b"), "$1*10^$2"),
        (regex!(r"\\cdot|\\times|[×·]"), "*"),
        (regex!(r"\\"), ""),
    ];
    let text =
        steps.iter().fold(statement.to_owned(), |text, (old, new)| old.replace_all(&text, *new).into());
    let power = regex!(r"(?:(\d+) ?\* ?)?(\d+) ?(?:\^|\*\*) ?\{?(\d+)\}?(?: ?([+-]) ?(\d+))?");
    let text = power.replace_all(&text, |found: &Captures| value_of(found).unwrap_or(i64::MAX).to_string());
    let text = regex!(r"\b(?:between|entre) (-?\d+) (?:and|e) (-?\d+)").replace_all(&text, "$1 ≤ _ ≤ $2");
    regex!(r"\b(?:at most|up to|no more than|no máximo) (\d+)").replace_all(&text, "_ ≤ $1").into()
}

fn value_of(power: &Captures) -> Option<i64> {
    let part = |index, otherwise| power.get(index).map_or(Some(otherwise), |own| own.as_str().parse().ok());
    let sign = if power.get(4).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    let raised = i64::checked_pow(part(2, 1)?, part(3, 1)?.try_into().ok()?)?;
    raised.checked_mul(part(1, 1)?)?.checked_add(sign * part(5, 0)?)
}

fn add_chain(chain: &str, bounds: &mut Vec<Bound>) {
    let terms: Vec<_> = chain.split(['≤', '<']).map(str::trim).collect();
    let signs: Vec<_> = chain.matches(['≤', '<']).collect();
    let [first, middle @ .., last] = &terms[..] else { return };
    let gap = |sign: Option<&&str>| if sign == Some(&"<") { ONE } else { 0 };
    let named = |name: &str| bounds.iter().rposition(|bound| bound.name == name);
    let number = |term: &str| Number::read(term).filter(Number::fits).map(|number| number.0);
    let under = named(last);
    let Some(high) = number(last).or(under.map(|index| bounds[index].high)) else { return };
    let mirrored = || Some(-bounds[named(first.strip_prefix('-')?)?].high);
    let low = number(first).or_else(mirrored).map(|low| low + gap(signs.first()));
    let names = if middle.is_empty() { &[*first][..] } else { middle };
    for name in
        names.iter().flat_map(|term| term.split(',')).map(str::trim).filter(|own| number(own).is_none())
    {
        bounds.push(Bound { name: name.into(), low, high: high - gap(signs.last()), under });
    }
}

/// For each of the columns' `ranges`, the index of its bound. A statement describes an input from its start, so the
/// two keep their order, and as many as can be are paired.
pub fn pair(ranges: &[(i128, i128)], bounds: &[Bound]) -> Vec<Option<usize>> {
    let fits = |column: usize, bound: usize| {
        bounds[bound].low.is_none_or(|low| low <= ranges[column].0) && ranges[column].1 <= bounds[bound].high
    };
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
