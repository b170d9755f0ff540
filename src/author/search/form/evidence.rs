//! What the examples show to be allowed. A promise of the statement is something that never happens in them, such as a
//! repeat or a descent, so an input in which a new kind of thing happens may break one.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::column::{ColumnId, InputColumn, Number, ONE, Slot};
use super::document::{Joint, List, Piece, Token};
use super::relations::{Columns, Latest};

/// More different words than this are data, and not commands or the signs of a drawing.
const MOST_SIGNS: usize = 8;

#[derive(Debug, Default)]
pub struct Evidence {
    sights: BTreeSet<Sight>,
    /// How many values each column has in one example, at most.
    most: BTreeMap<ColumnId, usize>,
    /// Those that are the same in every example.
    pub tallies: BTreeMap<Tally, i128>,
}

/// Something that happens in an input. A `depth` tells a row from its block, and one test from the whole input.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Sign(ColumnId, Ordering),
    /// A value, against the latest of an earlier column.
    Order {
        earlier: ColumnId,
        later: ColumnId,
        is: Ordering,
    },
    /// A word or a line that is not as long as the latest of an earlier column.
    OtherLength {
        earlier: ColumnId,
        later: ColumnId,
    },
    /// A value, against the one before it in its list.
    Step {
        depth: usize,
        column: ColumnId,
        is: Ordering,
    },
    Repeat {
        depth: usize,
        column: ColumnId,
    },
    /// A value that the other column lacks, as when a query names no known key.
    Missing {
        depth: usize,
        column: ColumnId,
        among: ColumnId,
    },
    /// A column's sum, against a single number.
    Total {
        depth: usize,
        column: ColumnId,
        against: ColumnId,
        is: Ordering,
    },
    /// The column's sum does not fit 32 bits.
    Overflow(ColumnId),
    /// So far there were more of one sign than of another, as of `pop` and `push`, or `)` and `(`.
    Overtakes {
        depth: usize,
        part: usize,
        signs: [String; 2],
    },
    /// Kinds of character that stand side by side. A line starts and ends with a newline.
    Neighbours(usize, [char; 2]),
    /// A number within a text, by its place, as in a date.
    Digits {
        part: usize,
        place: usize,
        digits: String,
    },
    /// These are of a part's block of lines.
    Block(usize, Oddity),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    /// Two lines start with the same two words, in either order.
    RepeatedPair,
    RepeatedInOrder,
    /// With the lines as a graph's edges.
    Cycle,
    Split,
    /// With the lines as a table's rows.
    Asymmetry,
    FilledDiagonal,
    OnTheBorder(String),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tally {
    Sum(ColumnId),
    /// How often a sign occurs, such as a maze's one exit.
    Count(ColumnId, String),
}

/// Looks through one input.
struct Survey<'c> {
    columns: &'c Columns,
    found: Evidence,
}

impl Evidence {
    pub fn of_all(documents: &[List], columns: &Columns) -> Self {
        let each = documents.iter().map(|document| Self::of(document, columns));
        let mut all = each.reduce(Self::merge).unwrap_or_default();
        // One example agrees with itself on everything.
        all.tallies
            .retain(|tally, value| documents.len() > 1 || (matches!(tally, Tally::Count(..)) && *value == 1));
        all
    }

    fn merge(mut self, other: Self) -> Self {
        self.sights.extend(other.sights);
        self.tallies.retain(|tally, value| other.tallies.get(tally) == Some(value));
        for (column, count) in other.most {
            self.most.entry(column).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
        self
    }

    fn of(document: &List, columns: &Columns) -> Self {
        let mut survey = Survey { columns, found: Self::default() };
        survey.whole(document);
        survey.lengths(document);
        survey.list(document, 0);
        survey.found
    }

    pub fn covers(&self, document: &List, columns: &Columns) -> bool {
        let own = Self::of(document, columns);
        own.sights.is_subset(&self.sights)
            && own.most.iter().all(|(column, count)| Some(count) <= self.most.get(column))
            && self.tallies.iter().all(|(tally, value)| own.tallies.get(tally) == Some(value))
    }

    /// The columns in which `document` repeats a value where no example does, and whether it so repeats a pair.
    pub fn new_repeats(&self, document: &List, columns: &Columns) -> (Vec<ColumnId>, bool) {
        let own = Self::of(document, columns);
        let new = || own.sights.difference(&self.sights);
        let repeated = |sight: &Sight| match *sight {
            Sight::Repeat { column, .. } if !self.shows_a_repeat(column) => Some(column),
            _ => None,
        };
        let has_a_pair = new()
            .any(|sight| matches!(sight, Sight::Block(_, Oddity::RepeatedPair | Oddity::RepeatedInOrder)));
        (new().filter_map(repeated).collect(), has_a_pair)
    }

    pub fn shows_a_repeat_in(&self, depth: usize, column: ColumnId) -> bool {
        self.sights.contains(&Sight::Repeat { depth, column })
    }

    pub fn shows_a_repeat(&self, wanted: ColumnId) -> bool {
        self.sights.iter().any(|sight| matches!(sight, Sight::Repeat { column, .. } if *column == wanted))
    }

    /// Whether a line has the same value in these two columns.
    pub fn shows_a_tie(&self, earlier: ColumnId, later: ColumnId) -> bool {
        self.sights.contains(&Sight::Order { earlier, later, is: Ordering::Equal })
    }

    pub fn shows(&self, part: usize, oddity: Oddity) -> bool {
        self.sights.contains(&Sight::Block(part, oddity))
    }
}

fn by_column<'t>(tokens: &[&'t Token]) -> BTreeMap<ColumnId, Vec<&'t str>> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    tokens.iter().for_each(|token| values.entry(token.column).or_default().push(&*token.text));
    values
}

fn sum(texts: &[&str]) -> Option<i128> {
    texts.iter().map(|text| Number::read(text).map(|number| number.0)).sum()
}

fn kind_of(character: char) -> char {
    match character {
        _ if character.is_ascii_digit() => '0',
        _ if character.is_lowercase() => 'a',
        _ if character.is_uppercase() => 'A',
        _ => character,
    }
}

impl Survey<'_> {
    fn see(&mut self, sight: Sight) {
        self.found.sights.insert(sight);
    }

    fn has_signs(&self, id: ColumnId) -> bool {
        self.columns.get(&id).is_some_and(|column| match column.range {
            Some(_) => column.is_closed(),
            None => column.seen.len() <= MOST_SIGNS,
        })
    }

    fn whole(&mut self, document: &List) {
        let (tokens, mut latest) = (document.view(), Latest::default());
        for &Token { column: later, ref text } in tokens.iter().copied() {
            let Some(Number(value)) = Number::read(text) else { continue };
            self.see(Sight::Sign(later, value.cmp(&0)));
            for (&earlier, before) in latest.0.iter().filter(|(earlier, _)| **earlier != later) {
                self.see(Sight::Order { earlier, later, is: value.cmp(before) });
            }
            latest.note(later, value);
        }
        for (column, texts) in by_column(&tokens) {
            self.found.most.insert(column, texts.len());
            if let Some(sum) = sum(&texts) {
                self.found.tallies.insert(Tally::Sum(column), sum);
                self.found
                    .sights
                    .extend((sum.abs() / ONE > i32::MAX.into()).then_some(Sight::Overflow(column)));
            }
            if column.slot == Slot::Element && self.has_signs(column) {
                for text in texts {
                    *self.found.tallies.entry(Tally::Count(column, text.into())).or_default() += 1;
                }
            }
        }
    }

    /// Of the words of one line, and of the lines that nothing counts.
    fn lengths(&mut self, document: &List) {
        let varies =
            |column: &InputColumn| !column.is_closed() && !column.seen.iter().map(String::len).all_equal();
        let varying =
            BTreeSet::from_iter(self.columns.iter().filter(|(_, own)| varies(own)).map(|(id, _)| *id));
        for (one, other) in document.view().into_iter().tuple_windows() {
            let (earlier, later) = (one.column, other.column);
            let are_beside = earlier.part == later.part && earlier < later;
            if are_beside && varying.contains(&later) && one.text.len() != other.text.len() {
                self.see(Sight::OtherLength { earlier, later });
            }
        }
        let lines = document.resizable().into_iter().filter(|(_, size, _)| size.column().slot == Slot::Width);
        for ((_, one, length), (_, other, next)) in lines.tuple_windows() {
            if one.column() < other.column() && length != next {
                self.see(Sight::OtherLength { earlier: one.column(), later: other.column() });
            }
        }
    }

    fn list(&mut self, list: &List, depth: usize) {
        let inner =
            list.items.iter().filter_map(|item| if let Piece::List(own) = item { Some(own) } else { None });
        let inner: Vec<_> = inner.collect();
        inner.iter().for_each(|own| self.list(own, depth + 1));
        let tokens = list.view();
        let Some(first) = tokens.first().filter(|_| list.joint != Joint::Line) else { return };
        let part = first.column.part;
        self.values(&tokens, depth);
        self.signs(&tokens, depth);
        if inner.is_empty() && list.joint == Joint::Nothing {
            self.text(part, &list.text());
        } else if inner.len() > 1 && inner[0].joint == Joint::Line {
            let rows: Vec<_> = inner.iter().map(|line| line.view()).collect();
            let rows: Vec<Vec<_>> =
                rows.iter().map(|row| row.iter().map(|own| &*own.text).collect()).collect();
            let oddities = match first.column.slot {
                Slot::Element => of_a_table(&rows, self.has_signs(first.column)),
                _ => of_a_graph(&rows),
            };
            oddities.into_iter().for_each(|oddity| self.see(Sight::Block(part, oddity)));
        }
    }

    fn values(&mut self, tokens: &[&Token], depth: usize) {
        let values = by_column(tokens);
        let sets: Vec<BTreeSet<_>> = values.values().map(|texts| texts.iter().collect()).collect();
        let sums: Vec<_> = values.values().map(|texts| sum(texts)).collect();
        for (own, (&column, texts)) in values.iter().enumerate() {
            for (before, after) in texts.iter().map(|text| (Number::read(text), text)).tuple_windows() {
                self.see(Sight::Step { depth, column, is: after.cmp(&before) });
            }
            if sets[own].len() < texts.len() {
                self.see(Sight::Repeat { depth, column });
            }
            for (other, (&among, others)) in values.iter().enumerate().filter(|(other, _)| *other != own) {
                if !sets[own].is_subset(&sets[other]) {
                    self.see(Sight::Missing { depth, column, among });
                }
                if let (Some(total), Some(single), 1, 2..) =
                    (sums[own], sums[other], others.len(), texts.len())
                {
                    self.see(Sight::Total { depth, column, against: among, is: total.cmp(&single) });
                }
            }
        }
    }

    fn signs(&mut self, tokens: &[&Token], depth: usize) {
        let is_sign = |id: ColumnId, text: &str| {
            let is_first = matches!(id.slot, Slot::Word(0) | Slot::Argument { word: 0, .. });
            let is_command = is_first && self.has_signs(id);
            is_command || (id.slot == Slot::Element && text.len() == 1 && "()[]{}".contains(text))
        };
        let (mut counts, mut ahead) = (BTreeMap::new(), BTreeSet::new());
        for (id, column) in self.columns {
            let signs = column.seen.iter().filter(|text| is_sign(*id, text));
            counts.extend(signs.map(|text| ((id.part, &**text), 0)));
        }
        for token in tokens {
            let own = (token.column.part, &*token.text);
            let Some(count) = counts.get_mut(&own).filter(|_| is_sign(token.column, own.1)) else { continue };
            *count += 1;
            let count = *count;
            let behind = counts.iter().filter(|(other, theirs)| other.0 == own.0 && **theirs < count);
            ahead.extend(behind.map(|(other, _)| (own, other.1)));
        }
        for ((part, own), other) in ahead {
            self.see(Sight::Overtakes { depth, part, signs: [own.into(), other.into()] });
        }
    }

    fn text(&mut self, part: usize, text: &str) {
        for (left, right) in format!("\n{text}\n").chars().map(kind_of).tuple_windows() {
            self.see(Sight::Neighbours(part, [left, right]));
        }
        let numbers =
            text.split(|own: char| !own.is_ascii_digit()).filter(|own| !own.is_empty() && *own != text);
        for (place, digits) in numbers.enumerate() {
            self.see(Sight::Digits { part, place, digits: digits.into() });
        }
    }
}

fn of_a_table(rows: &[Vec<&str>], has_signs: bool) -> BTreeSet<Oddity> {
    let mut found = BTreeSet::new();
    for (y, row) in rows.iter().enumerate() {
        for (x, cell) in row.iter().enumerate() {
            let is_on_the_border = x == 0 || y == 0 || x + 1 == row.len() || y + 1 == rows.len();
            let mirrored = rows.get(x).and_then(|row| row.get(y));
            found.extend((has_signs && is_on_the_border).then(|| Oddity::OnTheBorder(cell.to_string())));
            found.extend((mirrored != Some(cell)).then_some(Oddity::Asymmetry));
            found.extend((x == y && *cell != "0").then_some(Oddity::FilledDiagonal));
        }
    }
    found
}

fn of_a_graph(rows: &[Vec<&str>]) -> BTreeSet<Oddity> {
    let (mut found, mut edges, mut leaders) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
    found.extend(
        (!rows.iter().filter_map(|row| row.get(..2)).all_unique()).then_some(Oddity::RepeatedInOrder),
    );
    for row in rows {
        let [from, to, ..] = row[..] else { continue };
        found.extend((!edges.insert((from.min(to), from.max(to)))).then_some(Oddity::RepeatedPair));
        let [one, other] = [from, to].map(|mut vertex| {
            while let Some(&leader) = leaders.get(vertex) {
                vertex = leader;
            }
            vertex
        });
        if one == other {
            found.insert(Oddity::Cycle);
        } else {
            leaders.insert(other, one);
        }
    }
    let vertices: BTreeSet<_> = edges.iter().flat_map(|&(one, other)| [one, other]).collect();
    found.extend((vertices.len() > leaders.len() + 1).then_some(Oddity::Split));
    found
}
