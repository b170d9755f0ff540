//! How alike two works are, against how alike their classmates are to them.

use super::fingerprints::Fingerprints;
use super::index::{FULL_WEIGHT, Index};
use super::pairs::DEFAULT_MIN_SCORE;
use super::spread::{LEAST_REACH, Spread};

/// A work with fewer phrases, some ten lines, has its scores reduced: there are few ways to write it.
const FEWEST_PHRASES: f64 = 38.0;
/// The weight of stretches, some fifty lines, that a work is taken to have at least.
const FEWEST_STRETCHES: u32 = 400 * FULL_WEIGHT;
/// Lines added to a work's own, so that a few shared ones count for little.
const IMAGINED_LINES: usize = 10;
/// A work this many times larger than another contains many of its phrases by chance.
const WIDEST_SIZE_RATIO: u32 = 4;
/// A sample of this many tells what is usual.
const MOST_CLASSMATES: usize = 200;

pub struct Likeness<'a> {
    prints: &'a [Fingerprints],
    phrases: Index,
    stretches: Index,
    lines: Index,
    /// For each work, from 0 for an empty one to 1 for one that is long enough to be evidence.
    substance: Vec<f64>,
    spreads: Vec<Spread>,
}

impl<'a> Likeness<'a> {
    pub fn new(prints: &'a [Fingerprints]) -> Self {
        let substance = |own: &Fingerprints| (own.phrases.len() as f64 / FEWEST_PHRASES).sqrt().min(1.0);
        let by_share_of_class = |of: fn(&Fingerprints) -> &[u32]| {
            let prints = Vec::from_iter(prints.iter().map(of));
            let class_size = prints.iter().filter(|own| !own.is_empty()).count();
            Index::new(&prints, |holders| weight_of_run(holders, class_size))
        };
        let unscaled = Self {
            prints,
            phrases: by_share_of_class(|own| &own.phrases),
            stretches: by_share_of_class(|own| &own.stretches),
            lines: Index::new(&Vec::from_iter(prints.iter().map(|own| &*own.lines)), weight_of_line),
            substance: prints.iter().map(substance).collect(),
            spreads: Vec::new(),
        };
        let spreads = unscaled.distances_to_classmates().into_iter().map(Spread::new).collect();
        Self { spreads, ..unscaled }
    }

    /// Each later work that shares a phrase with `left`, and their likeness from 0 to 1.
    pub fn with_later(&self, left: usize) -> impl Iterator<Item = (usize, f64)> {
        self.distances_to_later(left).filter_map(move |(right, distance)| {
            let scaled = self.scaled(distance?, left, right);
            Some((right, (1.0 - scaled) * self.substance[left].min(self.substance[right])))
        })
    }

    fn scaled(&self, distance: f64, left: usize, right: usize) -> f64 {
        let scale = self.spreads[left].scale_with(self.spreads[right]);
        if scale > 0.0 {
            (distance / scale).min(1.0)
        } else if self.prints[left].phrases == self.prints[right].phrases {
            distance
        } else {
            // Everyone holds all of one of them, as they do an untouched skeleton.
            distance.max(LEAST_REACH)
        }
    }

    fn distances_to_classmates(&self) -> Vec<Vec<f64>> {
        let counts = |work: &usize| self.substance[*work] >= DEFAULT_MIN_SCORE;
        let classmates: Vec<usize> = (0..self.prints.len()).filter(counts).take(MOST_CLASSMATES).collect();
        let mut distances = vec![Vec::new(); self.prints.len()];
        for &left in &classmates {
            for (right, distance) in self.distances_to_later(left).filter(|(right, _)| counts(right)) {
                let distance = distance.unwrap_or(1.0);
                distances[right].push(distance);
                if classmates.binary_search(&right).is_ok() {
                    distances[left].push(distance);
                }
            }
        }
        distances
    }

    /// `None` for a work that shares no phrase with it.
    fn distances_to_later(&self, left: usize) -> impl Iterator<Item = (usize, Option<f64>)> {
        let [phrases, stretches, lines] =
            [&self.phrases, &self.stretches, &self.lines].map(|index| index.shared_with_later(left));
        (left + 1..self.prints.len()).enumerate().map(move |(place, right)| {
            let shared = [phrases[place], stretches[place], lines[place]];
            (right, (phrases[place] > 0).then(|| self.distance(shared, left, right)))
        })
    }

    /// Each share is of the smaller work, so that padding a copy does not hide it. Phrases find a small program
    /// under heavy disguise. Stretches and rare lines each close part of the remaining gap, and find a copied part
    /// of a large one.
    fn distance(&self, shared: [u32; 3], left: usize, right: usize) -> f64 {
        let (own, other) = (self.phrases.totals[left], self.phrases.totals[right]);
        let phrases = own.min(other).max(own.max(other) / WIDEST_SIZE_RATIO);
        let stretches = self.stretches.totals[left].min(self.stretches.totals[right]).max(FEWEST_STRETCHES);
        let lines = self.prints[left].lines.len().min(self.prints[right].lines.len()) + IMAGINED_LINES;
        let wholes = [phrases, stretches, lines as u32 * FULL_WEIGHT];
        let gap = |kind: usize| f64::from(wholes[kind] - shared[kind]);
        let whole = |kind: usize| f64::from(wholes[kind]);
        gap(0) * gap(1) * gap(2) / (whole(0) * whole(1) * whole(2))
    }
}

/// What much of the class wrote is weak evidence, but never none: it may be one widely shared copy.
/// A pair's own two holders are not counted, and ten imagined works steady the share in a small class.
fn weight_of_run(holders: usize, class_size: usize) -> u32 {
    let share_of_others = holders.saturating_sub(2) as f64 / (class_size as f64 + 10.0);
    (f64::from(FULL_WEIGHT) * (1.0 - 0.85 * share_of_others.sqrt())).round() as u32
}

/// It falls to nothing at six holders: only a line that few wrote says more than its runs do.
fn weight_of_line(holders: usize) -> u32 {
    let others = (holders as u32 - 1).max(1);
    FULL_WEIGHT / others.saturating_mul(others)
}
