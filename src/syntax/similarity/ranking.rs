//! Scores every pair of works and keeps the best.

use super::fingerprints::Fingerprints;
use super::index::{FULL_WEIGHT, Index};
use super::pairs::{Alike, Pair, RankOptions};
use base::parallel;

/// A work with fewer phrases, some ten lines, has its scores reduced: there are few ways to write it.
const FEWEST_PHRASES: f64 = 40.0;
/// The weight of stretches, some fifty lines, that a work is taken to have at least.
const FEWEST_STRETCHES: u32 = 400 * FULL_WEIGHT;
/// A work this many times larger than another contains many of its phrases by chance.
const WIDEST_SIZE_RATIO: u32 = 4;

/// How much one work holds.
struct Size {
    phrase_weight: u32,
    stretch_weight: u32,
    /// From 0 for an empty work to 1 for one that is long enough to be evidence.
    substance: f64,
}

/// They have no passages yet.
pub fn best_pairs(prints: Vec<Fingerprints>, teams: &[usize], options: &RankOptions) -> Alike {
    let (phrases, stretches): (Vec<_>, Vec<_>) =
        prints.into_iter().map(|prints| (prints.phrases, prints.stretches)).unzip();
    let phrase_counts: Vec<usize> = phrases.iter().map(|phrases| phrases.len()).collect();
    let (phrases, stretches) = (Index::new(phrases), Index::new(stretches));
    let size_of = |work: usize| Size {
        phrase_weight: phrases.totals[work],
        stretch_weight: stretches.totals[work],
        substance: (phrase_counts[work] as f64 / FEWEST_PHRASES).sqrt().min(1.0),
    };
    let sizes: Vec<Size> = (0..teams.len()).map(size_of).collect();

    let stripes: Vec<usize> = (0..options.jobs.min(teams.len()).max(1)).collect();
    let best_of_stripes = parallel::map(&stripes, options.jobs, |&first| {
        let (mut best, mut total) = (Vec::new(), 0);
        // Pairs come in the order that breaks ties, so a newcomer must beat the last one kept.
        let mut to_beat = f64::NEG_INFINITY;
        for left in (first..teams.len()).step_by(stripes.len()) {
            let shared = phrases.shared_with_later(left).into_iter().zip(stretches.shared_with_later(left));
            for (right, (shared_phrases, shared_stretches)) in (left + 1..).zip(shared) {
                if shared_phrases > 0 && teams[left] != teams[right] {
                    let score = score(shared_phrases, shared_stretches, &sizes[left], &sizes[right]);
                    total += usize::from(score >= options.min_score);
                    if score >= options.min_score && score > to_beat {
                        best.push(Pair { left, right, score, passages: Vec::new() });
                    }
                }
            }
            if best.len() / 2 > options.top {
                keep_best(&mut best, options.top);
                to_beat = best.last().map_or(f64::INFINITY, |last| last.score);
            }
        }
        (best, total)
    });
    let (best, totals): (Vec<_>, Vec<_>) = best_of_stripes.into_iter().unzip();
    let mut best = best.concat();
    keep_best(&mut best, options.top);
    Alike { pairs: best, total: totals.iter().sum() }
}

fn keep_best(pairs: &mut Vec<Pair>, count: usize) {
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then((a.left, a.right).cmp(&(b.left, b.right))));
    pairs.truncate(count);
}

/// Both shares are of the smaller work, so that padding a copy does not hide it. Phrases find a small
/// program under heavy disguise; stretches close part of the remaining gap to 1, and find a copied part
/// of a large one.
fn score(shared_phrases: u32, shared_stretches: u32, left: &Size, right: &Size) -> f64 {
    let smaller = left.phrase_weight.min(right.phrase_weight);
    let larger = left.phrase_weight.max(right.phrase_weight);
    let phrase_share = f64::from(shared_phrases) / f64::from(smaller.max(larger / WIDEST_SIZE_RATIO));
    let stretch_weight = left.stretch_weight.min(right.stretch_weight).max(FEWEST_STRETCHES);
    let stretch_share = f64::from(shared_stretches) / f64::from(stretch_weight);
    (1.0 - (1.0 - phrase_share) * (1.0 - stretch_share)) * left.substance.min(right.substance)
}
