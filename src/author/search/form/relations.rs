//! Orders that hold in every example: a vertex is at most the number of vertices, or a list is sorted.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::column::{ColumnId, InputColumn, Number, Range, Reach, Slot};
use super::document::List;

/// Fewer observations than this are often chance.
const ENOUGH_TO_BE_SURE: usize = 8;
const ENOUGH_TO_SUSPECT: usize = 2;

pub type Columns = BTreeMap<ColumnId, InputColumn>;

/// Each value of `later` lies on one side of the latest value of `earlier`, which may be the same column.
#[derive(Debug, Clone, Copy)]
pub struct Relation {
    pub earlier: ColumnId,
    pub later: ColumnId,
    /// 1 for above, and -1 for below.
    pub side: i128,
    /// The least distance: 0, or one step.
    gap: i128,
    observations: usize,
    pub is_stated: bool,
}

/// The latest value of each column, as a document is read from its start.
#[derive(Default)]
pub struct Latest(pub BTreeMap<ColumnId, i128>);

/// By how much the values of one column exceeded the latest value of another.
struct Differences {
    least: i128,
    most: i128,
    observations: usize,
}

impl Latest {
    /// Forgets the later parts and this part's row, since those begin anew after this value.
    pub fn note(&mut self, column: ColumnId, value: i128) {
        self.0.retain(|known, _| {
            known.part <= column.part && (known.slot != Slot::Element || known.part < column.part)
        });
        self.0.insert(column, value);
    }
}

impl Relation {
    /// One that the statement gives.
    pub fn stated(smaller: ColumnId, larger: ColumnId, gap: i128) -> Self {
        let (earlier, later, side) =
            if smaller < larger { (smaller, larger, 1) } else { (larger, smaller, -1) };
        Self { earlier, later, side, gap, observations: ENOUGH_TO_BE_SURE, is_stated: true }
    }

    pub fn has_a_ceiling(&self) -> bool {
        self.side < 0 && self.earlier != self.later
    }

    /// 1 if it has the column rise, and -1 if fall.
    pub fn direction_of(&self, column: ColumnId) -> Option<i128> {
        (self.earlier == column && self.later == column).then_some(self.side)
    }

    pub fn is_sure(&self) -> bool {
        self.observations >= ENOUGH_TO_BE_SURE
    }

    /// A list is seldom sorted by chance, even a short one.
    pub fn is_likely(&self) -> bool {
        self.is_sure() || (self.earlier == self.later && 2 * self.observations >= ENOUGH_TO_BE_SURE)
    }

    fn allows(&self, latest: &Latest, value: i128) -> bool {
        latest.0.get(&self.earlier).is_none_or(|earlier| self.side * (value - earlier) >= self.gap)
    }
}

/// What is left of `range` for the next value of `column`. Its ends cross if nothing is.
pub fn narrowed(relations: &[Relation], latest: &Latest, column: ColumnId, mut range: Range) -> Range {
    for relation in relations.iter().filter(|own| own.later == column) {
        match latest.0.get(&relation.earlier) {
            Some(earlier) if relation.side > 0 => range.low = range.low.max(earlier + relation.gap),
            Some(earlier) => range.high = range.high.min(earlier - relation.gap),
            None => {}
        }
    }
    range
}

pub fn learn(documents: &mut [List], columns: &Columns) -> Vec<Relation> {
    let mut differences = BTreeMap::new();
    let is_numeric =
        |id: ColumnId| columns[&id].range.is_some() && (columns[&id].is_count || !columns[&id].is_closed());
    for document in documents {
        let mut latest = Latest::default();
        for token in document.tokens().into_iter().filter(|token| is_numeric(token.column)) {
            let Some(Number(value)) = Number::read(&token.text) else { continue };
            for (earlier, before) in &latest.0 {
                let difference = value - before;
                let first = Differences { least: difference, most: difference, observations: 0 };
                let known = differences.entry((*earlier, token.column)).or_insert(first);
                known.least = known.least.min(difference);
                known.most = known.most.max(difference);
                known.observations += 1;
            }
            latest.note(token.column, value);
        }
    }
    let relation = |((earlier, later), Differences { least, most, observations })| {
        let (side, nearest) = if least >= 0 { (1, least) } else { (-1, -most) };
        let (own, other) = (columns[&later].range?, columns[&earlier].range?);
        // Two columns that never come near each other are merely of different sizes.
        let is_tight =
            earlier == later || nearest <= own.step || (own.low < other.high && other.low < own.high);
        let is_relation = nearest >= 0 && least != most && is_tight && observations >= ENOUGH_TO_SUSPECT;
        is_relation.then_some(Relation {
            earlier,
            later,
            side,
            gap: nearest.min(own.step),
            observations,
            is_stated: false,
        })
    };
    differences.into_iter().filter_map(relation).collect()
}

pub fn hold(relations: &[Relation], document: &mut List) -> bool {
    let mut latest = Latest::default();
    document.tokens().iter().all(|token| {
        let Some(Number(value)) = Number::read(&token.text) else { return true };
        let is_kept =
            relations.iter().filter(|own| own.later == token.column).all(|own| own.allows(&latest, value));
        latest.note(token.column, value);
        is_kept
    })
}

/// Moves each value that breaks a relation to where it does not, if there is such a place.
pub fn restore(relations: &[Relation], document: &mut List, columns: &Columns, reach: Reach, rng: &mut Rng) {
    let mut latest = Latest::default();
    for token in document.tokens() {
        let range = columns.get(&token.column).and_then(|column| column.range_for(reach));
        let Some((Number(mut value), range)) = Number::read(&token.text).zip(range) else { continue };
        let own = || relations.iter().filter(|own| own.later == token.column);
        if !own().all(|relation| relation.allows(&latest, value)) {
            let Range { low, high, step, .. } = narrowed(relations, &latest, token.column, range);
            // A sorted list needs room for its later values.
            let direction = own().find_map(|relation| relation.direction_of(token.column));
            let room = (high - low).max(0) / if direction.is_some() { 4 } else { 1 };
            let distance = rng.i128(0..=room / step) * step;
            let starts_low = direction.map_or_else(|| own().all(|own| own.side > 0), |side| side > 0);
            value = if starts_low { low + distance } else { high - distance };
            token.text = range.write(value);
        }
        latest.note(token.column, value);
    }
}
