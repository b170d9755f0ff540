//! Choosing, of all the ways to read the examples, the one that describes them most briefly.

use std::collections::{BTreeMap, BTreeSet};

use super::column::{ColumnId, InputColumn, Number, Slot, is_prime};
use super::document::{Joint, List, Piece, Size};
use super::evidence::Evidence;
use super::line::{LineForm, are_keywords};
use super::outline::{Outline, Run, Times};
use super::relations::{self, Relation};
use super::statement::Statement;
use super::words;

/// Outlines are compared on the smallest examples.
const EXAMPLES_COMPARED: usize = 12;
const BYTES_COMPARED: usize = 16 << 10;
/// These are high, since the few values of small examples can always be written more briefly by cutting them up.
const BITS_FOR_A_PART: f64 = 24.0;
const BITS_FOR_AN_ODDITY: f64 = 80.0;
const BITS_FOR_AN_UNSTATED_LENGTH: f64 = 8.0;
/// So that three lines in every example are three fields, and not a list that happens to be three long.
const BITS_FOR_A_COINCIDENCE: f64 = 200.0;
/// A number that is the height of a block, in examples of unlike heights, is hardly chance.
const BITS_FOR_AN_UNEXPLAINED_HEIGHT: f64 = 200.0;
/// The statement is right more often than a few small examples are telling.
const BITS_FOR_AN_IGNORED_HEIGHT: f64 = 300.0;
/// A 1 stands before a single line often enough.
const BITS_FOR_A_BLOCK_OF_ONE: f64 = 20.0;
/// Rows of any length can hold anything.
const BITS_FOR_A_RAGGED_BLOCK: f64 = 100.0;
/// So that any reading which explains the counts is preferred.
const BITS_FOR_A_MIX: f64 = 1e6;
const LONGEST_COINCIDENCE: usize = 4;

/// What is known of the inputs, apart from the examples.
#[derive(Debug, Default)]
pub struct Hints {
    /// Numbers and words that the reference or the validator is written with.
    pub constants: Vec<Number>,
    pub keywords: BTreeSet<String>,
    pub statement: Statement,
}

#[derive(Debug, Default)]
pub struct Form {
    pub(super) outline: Outline,
    pub(super) lines: Vec<LineForm>,
    pub(super) columns: BTreeMap<ColumnId, InputColumn>,
    pub(super) relations: Vec<Relation>,
    /// For a column whose words all come from an earlier one, that one.
    pub(super) sources: BTreeMap<ColumnId, ColumnId>,
    pub(super) evidence: Evidence,
    pub(super) hints: Hints,
    ends_by_itself: bool,
    has_loose_lines: bool,
}

/// Such as `end` or `0 0`: each example ends with it, and has it nowhere else.
fn have_a_closing_line(examples: &[&[&str]]) -> bool {
    let Some(last) = examples[0].last() else { return false };
    let closes = |lines: &&[&str]| {
        lines.len() > 1 && lines.iter().position(|line| line == last) == Some(lines.len() - 1)
    };
    let is_telling = examples.len() > 1 || last.split(' ').all(|word| ["0", "-1"].contains(&word));
    is_telling && examples.iter().all(closes)
}

/// Whether a line is empty, or has needless spaces.
fn has_loose_lines(input: &str) -> bool {
    input.lines().any(|line| line.is_empty() || line.trim() != line || line.contains("  "))
}

/// How many of the first examples the outlines are compared on. At least one.
fn count_compared(examples: &[String]) -> usize {
    let mut bytes = 0;
    let has_room = |example: &&String| {
        bytes += example.len();
        bytes <= BYTES_COMPARED
    };
    examples.iter().take(EXAMPLES_COMPARED).take_while(has_room).count().max(1)
}

impl Form {
    /// `examples` are clean text, the smallest first. `None` if there are none. With
    /// `ends_by_itself`, the reference is known to stop reading without seeing the end of the input.
    pub fn learn(examples: &[String], hints: Hints, ends_by_itself: bool) -> Option<Self> {
        let lines: Vec<Vec<_>> = examples.iter().map(|example| example.lines().collect()).collect();
        let all: Vec<_> = lines.iter().map(Vec::as_slice).collect();
        let compared = all.get(..count_compared(examples))?;
        let has_closing_line = ends_by_itself || have_a_closing_line(compared);
        let with_cost = |outline| {
            let (Self { outline, .. }, _, bits) = Self::fit(outline, compared, &hints)?;
            let misses_the_closing_line = has_closing_line && outline.has(Times::AllBut(0));
            Some((outline, if misses_the_closing_line { f64::INFINITY } else { bits }))
        };
        let mut outlines: Vec<_> = Outline::all_that_fit(compared, &hints.statement.heights)
            .into_iter()
            .filter_map(with_cost)
            .collect();
        outlines.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let (mut form, mut documents, _) =
            outlines.into_iter().find_map(|(outline, _)| Self::fit(outline, &all, &hints))?;
        form.relations = relations::learn(&mut documents, &form.columns);
        form.take_bounds(&hints.statement, &mut documents);
        for column in form.columns.values_mut().filter(|_| hints.statement.speaks_of_primes) {
            column.has_primes = column.seen.iter().all(|text| text.parse().is_ok_and(is_prime));
        }
        form.sources = words::sources(&documents, &form.columns);
        Some(Self {
            evidence: Evidence::of_all(&documents, &form.columns),
            hints,
            ends_by_itself,
            has_loose_lines: examples.iter().any(|example| has_loose_lines(example)),
            ..form
        })
    }

    /// Also returns the examples as it reads them, and the bits that it takes to describe them.
    fn fit(outline: Outline, examples: &[&[&str]], hints: &Hints) -> Option<(Self, Vec<List>, f64)> {
        let cuts: Vec<_> = examples.iter().map(|lines| outline.cut(lines)).collect::<Option<_>>()?;
        let runs_of = |part: usize| cuts.iter().flatten().filter(|run| run.part == part).collect::<Vec<_>>();
        let has_lines = |part: usize| runs_of(part).iter().any(|run| !run.lines.is_empty());
        let line_form = |part: usize| {
            let is_in_a_group = outline.group.as_ref().is_some_and(|(parts, _)| parts.contains(&part));
            let form = has_lines(part).then(|| LineForm::of(part, &runs_of(part), is_in_a_group, hints))?;
            (!is_in_a_group || !matches!(form, LineForm::Mixed(_))).then_some(form)
        };
        let lines = (0..outline.parts.len()).map(line_form).collect::<Option<_>>()?;
        let mut form = Self { outline, lines, ..Self::default() };
        let mut documents: Vec<_> = cuts.iter().map(|runs| form.assemble(runs)).collect::<Option<_>>()?;
        let bits_of_lengths = form.learn_columns(&mut documents)?;
        form.columns.values_mut().for_each(|own| own.has_keywords = are_keywords(&own.seen, &hints.keywords));
        let bits_of_columns: f64 = form.columns.values().map(InputColumn::bits).sum();
        let bits_of_a_part = |(line, times): (&LineForm, &Times)| match line {
            LineForm::Mixed(_) => BITS_FOR_A_MIX,
            LineForm::Row(Size::Free(_)) if *times != Times::Once => BITS_FOR_A_RAGGED_BLOCK,
            _ => BITS_FOR_A_PART,
        };
        let bits_of_parts: f64 = form.lines.iter().zip(&form.outline.parts).map(bits_of_a_part).sum();
        let is_a_block_of_one = |part: &usize| {
            matches!(form.outline.parts[*part], Times::Counted(_))
                && runs_of(*part).iter().all(|run| run.lines.len() == 1)
        };
        let blocks_of_one = (0..form.lines.len()).filter(is_a_block_of_one).count();
        let ignored = form.outline.lacks_of(&hints.statement.heights);
        let bits_of_doubts =
            BITS_FOR_A_BLOCK_OF_ONE * blocks_of_one as f64 + BITS_FOR_AN_IGNORED_HEIGHT * ignored as f64;
        let bits = bits_of_lengths + bits_of_columns + bits_of_parts + bits_of_doubts;
        let oddities = form.outline.oddities();
        // With more oddities than examples to bear them out, almost anything can be explained.
        (oddities <= examples.len()).then_some((form, documents, bits + BITS_FOR_AN_ODDITY * oddities as f64))
    }

    /// Returns the bits that unstated lengths take. `None` if a count is no column of its own.
    fn learn_columns(&mut self, documents: &mut [List]) -> Option<f64> {
        let (mut values, mut counts, mut bits) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new(), 0.0);
        for document in documents.iter_mut() {
            let mut even = BTreeSet::new();
            for (_, size, length) in document.resizable() {
                counts.insert(size.column());
                if matches!(size, Size::Free(_)) || (matches!(size, Size::Even(_)) && even.insert(length)) {
                    values.entry(size.column()).or_default().push(length.to_string());
                    bits += BITS_FOR_AN_UNSTATED_LENGTH;
                }
            }
            for token in document.tokens() {
                values.entry(token.column).or_default().push(token.text.clone());
            }
        }
        let column =
            |values: &Vec<String>| InputColumn::of(&values.iter().map(String::as_str).collect::<Vec<_>>());
        self.columns = values.iter().map(|(id, values)| (*id, column(values))).collect();
        for id in counts {
            let column = self.columns.get_mut(&id)?;
            let is_short = column.seen[0].parse().is_ok_and(|length: usize| length <= LONGEST_COINCIDENCE);
            column.is_count = true;
            bits += match id.slot {
                Slot::Height | Slot::Rounds if !column.is_constant() => BITS_FOR_AN_UNEXPLAINED_HEIGHT,
                Slot::Height | Slot::Rounds if is_short => BITS_FOR_A_COINCIDENCE,
                _ => 0.0,
            };
        }
        Some(bits)
    }

    /// `None` if the input is not of this form.
    pub(super) fn read(&self, input: &[u8]) -> Option<List> {
        self.assemble(&self.outline.cut(&str::from_utf8(input).ok()?.lines().collect::<Vec<_>>())?)
    }

    fn assemble(&self, runs: &[Run]) -> Option<List> {
        let size = |times, column| match times {
            Times::Once => None,
            Times::Counted(count) => Some(Size::Counted(count)),
            Times::ToBlank | Times::AllBut(_) => Some(Size::Free(column)),
        };
        let block = |Run { part, lines, counts }: &Run| {
            let form = &self.lines[*part];
            let items = lines.iter().map(|line| form.read(*part, line, counts)).collect::<Option<_>>()?;
            let size = size(self.outline.parts[*part], ColumnId { part: *part, slot: Slot::Height });
            let size = size.filter(|_| !matches!(form, LineForm::Mixed(_)));
            Some(Piece::List(List { items, joint: Joint::Nothing, size }))
        };
        let mut blocks: Vec<_> = runs.iter().map(block).collect::<Option<_>>()?;
        if let Some((parts, times)) = &self.outline.group {
            let end = blocks.len() - (self.outline.parts.len() - parts.end);
            let rounds = blocks[parts.start..end].chunks(parts.len());
            let items = rounds.map(|round| Piece::List(List::fixed(round.into(), Joint::Nothing))).collect();
            let size = size(*times, ColumnId { part: 0, slot: Slot::Rounds });
            blocks.splice(parts.start..end, [Piece::List(List { items, joint: Joint::Nothing, size })]);
        }
        Some(List::fixed(blocks, Joint::Nothing))
    }

    /// `None` for what must stay as it is: a count or what may be one, a command's name, or the line that closes the input.
    pub(super) fn variable(&self, id: ColumnId) -> Option<&InputColumn> {
        let is_closing = self.outline.has(Times::AllBut(1)) && id.part + 1 == self.outline.parts.len();
        let is_before_a_mix =
            |(part, form): (usize, &LineForm)| part > id.part && matches!(form, LineForm::Mixed(_));
        let may_be_a_count = self.lines.iter().enumerate().any(is_before_a_mix);
        let is_fixed = may_be_a_count || matches!(id.slot, Slot::Argument { word: 0, .. });
        self.columns.get(&id).filter(|column| {
            !(column.is_count || is_fixed || (is_closing && (column.is_constant() || self.ends_by_itself)))
        })
    }

    /// Whether it has a value or a length that no example has, or breaks a relation that they all keep.
    pub fn goes_beyond(&self, input: &[u8]) -> bool {
        let Some(mut document) = self.read(input) else { return true };
        let holds = |id: ColumnId, text: &str| self.columns.get(&id).is_some_and(|column| column.holds(text));
        let length_holds =
            |(_, size, length): &(_, Size, usize)| holds(size.column(), &size.value_for(*length).to_string());
        !document.resizable().iter().all(length_holds)
            || !document.tokens().iter().all(|token| holds(token.column, &token.text))
            || !self.is_sound(&mut document)
            || !relations::hold(&self.relations, &mut document)
            || !self.evidence.covers(&document, &self.columns)
    }

    /// It is of this form, and keeps the relations that the examples show beyond doubt.
    pub(super) fn is_sound(&self, document: &mut List) -> bool {
        let sure: Vec<_> = self.relations.iter().filter(|relation| relation.is_sure()).copied().collect();
        relations::hold(&sure, document) && self.is_well_formed(document)
    }

    pub(super) fn is_well_formed(&self, document: &List) -> bool {
        let text = document.text();
        self.read(text.as_bytes()).is_some()
            && (self.has_loose_lines || !has_loose_lines(&text))
            && !self.has_forbidden_repeats(document)
    }
}
