//! Simpler inputs of the same form.

use std::collections::BTreeSet;

use super::column::{InputColumn, Number, ONE};
use super::document::List;
use super::learning::Form;
use builtin::chunks_to_remove;

const MOST_LISTS: usize = 12;
const MOST_CUTS: usize = 24;
const MOST_TOKENS: usize = 40;

/// The boldest first.
fn simpler_values(column: &InputColumn, text: &str, is_validated: bool) -> Vec<String> {
    let Some((range, Number(value))) = column.range.zip(Number::read(text)).filter(|_| !column.is_closed())
    else {
        return column.seen.iter().take_while(|seen| *seen != text).take(2).cloned().collect();
    };
    let aim = if is_validated { 0 } else { range.simplest() };
    let distance = value - aim;
    let (one, step) = (ONE * distance.signum(), range.step * distance.signum());
    let slightly = [distance - distance % ONE, distance - distance / 8, distance - step];
    let nearer = [0, one, distance / 10, distance / 2].into_iter().chain(slightly);
    nearer.filter(|nearer| nearer.abs() < distance.abs()).map(|nearer| range.write(aim + nearer)).collect()
}

impl Form {
    /// With no validator, they go no further from the cases than `input` does.
    pub fn simpler(&self, input: &[u8], is_validated: bool) -> Vec<Vec<u8>> {
        let Some(document) = self.read(input) else { return Vec::new() };
        let mut candidates = self.with_shorter_lists(&document, is_validated);
        candidates.extend(self.with_simpler_values(&document, is_validated));
        let stays_within = !is_validated && !self.goes_beyond(input);
        candidates.retain_mut(|candidate| is_validated || self.is_sound(candidate));
        let texts = candidates.iter().map(|candidate| candidate.text().into_bytes());
        texts.filter(|text| !stays_within || !self.goes_beyond(text)).collect()
    }

    fn with_shorter_lists(&self, document: &List, is_validated: bool) -> Vec<List> {
        let (mut shorter, mut columns) = (Vec::new(), BTreeSet::new());
        for (path, size, length) in document.resizable().into_iter().take(MOST_LISTS) {
            let is_first_of_its_column = columns.insert(size.column());
            let seen = self.columns[&size.column()].range.map_or(0, |range| (range.low / ONE) as usize);
            let least = if is_validated { 0 } else { seen.min(length).max(1) };
            let cuts = chunks_to_remove(length).take(MOST_CUTS);
            for cut in cuts.filter(|cut| size.value_for(length - cut.len()) >= least) {
                let mut copy = document.clone();
                copy.resize(&path, is_first_of_its_column && path.len() > 2, &mut |items| {
                    let start = cut.start.min(items.len().saturating_sub(cut.len()));
                    items.drain(start..items.len().min(start + cut.len()));
                });
                shorter.push(copy);
            }
        }
        shorter
    }

    fn with_simpler_values(&self, document: &List, is_validated: bool) -> Vec<List> {
        let (mut original, mut simpler) = (document.clone(), Vec::new());
        let tokens = original.tokens().into_iter().enumerate();
        let values = tokens.filter_map(|(index, token)| {
            Some((index, simpler_values(self.variable(token.column)?, &token.text, is_validated)))
        });
        for (index, texts) in values.filter(|(_, texts)| !texts.is_empty()).take(MOST_TOKENS) {
            for text in texts {
                let mut copy = document.clone();
                copy.tokens()[index].text = text;
                simpler.push(copy);
            }
        }
        simpler
    }
}
