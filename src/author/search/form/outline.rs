//! How an input's lines fall into parts: single lines, blocks, and a group of those that repeats.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;

use super::column::ColumnId;
use super::document::Count;

const MOST_PARTS: usize = 8;
const MOST_OUTLINES: usize = 1500;
/// A count stands among the first few words of its line.
const COUNTS_IN_A_LINE: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Times {
    Once,
    Counted(Count),
    ToBlank,
    /// To the end, but for so many lines.
    AllBut(usize),
}

#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub parts: Vec<Times>,
    /// The parts that repeat together, and how often.
    pub group: Option<(std::ops::Range<usize>, Times)>,
}

/// The lines of one part, once.
#[derive(Clone)]
pub struct Run<'t> {
    pub part: usize,
    pub lines: &'t [&'t str],
    /// The whole numbers of the single lines before it, the nearest last.
    pub counts: Vec<(ColumnId, usize)>,
}

struct Cutter<'t> {
    rest: &'t [&'t str],
    runs: Vec<Run<'t>>,
    counts: Vec<(ColumnId, usize)>,
}

pub fn count_of(counts: &[(ColumnId, usize)], column: ColumnId) -> Option<usize> {
    counts.iter().find(|(own, _)| *own == column).map(|(_, count)| *count)
}

impl Cutter<'_> {
    fn take(&mut self, part: usize, times: Times) -> Option<()> {
        let length = match times {
            Times::Once => 1,
            Times::Counted(count) => count.length_for(count_of(&self.counts, count.by)?)?,
            Times::ToBlank => self.rest.iter().position(|line| line.is_empty()).filter(|&at| at > 0)?,
            Times::AllBut(others) => self.rest.len().checked_sub(others)?,
        };
        let (lines, rest) = self.rest.split_at_checked(length)?;
        self.runs.push(Run { part, lines, counts: self.counts.clone() });
        self.rest = rest;
        if times == Times::Once {
            let words = lines[0].split_whitespace().take(COUNTS_IN_A_LINE).enumerate();
            self.counts.retain(|(column, _)| column.part != part);
            let count = |(word, text): (_, &str)| Some((ColumnId::word(part, word), text.parse().ok()?));
            self.counts.extend(words.filter_map(count));
        }
        Some(())
    }
}

impl Outline {
    /// `None` unless it accounts for every line.
    pub fn cut<'t>(&self, lines: &'t [&'t str]) -> Option<Vec<Run<'t>>> {
        self.cut_start(lines).filter(|cutter| cutter.rest.is_empty()).map(|cutter| cutter.runs)
    }

    /// Counts that serve twice, or are not the length itself. Each is rarer than a number that fits by chance.
    pub fn oddities(&self) -> usize {
        let all = self.parts.iter().chain(self.group.iter().map(|(_, times)| times));
        let count = |times: &Times| if let Times::Counted(count) = *times { Some(count) } else { None };
        let counts: Vec<_> = all.filter_map(count).collect();
        let distinct: BTreeSet<_> = counts.iter().map(|count| count.by).collect();
        counts.len() - distinct.len() + counts.iter().filter(|count| !count.is_plain()).count()
    }

    /// Whether a part or the group repeats in this way.
    pub fn has(&self, times: Times) -> bool {
        self.parts.contains(&times) || self.group.as_ref().is_some_and(|(_, own)| *own == times)
    }

    /// How many of `counts` it does not have in their order.
    pub fn lacks_of(&self, counts: &[Count]) -> usize {
        let of_the_group = self.group.iter().map(|(_, times)| *times);
        let mut left = &of_the_group.chain(self.parts.iter().copied()).collect_vec()[..];
        let is_lacking = |count: &&Count| {
            let place = left.iter().position(|times| *times == Times::Counted(**count));
            left = &left[place.map_or(0, |place| place + 1)..];
            place.is_none()
        };
        counts.iter().filter(is_lacking).count()
    }

    fn cut_start<'t>(&self, lines: &'t [&'t str]) -> Option<Cutter<'t>> {
        let mut cutter = Cutter { rest: lines, runs: Vec::new(), counts: Vec::new() };
        let (group, times) = self.group.clone().unwrap_or((0..0, Times::Once));
        let take_all = |cutter: &mut Cutter, mut parts: std::ops::Range<usize>| {
            parts.try_for_each(|part| cutter.take(part, self.parts[part]))
        };
        take_all(&mut cutter, 0..group.start)?;
        match times {
            // A group starts with a single line, so each round takes at least one.
            Times::Counted(Count { by, .. }) => {
                (0..count_of(&cutter.counts, by)?).try_for_each(|_| take_all(&mut cutter, group.clone()))?
            }
            Times::AllBut(others) => {
                while cutter.rest.len() > others {
                    take_all(&mut cutter, group.clone())?;
                }
            }
            Times::Once | Times::ToBlank => {}
        }
        take_all(&mut cutter, group.end..self.parts.len())?;
        Some(cutter)
    }

    /// Those that account for all of `examples`, the shortest first. `stated` are counts that the statement gives.
    pub fn all_that_fit(examples: &[&[&str]], stated: &[Count]) -> Vec<Self> {
        let (mut fitting, mut to_extend) = (Vec::new(), VecDeque::from([Self::default()]));
        for _ in 0..MOST_OUTLINES {
            let Some(outline) = to_extend.pop_front() else { break };
            let cutters: Option<Vec<_>> = examples.iter().map(|lines| outline.cut_start(lines)).collect();
            let Some(cutters) = cutters else { continue };
            if cutters.iter().all(|cutter| cutter.rest.is_empty()) {
                fitting.push(outline);
                continue;
            }
            let mut counts: Vec<_> = cutters[0].counts.iter().map(|(column, _)| *column).collect();
            counts.retain(|&column| cutters.iter().all(|cutter| count_of(&cutter.counts, column).is_some()));
            let fits = |outline: &Self| examples.iter().all(|lines| outline.cut(lines).is_some());
            fitting.extend(outline.repeated(&counts).into_iter().filter(fits));
            let varies = |by: &ColumnId| !cutters.iter().map(|own| count_of(&own.counts, *by)).all_equal();
            let rare = counts.iter().copied().filter(varies).flat_map(Count::rare);
            fitting.extend(rare.map(|count| outline.followed_by(Times::Counted(count))).filter(fits));
            let mut longer = outline.extended(&counts);
            let unusual = stated.iter().filter(|own| !own.is_plain() && **own != Count::one_less(own.by));
            let unused = unusual.map(|&own| Times::Counted(own)).filter(|&own| !outline.has(own));
            longer.extend(unused.map(|times| outline.followed_by(times)));
            to_extend.extend(longer.into_iter().filter(|own| own.is_promising(examples)));
        }
        fitting
    }

    /// It starts every example, and if its last part is counted, that has lines and they are alike.
    fn is_promising(&self, examples: &[&[&str]]) -> bool {
        let last_runs: Option<Vec<_>> =
            examples.iter().map(|lines| self.cut_start(lines)?.runs.pop()).collect();
        let Some(runs) = last_runs else { return false };
        let are_alike = |run: &Run| {
            let lines: Vec<Vec<_>> = run.lines.iter().map(|line| line.split_whitespace().collect()).collect();
            let is_a_number =
                |words: &Vec<&str>| matches!(words[..], [only] if only.parse::<u64>().is_ok() && only != "0");
            let has_stray_count = lines.iter().any(is_a_number) && lines.iter().any(|words| words.len() > 1);
            !has_stray_count || self.parts.len() == 2
        };
        !matches!(self.parts.last(), Some(Times::Counted(_)))
            || (runs.iter().any(|run| !run.lines.is_empty()) && runs.iter().all(are_alike))
    }

    fn extended(&self, counts: &[ColumnId]) -> Vec<Self> {
        let is_used = |by: &ColumnId| self.parts.contains(&Times::Counted(Count::plain(*by)));
        let mut counts: Vec<_> = counts.iter().rev().copied().collect();
        counts.sort_by_key(is_used);
        let counted = [Count::plain, Count::one_less]
            .into_iter()
            .flat_map(|count| counts.iter().map(move |&by| Times::Counted(count(by))));
        let all = counted.chain([Times::Once, Times::ToBlank, Times::AllBut(0), Times::AllBut(1)]);
        let is_after_the_end = matches!(self.parts.last(), Some(Times::AllBut(_)));
        let allowed =
            all.filter(|times| self.parts.len() < MOST_PARTS && (!is_after_the_end || *times == Times::Once));
        allowed.map(|times| self.followed_by(times)).collect()
    }

    fn followed_by(&self, times: Times) -> Self {
        Self { parts: [&self.parts[..], &[times]].concat(), group: None }
    }

    /// With its last parts as a group: counted by the first line, or up to the end, or up to a closing line.
    fn repeated(&self, counts: &[ColumnId]) -> Vec<Self> {
        let end = self.parts.len();
        let can_start = |start: usize| end >= start + 2 && self.parts[start] == Times::Once;
        let with = |start, times, closing: &[Times]| Self {
            parts: [&self.parts, closing].concat(),
            group: Some((start..end, times)),
        };
        let counted = counts.iter().filter(|by| by.part == 0 && can_start(1));
        let mut outlines: Vec<_> =
            counted.map(|&by| with(1, Times::Counted(Count::plain(by)), &[])).collect();
        if can_start(0) {
            outlines.extend([with(0, Times::AllBut(0), &[]), with(0, Times::AllBut(1), &[Times::Once])]);
        }
        outlines
    }
}
