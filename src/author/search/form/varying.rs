//! Making a new input from a known one: its values and lengths vary, and its structure stays.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::column::{InputColumn, Number, ONE, Range, Reach, Slot};
use super::document::{List, Piece, Size, Token};
use super::learning::Form;
use super::relations;

const MOST_STEPS: usize = 4;
const LONGEST_LIST: usize = 256;
/// A case should be small enough for a person to read.
const MOST_TOKENS: usize = 2000;

struct Varying<'f> {
    form: &'f Form,
    rng: &'f mut Rng,
    reach: Reach,
}

impl Form {
    /// `None` if this try gave no input of the form.
    pub fn vary(&self, parent: &[u8], rng: &mut Rng, reach: Reach) -> Option<Vec<u8>> {
        let (mut document, mut varying) = (self.read(parent)?, Varying { form: self, rng, reach });
        for _ in 0..varying.rng.usize(1..=MOST_STEPS) {
            varying.step(&mut document);
        }
        let ignores_relations = reach == Reach::Far && rng.bool();
        let mut kept = if ignores_relations { Vec::new() } else { self.relations.clone() };
        kept.retain(|own| (reach == Reach::Within || own.is_sure()) && self.variable(own.later).is_some());
        relations::restore(&kept, &mut document, &self.columns, reach, rng);
        let text = document.text().into_bytes();
        let is_allowed = match reach {
            Reach::Within => !self.goes_beyond(&text),
            Reach::Beyond => self.is_sound(&mut document),
            Reach::Far => self.read(&text).is_some(),
        };
        (is_allowed && document.tokens().len() <= MOST_TOKENS).then_some(text)
    }
}

impl Varying<'_> {
    fn step(&mut self, document: &mut List) {
        match self.rng.u8(..10) {
            0..=2 if !document.resizable().is_empty() => self.resize(document),
            3 => self.reorder(document),
            4 => document.tokens().into_iter().for_each(|token| self.redraw(token)),
            _ => self.change_values(document),
        }
    }

    fn redraw(&mut self, token: &mut Token) {
        if let Some(column) = self.form.variable(token.column) {
            token.text = column.draw(self.rng, &token.text, self.reach, &self.form.hints.constants);
        }
    }

    /// Each column is as likely as any other, however many tokens it has.
    fn change_values(&mut self, document: &mut List) {
        let mut tokens = document.tokens();
        let columns: BTreeSet<_> = tokens.iter().map(|token| token.column).collect();
        let variable: Vec<_> = columns.into_iter().filter(|&id| self.form.variable(id).is_some()).collect();
        let Some(column) = self.rng.choice(variable) else { return };
        tokens.retain(|token| token.column == column);
        let (one, other) = (self.rng.usize(..tokens.len()), self.rng.usize(..tokens.len()));
        match self.rng.u8(..8) {
            0 | 1 => tokens.into_iter().for_each(|token| self.redraw(token)),
            2 => self.fill_from_a_few(tokens),
            3 if one != other => {
                let text = tokens[other].text.clone();
                tokens[other].text = std::mem::replace(&mut tokens[one].text, text);
            }
            4 if one != other => tokens[one].text = tokens[other].text.clone(),
            5 => tokens.into_iter().for_each(|token| {
                if self.rng.u8(..4) == 0 {
                    self.redraw(token);
                }
            }),
            _ => self.redraw(tokens[one]),
        }
    }

    /// So that there are ties, and rows of one value. The first of the few is the commonest.
    fn fill_from_a_few(&mut self, tokens: Vec<&mut Token>) {
        let mut few = vec![tokens[0].clone(); self.rng.usize(1..=3)];
        few.iter_mut().for_each(|token| self.redraw(token));
        for token in tokens {
            let among = self.rng.usize(1..=few.len());
            token.text.clone_from(&few[self.rng.usize(..among)].text);
        }
    }

    fn reorder(&mut self, document: &mut List) {
        let Some((path, ..)) = self.rng.choice(document.resizable()) else { return };
        let items = &mut document.at(&path).items;
        let key = |item: &Piece| {
            item.clone().tokens().first().map(|token| (Number::read(&token.text), token.text.clone()))
        };
        match self.rng.u8(..3) {
            0 => items.sort_by_cached_key(key),
            1 => items.reverse(),
            _ => self.rng.shuffle(items),
        }
    }

    fn resize(&mut self, document: &mut List) {
        let mut lists = document.resizable();
        let columns: BTreeSet<_> = lists.iter().map(|(_, size, _)| size.column()).collect();
        let column = self.rng.choice(columns);
        lists.retain(|(_, size, _)| Some(size.column()) == column);
        let Some((path, size, length)) = self.rng.choice(lists) else { return };
        let room = length.max(1) * MOST_TOKENS / document.tokens().len().max(1);
        let count = self.new_length(&self.form.columns[&size.column()], size.value_for(length));
        let wanted = size.length_for(count).min(room);
        let (place, redraws) = (self.rng.f64(), self.rng.u8(..4) > 0);
        let as_a_grid = matches!(size, Size::Free(_)) && size.column().slot == Slot::Width && self.rng.bool();
        document.resize(&path, as_a_grid, &mut |items| {
            let at = (place * items.len() as f64) as usize;
            let removed = length.saturating_sub(wanted).min(items.len());
            let start = at.min(items.len() - removed);
            items.drain(start..start + removed);
            for _ in length..wanted {
                let model = if redraws { self.rng.choice(items.iter()) } else { items.get(at) };
                let Some(mut copy) = model.cloned() else { return };
                copy.tokens().into_iter().filter(|_| redraws).for_each(|token| self.redraw(token));
                items.insert(at, copy);
            }
        });
    }

    fn new_length(&mut self, column: &InputColumn, current: usize) -> usize {
        let Some(range) = column.range else { return current };
        let ends = |range: Range| ((range.low.max(0) / ONE) as usize, (range.high / ONE) as usize);
        let ((low, high), (stated_low, stated_high)) = (ends(range), ends(column.stated.unwrap_or(range)));
        let (least, most) = match self.reach {
            Reach::Beyond if column.stated.is_some() => (stated_low, stated_high.min(2 * high + 2)),
            // A length that never varies in the cases may be part of the problem, as the 9 of a sudoku is.
            Reach::Beyond if column.is_settled() => (low, high),
            Reach::Within => (low, high),
            Reach::Beyond => (low.min(1), 2 * high + 2),
            Reach::Far => (0, LONGEST_LIST),
        };
        let constant = self.rng.choice(&self.form.hints.constants);
        let constant = constant.map_or(0, |constant| (constant.0.abs() / ONE).min(1 << 20) as usize);
        let wanted = match self.rng.u8(..12) {
            0 | 1 => self.rng.usize(0..=2),
            2 | 3 => current.saturating_sub(1),
            4 | 5 => current + 1,
            6 if constant < most => constant + self.rng.usize(0..=1),
            7 => self.rng.usize(least..=most.min(LONGEST_LIST).max(least)),
            _ => self.rng.usize(1..=12),
        };
        wanted.clamp(least, most)
    }
}
