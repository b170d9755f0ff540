//! Scores every pair of works and keeps the best.

use super::Options;
use super::index::{FULL_WEIGHT, Index};
use crate::parallel;

/// A work with fewer fingerprints is scored as if it had this many, so tiny files cannot score high.
const FEWEST_FINGERPRINTS: u32 = 30;

#[derive(Clone, Copy)]
pub struct Scored {
    pub left: usize,
    pub right: usize,
    pub score: f64,
}

pub fn best_pairs(index: &Index, teams: &[usize], options: &Options) -> Vec<Scored> {
    let stripes: Vec<usize> = (0..options.jobs.min(teams.len()).max(1)).collect();
    let best_of_stripes = parallel::map(&stripes, options.jobs, |&first| {
        let mut best = Vec::new();
        // Pairs come in the order that breaks ties, so a newcomer must beat the last one kept.
        let mut to_beat = f64::NEG_INFINITY;
        for left in (first..teams.len()).step_by(stripes.len()) {
            for (right, shared) in (left + 1..).zip(index.shared_with_later(left)) {
                if shared > 0 && teams[left] != teams[right] {
                    let score = score(shared, index.totals[left], index.totals[right]);
                    if score >= options.min_score && score > to_beat {
                        best.push(Scored { left, right, score });
                    }
                }
            }
            if best.len() / 2 > options.top {
                keep_best(&mut best, options.top);
                to_beat = best.last().map_or(f64::INFINITY, |last| last.score);
            }
        }
        best
    });
    let mut best = best_of_stripes.concat();
    keep_best(&mut best, options.top);
    best
}

fn keep_best(pairs: &mut Vec<Scored>, count: usize) {
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then((a.left, a.right).cmp(&(b.left, b.right))));
    pairs.truncate(count);
}

/// The share of the smaller work that is in the larger, so that padding a copy does not hide it.
fn score(shared: u32, left_total: u32, right_total: u32) -> f64 {
    f64::from(shared) / f64::from(left_total.min(right_total).max(FEWEST_FINGERPRINTS * FULL_WEIGHT))
}
