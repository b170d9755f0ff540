//! What a statement says of the input. It is read by guesswork, so it only steers the search, and never shows that an
//! input is allowed.

use itertools::Itertools;
use regex::{Captures, regex};

use super::bounds::{self, Bound};
use super::column::ColumnId;
use super::document::Count;

/// These are words more often than names.
const SHORT_WORDS: [&str; 4] = ["a", "A", "e", "o"];

#[derive(Debug, Default)]
pub struct Statement {
    /// In the order in which the text brings up their names.
    pub bounds: Vec<Bound>,
    /// Names that stand together, as those of one line do.
    pub lists: Vec<Vec<String>>,
    /// The numbers of the first line that count lines, as in "the next m lines".
    pub heights: Vec<Count>,
    /// Those that count a line's words or characters.
    pub widths: Vec<Count>,
    pub forbids_equal_values: bool,
    pub forbids_equal_pairs: bool,
    pub promises_connection: bool,
    pub speaks_of_primes: bool,
    /// Of a limit such as `10^100`.
    pub most_digits: Option<usize>,
}

impl Statement {
    pub fn read(whole: &str) -> Self {
        let input = about_the_input(whole);
        let (text, most_digits) = (plain(&input), most_digits(&input));
        let mut bounds = bounds::read(&text);
        let prose = bounds::without_chains(&text);
        let lists = lists_of_names(&prose);
        let is_wanted = |own: &Bound| {
            let is_listed = lists.iter().flatten().any(|name| own.is_of(name));
            bounds.is_empty() || (is_listed && !bounds.iter().any(|known| known.name == own.name))
        };
        let elsewhere = bounds::read(&plain(whole)).into_iter().filter(is_wanted).collect_vec();
        bounds.extend(elsewhere);
        let (heights, widths) = lengths(&text, &bounds, &lists);
        let of_pairs = regex!(
            r"(?i)\b(?:pairs?|edges?|roads?|points?|coordinates|positions?|par(?:es)?|arestas?|pontos?)\b"
        );
        let (on_pairs, on_values): (Vec<_>, Vec<_>) =
            prose.split(". ").filter(|own| forbids_repeats(own)).partition(|own| of_pairs.is_match(own));
        let connection = regex!(
            r"(?i)\b(?:is connected|connected graph|conexo|possible to (?:travel|get|reach|go|walk))\b"
        );
        Self {
            forbids_equal_values: !on_values.is_empty(),
            forbids_equal_pairs: !on_values.is_empty() || !on_pairs.is_empty(),
            promises_connection: connection.is_match(&prose),
            speaks_of_primes: regex!(r"(?i)\bprim[eo]s?\b").is_match(&prose),
            bounds,
            lists,
            heights,
            widths,
            most_digits,
        }
    }

    /// How many names with a bound the text brings up before any of `names`.
    pub fn names_before(&self, names: &[String]) -> usize {
        let first = self.bounds.iter().position(|bound| names.iter().any(|name| bound.is_of(name)));
        let earlier = self.bounds[..first.unwrap_or(0)].iter().map(|bound| &bound.name);
        earlier.filter(|name| *name != "_").unique().count()
    }
}

/// From its heading on, but for the section on the output.
fn about_the_input(statement: &str) -> String {
    let heading = regex!(r"(?mi)^\W*(?:section\*?\{|begin\{)?(?:input|entrada)\W*$");
    let rest = heading.find(statement).map_or(statement, |found| &statement[found.end()..]);
    let output = regex!(r"(?msi)^(?:#+ *|\\section\*?\{)(?:output|sa[ií]da)\W*?$.*?(^#|^\\section|\z)");
    output.replace(rest, "$1").into()
}

/// With one way to write a comparison, a name and a number.
fn plain(statement: &str) -> String {
    let steps = [
        (regex!(r"(?m)^%.*|\$|`|'|\\[,;!]|\{,\}|\\(?:left|right)\b"), ""),
        (regex!(r"\\le(?:qslant|q)?(\b|\d)|<="), "≤$1"),
        (regex!(r"\\lt\b"), "<"),
        (regex!(r"\\ell\b"), "l"),
        (regex!(r"(?:\s|~|\\ )+"), " "),
        (regex!(r"_\{[^}]*\}"), "_i"),
        // `a_1, a_2, ..., a_n` is one name.
        (regex!(r"(?:\w+_\w+,? ?)+(?:\\[lc]?dots|\.\.\.|…),? ?(\w+)_\w+"), "${1}_i"),
        (regex!(r"\b(\d{1,3})[ ,](\d{3})(?:[ ,](\d{3}))?(?:[ ,](\d{3}))?\b"), "$1$2$3$4"),
        // As Brazilians write a thousand, and a half.
        (regex!(r"\b([1-9]\d{0,2})\.(\d00)(?:\.(000))?(?:\.(000))?\b"), "$1$2$3$4"),
        (regex!(r"\b(\d+),(\d\d?)\b"), "$1.$2"),
        (regex!(r"\b(\d)e(\d{1,2})\b"), "$1*10^$2"),
        (regex!(r"\^\{+10\}?\^\d\}"), "^99"),
        (regex!(r"\\cdot|\\times|[×·]"), "*"),
        (regex!(r"\\|\d+ (?:digits after|decimals?|casas)\b"), ""),
        (regex!(r"(?:frac\{)?\b(\w) ?\*? ?\(\w ?- ?1\)(?:\}\{2\}| ?/ ?2)"), "${1}_pairs"),
    ];
    let text =
        steps.iter().fold(statement.to_owned(), |text, (old, new)| old.replace_all(&text, *new).into());
    let power = regex!(r"(?:(\d+) ?\* ?)?(\d+) ?(?:\^|\*\*) ?\{?(\d+)\}?(?: ?([+-]) ?(\d+))?");
    let text = power.replace_all(&text, |found: &Captures| value_of(found).unwrap_or(i64::MAX).to_string());
    let range = regex!(
        r"\b(?:between|entre|from|range|numbered|de) (-?[\d.]*\d) (?:and|e|to|through|a|até) (-?[\d.]*\d|[a-zA-Z])\b( ?- ?1\b)?"
    );
    let as_a_chain =
        |found: &Captures| format!("{} ≤ _ {} {}", &found[1], found.get(3).map_or('≤', |_| '<'), &found[2]);
    let text = range.replace_all(&text, as_a_chain);
    let text = regex!(r"≤ ?([a-zA-Z]) ?- ?1\b").replace_all(&text, "< $1");
    regex!(
        r"\b(?:at most|up to|(?:no|not|\w+nt) (?:have |be )?(?:exceeds?|\w+(?:re|er) than)|no máximo) (\d+)"
    )
    .replace_all(&text, "_ ≤ $1")
    .into()
}

fn value_of(power: &Captures) -> Option<i64> {
    let part = |index, otherwise| power.get(index).map_or(Some(otherwise), |own| own.as_str().parse().ok());
    let sign = if power.get(4).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    let raised = i64::checked_pow(part(2, 1)?, part(3, 1)?.try_into().ok()?)?;
    raised.checked_mul(part(1, 1)?)?.checked_add(sign * part(5, 0)?)
}

fn most_digits(text: &str) -> Option<usize> {
    let powers = regex!(r"\b10\^\{*(\d+)(?:\}?\^(\d))?").captures_iter(text);
    let exponent = |found: Captures| {
        let raised_to = found.get(2).map_or(Ok(1), |own| own.as_str().parse()).ok()?;
        found[1].parse::<usize>().ok()?.checked_pow(raised_to)
    };
    powers.filter_map(exponent).max().filter(|&digits| digits > i64::MAX.ilog10() as usize)
}

fn forbids_repeats(sentence: &str) -> bool {
    let forbids = regex!(
        r"(?i)\b(?:distinct|different|unique|permutation|twice|(?:most|exactly|than) once|no two|distint[oa]s|diferentes)\b"
    );
    let allows =
        regex!(r"(?i)\b(?:necessarily|necessariamente|allowed|(?:may|can|might) (?:be|appear|occur))\b");
    forbids.is_match(sentence) && !allows.is_match(sentence)
}

/// Such as "x, y and r". One that brings in no new name only explains an earlier one.
fn lists_of_names(prose: &str) -> Vec<Vec<String>> {
    let list = regex!(
        r"(?x) \b[a-zA-Z](?:_\w+|\d)?\b
          (?: (?: ,?\ (?:and|e)\ (?:\w+\ (?:\w+\ )?(?:integers?|numbers?|characters?|inteiros?)\ )? | ,\ ? | \ )
              [a-zA-Z](?:_\w+|\d)?\b )+"
    );
    let mut lists: Vec<Vec<String>> = Vec::new();
    for found in list.find_iter(prose) {
        let joined = regex!(r" (?:e |an? \w\w+)").replace_all(found.as_str(), " ");
        let names = regex!(r"\b[a-zA-Z](?:_\w+|\d)?\b").find_iter(&joined);
        let mut names = names.map(|name| name.as_str().to_owned()).collect_vec();
        let is_before_a_word = regex!(r"^ [a-z]{2}").is_match(&prose[found.end()..]);
        names.pop_if(|last| is_before_a_word && SHORT_WORDS.contains(&last.as_str()));
        let is_new = |name: &String| !lists.iter().flatten().contains(name);
        if names.len() > 1 && names.iter().any(is_new) {
            lists.push(names);
        }
    }
    lists
}

/// The heights and the widths. The first names that the text brings up are taken for those of the first line.
fn lengths(text: &str, bounds: &[Bound], lists: &[Vec<String>]) -> (Vec<Count>, Vec<Count>) {
    let length = regex!(
        r"(?x) (?<of> (?:length|tamanho|comprimento)\ )?
          \b(?<twice> 2\ ?\*?\ ?(?<whole>\()? )? (?<name>[a-zA-Z])\b (?:\ ?(?<sign>[+-])\ ?(?<plus>\d))? \)?
          (?: \ (?:[\w-]+\ ){0,2}?
              (?: (?<lines>lines|rows|linhas)
                | (?<words>integers|numbers|values|words|characters|letters|digits|inteiros|números|valores|caracteres) ))?"
    );
    let is_a_length = |found: &Captures| {
        ["of", "lines", "words"].iter().any(|unit| found.name(unit).is_some())
            && !SHORT_WORDS.contains(&&found["name"])
    };
    let found = length.captures_iter(text).filter(is_a_length).collect_vec();
    let is_known = |name: &&str| {
        bounds.iter().any(|bound| bound.name == *name)
            || lists.iter().flatten().any(|own| own == name)
            || found.iter().any(|own| own["name"] == **name)
    };
    let mut names = bounds::mentions(text).map(|(_, name)| name).filter(is_known).unique().collect_vec();
    // In a list, `a` is a name wherever it stands.
    if let Some(first) =
        lists.first().filter(|list| names.first().is_some_and(|own| list.iter().any(|name| name == own)))
    {
        names = first.iter().map(String::as_str).chain(names).unique().collect();
    }
    let count = |found: &Captures| {
        let by = ColumnId::word(0, names.iter().position(|name| **name == found["name"])?);
        let plus = found.name("plus").map_or(Ok(0), |own| own.as_str().parse::<isize>()).ok()?;
        let sign = if found.name("sign").is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
        let [times, of_plus] = ["twice", "whole"].map(|part| if found.name(part).is_some() { 2 } else { 1 });
        Some(Count { by, times, plus: sign * plus * of_plus as isize })
    };
    let (heights, widths): (Vec<_>, Vec<_>) = found.iter().partition(|own| own.name("lines").is_some());
    [heights, widths].map(|own| own.into_iter().filter_map(count).dedup().collect()).into()
}
