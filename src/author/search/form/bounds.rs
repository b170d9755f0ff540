//! The limits that a statement gives, such as `1 ≤ n ≤ 10^5`. They are read by guesswork, so they only steer the search,
//! and never show that an input is allowed.

use regex::{Captures, regex};

use super::column::Number;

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
}

/// In the order in which the text brings up their names.
pub fn read(statement: &str) -> Vec<Bound> {
    let bounds = read_all(&plain(about_the_input(statement)));
    if bounds.is_empty() { read_all(&plain(statement)) } else { bounds }
}

fn read_all(text: &str) -> Vec<Bound> {
    // Each term is a number, or a list of names.
    let chain = regex!(
        r"(?x) (?: (?: -?\d+(?:\.\d+)? | -?[a-zA-Z_|][\w|]* (?:,\ ?[a-zA-Z|][\w|]*)* ) \ ?[≤<]\ ? )+
               (?: -?\d+(?:\.\d+)? | [a-zA-Z|][\w|]* )"
    );
    let mut bounds = Vec::new();
    for found in chain.find_iter(text) {
        add_chain(found.as_str(), found.start(), &mut bounds);
    }
    for bound in bounds.iter_mut().filter(|bound| bound.name != "_") {
        // A name such as `a` is a word too, but not before a comma.
        let is_a_word = ["a", "A", "e", "o"].contains(&&*bound.name);
        let is_a_mention =
            |found: &Captures| found[1] == *bound.name && (!is_a_word || found.get(2).is_some());
        let mention = regex!(r"([\w|]+)(,| and | \()?").captures_iter(text).find(is_a_mention);
        bound.place =
            mention.and_then(|found| found.get(0)).map_or(bound.place, |own| own.start().min(bound.place));
    }
    bounds.sort_by_key(|bound| bound.place);
    bounds
}

pub fn forbids_repeats(statement: &str) -> bool {
    regex!(r"(?i)\b(?:distinct|different|unique|permutation|distint[oa]s|diferentes)\b")
        .is_match(about_the_input(statement))
}

fn about_the_input(statement: &str) -> &str {
    let heading = regex!(r"(?mi)^\W*(?:section\*?\{|begin\{)?(?:input|entrada)\W*$");
    heading.find(statement).map_or(statement, |found| &statement[found.end()..])
}

/// With one way to write a comparison, a name and a number.
fn plain(statement: &str) -> String {
    let steps = [
        (regex!(r"(?m)^%.*|\$|`|'|\\[,;!]|\{,\}|\\(?:left|right)\b"), ""),
        (regex!(r"\\le(?:qslant|q)?(\b|\d)|<="), "≤$1"),
        (regex!(r"\\lt\b"), "<"),
        (regex!(r"(?:\s|~|\\ )+"), " "),
        (regex!(r"_\{[^}]*\}"), "_i"),
        // `a_1, a_2, ..., a_n` is one name.
        (regex!(r"(?:\w+_\w+, ?)+(?:\\[lc]?dots|\.\.\.|…),? ?(\w+)_\w+"), "${1}_i"),
        (regex!(r"\b(\d{1,3})[ ,](\d{3})(?:[ ,](\d{3}))?(?:[ ,](\d{3}))?\b"), "$1$2$3$4"),
        (regex!(r"\b(\d)e(\d{1,2})\b"), "$1*10^$2"),
        (regex!(r"\\cdot|\\times|[×·]"), "*"),
        (regex!(r"\\|\d+ (?:digits after|decimal|casas)"), ""),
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
    let Some(high) = number(last).or(high_of(last)).or_else(guess) else { return };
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
pub fn pair(ranges: &[(i128, i128)], bounds: &[Bound]) -> Vec<Option<usize>> {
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
