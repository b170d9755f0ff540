//! How alike two works are, against how alike their classmates are to them.

use super::fingerprints::Fingerprints;
use super::index::{FULL_WEIGHT, Index};
use super::pairs::DEFAULT_MIN_SCORE;

/// A work with fewer phrases, some ten lines, has its scores reduced: there are few ways to write it.
const FEWEST_PHRASES: f64 = 40.0;
/// The weight of stretches, some fifty lines, that a work is taken to have at least.
const FEWEST_STRETCHES: u32 = 400 * FULL_WEIGHT;
/// A work this many times larger than another contains many of its phrases by chance.
const WIDEST_SIZE_RATIO: u32 = 4;

/// A work that is nearer than this to its whole class holds code that all were given, or had to write.
const LEAST_REACH: f64 = 0.2;
/// The share of its classmates that lie within a work's reach. A ring of copies must be larger to pass for the class.
const WITHIN_REACH: f64 = 0.9;
/// Fewer classmates tell nothing of what is usual, and may be just the teacher's suspects.
const FEWEST_CLASSMATES: usize = 5;
const MOST_CLASSMATES: usize = 200;

pub struct Likeness<'a> {
    prints: &'a [Fingerprints],
    phrases: Index,
    stretches: Index,
    /// For each work, from 0 for an empty one to 1 for one that is long enough to be evidence.
    substance: Vec<f64>,
    /// For each work, the distance within which nearly all its classmates lie, up to [`LEAST_REACH`].
    reach: Vec<f64>,
}

impl<'a> Likeness<'a> {
    pub fn new(prints: &'a [Fingerprints]) -> Self {
        let substance = |own: &Fingerprints| (own.phrases.len() as f64 / FEWEST_PHRASES).sqrt().min(1.0);
        let unscaled = Self {
            prints,
            phrases: Index::new(&Vec::from_iter(prints.iter().map(|own| &*own.phrases))),
            stretches: Index::new(&Vec::from_iter(prints.iter().map(|own| &*own.stretches))),
            substance: prints.iter().map(substance).collect(),
            reach: Vec::new(),
        };
        Self { reach: unscaled.reach_of_each(), ..unscaled }
    }

    /// Each later work that shares a phrase with `left`, and their likeness from 0 to 1.
    pub fn with_later(&self, left: usize) -> impl Iterator<Item = (usize, f64)> {
        self.distances_to_later(left).filter_map(move |(right, distance)| {
            let scaled = self.scaled(distance?, left, right);
            Some((right, (1.0 - scaled) * self.substance[left].min(self.substance[right])))
        })
    }

    /// Code that the whole class holds shrinks every distance in one ratio, which this undoes.
    fn scaled(&self, distance: f64, left: usize, right: usize) -> f64 {
        let reach = self.reach[left].min(self.reach[right]);
        if reach > 0.0 {
            (distance * (LEAST_REACH / reach)).min(1.0)
        } else if self.prints[left].phrases == self.prints[right].phrases {
            distance
        } else {
            // Everyone holds all of one of them, as they do an untouched skeleton.
            distance.max(LEAST_REACH)
        }
    }

    fn reach_of_each(&self) -> Vec<f64> {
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
        distances.into_iter().map(reach_among).collect()
    }

    /// `None` for a work that shares no phrase with it.
    fn distances_to_later(&self, left: usize) -> impl Iterator<Item = (usize, Option<f64>)> {
        let shared =
            self.phrases.shared_with_later(left).into_iter().zip(self.stretches.shared_with_later(left));
        (left + 1..).zip(shared).map(move |(right, (phrases, stretches))| {
            (right, (phrases > 0).then(|| self.distance(phrases, stretches, [left, right])))
        })
    }

    /// Both shares are of the smaller work, so that padding a copy does not hide it. Phrases find a small
    /// program under heavy disguise; stretches close part of the remaining gap, and find a copied part
    /// of a large one.
    fn distance(&self, shared_phrases: u32, shared_stretches: u32, [left, right]: [usize; 2]) -> f64 {
        let (phrases, stretches) = (&self.phrases.totals, &self.stretches.totals);
        let (smaller, larger) = (phrases[left].min(phrases[right]), phrases[left].max(phrases[right]));
        let phrase_share = f64::from(shared_phrases) / f64::from(smaller.max(larger / WIDEST_SIZE_RATIO));
        let stretch_weight = stretches[left].min(stretches[right]).max(FEWEST_STRETCHES);
        let stretch_share = f64::from(shared_stretches) / f64::from(stretch_weight);
        (1.0 - phrase_share) * (1.0 - stretch_share)
    }
}

fn reach_among(mut distances: Vec<f64>) -> f64 {
    if distances.len() < FEWEST_CLASSMATES {
        return LEAST_REACH;
    }
    let place = (WITHIN_REACH * (distances.len() - 1) as f64).round() as usize;
    distances.select_nth_unstable_by(place, f64::total_cmp).1.min(LEAST_REACH)
}
