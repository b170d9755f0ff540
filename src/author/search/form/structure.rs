//! Giving [filled](super::filling) values what holds between them in the examples: a graph, a wall, or known names.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::column::{ColumnId, Number, ONE, Range, Slot};
use super::document::{Count, List, Size};
use super::evidence::Oddity;
use super::filling::Tokens;
use super::graphs::Graph;
use super::growing::Growing;
use super::line::LineForm;
use super::outline::Times;
use super::relations::{self, Latest, Relation};
use super::words::{self, Words};

impl Growing<'_> {
    /// `None` if the lengths allow no such graph.
    pub fn make_a_graph(&mut self, part: usize, tokens: &mut Tokens, singles: &Latest) -> Option<()> {
        let ends = [0, 1].map(|word| ColumnId::word(part, word));
        let graph = tokens.get(&ends[0]).and_then(|lines| self.graph_of(ends, lines.len(), singles));
        let Some((graph, first)) = graph else { return Some(()) };
        let drawn = graph.draw(self.rng)?;
        for (end, id) in ends.iter().enumerate() {
            for (token, edge) in tokens.get_mut(id)?.iter_mut().zip(&drawn) {
                token.text = (first + edge[end] as i128).to_string();
            }
        }
        // Any other order would undo the graph.
        self.relations.retain(|own| !ends.contains(&own.later) || [own.earlier, own.later] == ends);
        Some(())
    }

    /// The two columns are a graph's edges if they are a tree in each example, or have one ceiling. Also returns the
    /// number of the first vertex.
    fn graph_of(&mut self, ends: [ColumnId; 2], edges: usize, singles: &Latest) -> Option<(Graph, i128)> {
        let (form, part) = (self.form, ends[0].part);
        let Times::Counted(count) = form.outline.parts[part] else { return None };
        let range_of =
            |id| form.variable(id).and_then(|own| own.stated.or(own.range)).filter(|own| own.step == ONE);
        let (from, to) = (range_of(ends[0])?, range_of(ends[1])?);
        let first = from.low.min(to.low) / ONE;
        let shows = |oddity| form.evidence.shows(part, oddity);
        let is_a_tree = count == Count::one_less(count.by) && !shows(Oddity::Cycle) && !shows(Oddity::Split);
        let vertices = if is_a_tree {
            edges as i128 + 1
        } else {
            let is_ordered =
                self.relations.iter().any(|own| [own.earlier, own.later] == ends && own.is_stated);
            let last = self.ceiling(ends[1], to, singles)?;
            let other = self.ceiling(ends[0], from, singles).or(is_ordered.then_some(last))?;
            (self.is_careful || form.is_of_a_pair(ends[0]) || self.rng.bool())
                .then_some(last.max(other) - first + 1)?
        };
        if !(0..=1).contains(&first) || !singles.0.contains_key(&count.by) {
            return None;
        }
        let statement = &form.hints.statement;
        let may_be_connected = statement.promises_connection || (self.is_careful && self.rng.bool());
        let graph = Graph {
            vertices: vertices.try_into().unwrap_or(0),
            edges,
            is_connected: is_a_tree || (may_be_connected && !shows(Oddity::Split)),
            is_simple: !shows(Oddity::RepeatedPair) && (self.is_careful || statement.forbids_equal_pairs),
            has_loops: form.evidence.shows_a_tie(ends[0], ends[1]),
        };
        Some((graph, first))
    }

    /// The column's highest value, if a single number of this input sets it.
    fn ceiling(&self, id: ColumnId, range: Range, singles: &Latest) -> Option<i128> {
        let sets_it = |own: &Relation| {
            own.later == id && own.has_a_ceiling() && own.is_sure() && singles.0.contains_key(&own.earlier)
        };
        let left = relations::narrowed(&self.relations, singles, id, range.with_ends(0, i128::MAX));
        self.relations.iter().any(sets_it).then_some(left.high / ONE)
    }

    /// Keeps a wall that each example has around it, and its symmetry.
    pub fn make_a_table(&mut self, part: usize, tokens: &mut Tokens) {
        let (id, form) = (ColumnId { part, slot: Slot::Element }, self.form);
        let (LineForm::Row(size) | LineForm::Characters(size)) = &form.lines[part] else { return };
        let (Some(cells), Some(&value)) = (tokens.get_mut(&id), self.sizes.get(&size.column())) else {
            return;
        };
        let is_one_table = form.outline.parts[part] != Times::Once && form.outline.group.is_none();
        let width = size.length_for(value);
        if !is_one_table || matches!(size, Size::Free(_)) || !self.is_careful || width == 0 {
            return;
        }
        let (height, shows) = (cells.len() / width, |oddity| form.evidence.shows(part, oddity));
        let on_the_border =
            form.columns[&id].seen.iter().filter(|sign| shows(Oddity::OnTheBorder(sign.to_string())));
        let wall = on_the_border.exactly_one().ok();
        let is_symmetric = width == height && !shows(Oddity::Asymmetry);
        for (y, x) in (0..height).cartesian_product(0..width) {
            cells[y * width + x].text = match wall {
                Some(wall) if x == 0 || y == 0 || x + 1 == width || y + 1 == height => wall.clone(),
                _ if is_symmetric && x == y && !shows(Oddity::FilledDiagonal) => "0".into(),
                _ if is_symmetric && x < y => cells[x * width + y].text.clone(),
                _ => continue,
            };
        }
    }

    /// Two values of a line that are out of order, as an interval's ends, change places. That keeps their range.
    pub fn order_pairs(&self, tokens: &mut Tokens) {
        for own in
            self.relations.iter().filter(|own| own.earlier.part == own.later.part && own.earlier != own.later)
        {
            let limits = [own.earlier, own.later]
                .map(|id| self.form.columns[&id].stated.map(|own| (own.low, own.high)));
            let are_alike = limits[0] == limits[1] && !self.sizes.contains_key(&own.earlier);
            let Some(mut later) = tokens.remove(&own.later) else { continue };
            let earlier = tokens.get_mut(&own.earlier).filter(|own| are_alike && own.len() == later.len());
            for (first, second) in earlier.into_iter().flatten().zip(&mut later) {
                if Number::read(&first.text).cmp(&Number::read(&second.text)) as i128 == own.side {
                    std::mem::swap(&mut first.text, &mut second.text);
                }
            }
            tokens.insert(own.later, later);
        }
    }

    /// Two such words in a row differ, where there is a choice.
    pub fn name_known_words(&mut self, document: &mut List) {
        if self.form.sources.is_empty() {
            return;
        }
        let mut known = Words::new();
        words::gather(document, &mut known);
        let known: BTreeMap<_, _> =
            known.into_iter().map(|(id, words)| (id, Vec::from_iter(words))).collect();
        let mut place = 0;
        for token in document.tokens() {
            let Some(choices) = self.form.sources.get(&token.column).and_then(|source| known.get(source))
            else {
                continue;
            };
            place = (place + self.rng.usize(1..choices.len().max(2))) % choices.len();
            token.text.clone_from(&choices[place]);
        }
    }
}
