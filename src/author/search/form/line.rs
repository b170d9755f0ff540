//! What the lines of one part are made of.

use std::collections::{BTreeMap, BTreeSet};

use super::column::{ColumnId, InputColumn, Number, Slot};
use super::document::{Count, Joint, List, Piece, Size, Token};
use super::learning::Hints;
use super::outline::{Run, count_of};

const MOST_COMMANDS: usize = 12;
/// More words than this in a line are a row of like things, and not so many fields.
const MOST_FIELDS: usize = 5;
/// The same for a single line that is as long in several examples.
const MOST_STEADY_FIELDS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub enum LineForm {
    /// So many words, each a column of its own.
    Fields(usize),
    /// The first word is one of these, and tells what the others are.
    Commands(Vec<String>),
    /// Any number of like words. Its count may be its own first word.
    Row(Size),
    Characters(Size),
    /// Lines of these patterns, in an order that is not understood. So they keep their number and their places.
    Mixed(Vec<String>),
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn word_count(line: &str) -> usize {
    line.split_whitespace().count()
}

fn character_count(line: &str) -> usize {
    line.chars().count()
}

fn lines<'t>(runs: &[&Run<'t>]) -> impl Iterator<Item = &'t str> {
    runs.iter().flat_map(|run| run.lines).copied()
}

fn is_a_block(runs: &[&Run]) -> bool {
    runs.iter().any(|run| run.lines.len() > 1)
}

/// An earlier number that is each line's length, where that can hardly be chance.
fn counted(runs: &[&Run], length_of: fn(&str) -> usize, stated: &[Count]) -> Option<Size> {
    let lengths: BTreeSet<_> = lines(runs).map(length_of).collect();
    let longest_by_chance = if is_a_block(runs) { 3 } else { 1 };
    let is_telling = lengths.len() > 1 || *lengths.first()? > longest_by_chance;
    let fits = |count: &Count| {
        runs.iter().all(|run| {
            let length = count_of(&run.counts, count.by).and_then(|number| count.length_for(number));
            run.lines.iter().all(|line| length == Some(length_of(line)))
        })
    };
    let nearest_first = || runs[0].counts.iter().rev().map(|(column, _)| *column);
    let others = nearest_first().map(Count::one_less).chain(nearest_first().flat_map(Count::rare));
    let mut options = nearest_first().map(Count::plain).chain(others.filter(|_| lengths.len() > 1));
    stated.iter().copied().find(fits).or(options.find(fits).filter(|_| is_telling)).map(Size::Counted)
}

fn uncounted(part: usize, runs: &[&Run], length_of: fn(&str) -> usize) -> Size {
    let is_even =
        runs.iter().all(|run| run.lines.iter().all(|line| length_of(line) == length_of(run.lines[0])));
    let column = ColumnId { part, slot: Slot::Width };
    if is_even && is_a_block(runs) { Size::Even(column) } else { Size::Free(column) }
}

/// The first words of the lines, if they are few and each tells how long its line is.
fn commands(runs: &[&Run]) -> Option<Vec<String>> {
    let mut lengths = BTreeMap::new();
    for words in lines(runs).map(words) {
        let usual_length = *lengths.entry(*words.first()?).or_insert(words.len());
        if words.len() != usual_length {
            return None;
        }
    }
    let are_few = lengths.len() <= MOST_COMMANDS && lengths.len() < lines(runs).count();
    are_few.then(|| lengths.into_keys().map(String::from).collect())
}

/// A letter for each word: `n` for a whole number, `d` for a decimal, and `w` for any other.
fn pattern(line: &str) -> String {
    let letter = |word: &str| Number::read(word).map_or('w', |_| if word.contains('.') { 'd' } else { 'n' });
    line.split_whitespace().map(letter).collect()
}

/// Where lines that hold one number, which are likely counts, stand among lines of other kinds.
fn mixed(runs: &[&Run], is_in_a_group: bool) -> Option<Vec<String>> {
    let patterns: BTreeSet<_> = lines(runs).map(pattern).collect();
    let is_repeated = is_in_a_group || is_a_block(runs);
    let has_counts = patterns.contains("n") && patterns.iter().any(|other| other.len() > 1 || other == "w");
    (is_repeated && has_counts).then(|| patterns.into_iter().collect())
}

/// A program need not name each of its choices, since one is often the `else`.
pub fn are_keywords(words: &[String], keywords: &BTreeSet<String>) -> bool {
    let named = words.iter().filter(|word| keywords.contains(*word)).count();
    named > 0 && 2 * named >= words.len()
}

impl LineForm {
    pub fn of(part: usize, runs: &[&Run], is_in_a_group: bool, hints: &Hints) -> Self {
        let (keywords, stated) = (&hints.keywords, &hints.statement.widths);
        let all_words: Vec<_> = lines(runs).flat_map(words).collect();
        let are_numbers = all_words.iter().all(|word| Number::read(word).is_some());
        let lengths: BTreeSet<_> = lines(runs).map(word_count).collect();
        let longest = lengths.last().copied().unwrap_or(0);
        let is_spaced_freely =
            !are_numbers && lines(runs).any(|line| line.trim_end() != words(line).join(" "));
        let signs = || all_words.iter().filter(|word| !word.contains(char::is_alphanumeric));
        let is_drawing =
            signs().any(|word| word.len() > 1) && 2 * signs().count() > all_words.len() && lengths.len() > 1;
        let as_one_column = InputColumn::of(&all_words);
        let is_a_choice = as_one_column.is_closed() || are_keywords(&as_one_column.seen, keywords);
        let is_a_string = longest == 1 && !are_numbers && !is_a_choice && !as_one_column.is_settled();
        let is_binary = |word: &&str| word.len() > 1 && word.bytes().all(|byte| b"01".contains(&byte));
        let are_digits = all_words.iter().all(is_binary) || all_words.iter().all(|word| word.len() > 3);
        let is_a_grid =
            |size: &Size| is_a_block(runs) && stated.iter().any(|&count| *size == Size::Counted(count));
        let may_be_text = |size: &Size| match are_numbers {
            true => longest == 1 && (are_digits || is_a_grid(size)),
            false => longest == 1 || lengths.len() > 1,
        };
        let counted_characters = counted(runs, character_count, stated).filter(may_be_text);
        let most_fields = if runs.len() > 1 && !is_a_block(runs) { MOST_STEADY_FIELDS } else { MOST_FIELDS };
        let counts_itself = |line: &str| {
            words(line).first().is_some_and(|first| *first == (word_count(line) - 1).to_string())
        };
        let is_counted = || lines(runs).all(counts_itself) || counted(runs, word_count, stated).is_some();
        if let Some(patterns) = mixed(runs, is_in_a_group).filter(|_| !is_counted()) {
            return Self::Mixed(patterns);
        }
        if is_spaced_freely || is_drawing || is_a_string || counted_characters.is_some() {
            return Self::Characters(counted_characters.unwrap_or(uncounted(part, runs, character_count)));
        }
        match (counted(runs, word_count, stated), uncounted(part, runs, word_count)) {
            (Some(size), _) => Self::Row(size),
            _ if lines(runs).all(counts_itself) && (lengths.len() > 1 || longest > 3) => {
                Self::Row(Size::Counted(Count::plain(ColumnId::word(part, 0))))
            }
            _ if lengths.len() <= 1 && (longest <= most_fields || !are_numbers) => Self::Fields(longest),
            (_, size @ Size::Even(_)) => Self::Row(size),
            (_, size) => commands(runs).map_or(Self::Row(size), Self::Commands),
        }
    }

    /// `None` if the line is not of this form.
    pub fn read(&self, part: usize, line: &str, counts: &[(ColumnId, usize)]) -> Option<Piece> {
        let token =
            |slot, text: &str| Piece::Token(Token { column: ColumnId { part, slot }, text: text.into() });
        let words = words(line);
        let row = |elements: &[&str], joint, size: Size, count: Option<usize>| {
            let is_whole = !matches!(size, Size::Counted(_))
                || count.is_some_and(|count| {
                    size.length_for(count) == elements.len() && size.value_for(elements.len()) == count
                });
            let items = elements.iter().map(|text| token(Slot::Element, text)).collect();
            is_whole.then_some(Piece::List(List { items, joint, size: Some(size) }))
        };
        let items = match self {
            Self::Fields(count) if *count != words.len() => return None,
            Self::Fields(_) => (0..).zip(&words).map(|(word, text)| token(Slot::Word(word), text)).collect(),
            Self::Commands(known) => {
                let command = known.iter().position(|known| Some(&&**known) == words.first())?;
                (0..).zip(&words).map(|(word, text)| token(Slot::Argument { command, word }, text)).collect()
            }
            Self::Mixed(known) => {
                let command = known.iter().position(|known| *known == pattern(line))?;
                let is_a_count = known[command] == "n";
                let slot =
                    |word: usize| Slot::Argument { command, word: if is_a_count { 0 } else { word + 1 } };
                (0..).zip(&words).map(|(word, text)| token(slot(word), text)).collect()
            }
            Self::Row(size) if size.column() == ColumnId::word(part, 0) => {
                let (count, elements) = words.split_first()?;
                vec![token(Slot::Word(0), count), row(elements, Joint::Spaces, *size, count.parse().ok())?]
            }
            Self::Row(size) => vec![row(&words, Joint::Spaces, *size, count_of(counts, size.column()))?],
            Self::Characters(size) => {
                let characters: Vec<_> = line.split_inclusive(|_| true).collect();
                vec![row(&characters, Joint::Nothing, *size, count_of(counts, size.column()))?]
            }
        };
        Some(Piece::List(List::fixed(items, Joint::Line)))
    }
}
