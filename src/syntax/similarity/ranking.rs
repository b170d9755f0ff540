//! Scores every pair of works and keeps the best.

use super::evidence::Evidence;
use super::fingerprints::Fingerprints;
use super::likeness::Likeness;
use super::pairs::{Alike, DEFAULT_MIN_SCORE, Pair, RankOptions};
use base::parallel;

/// The most that a pair scores on likeness alone.
const WITHOUT_EVIDENCE: f64 = DEFAULT_MIN_SCORE - 0.01;

/// They have no passages yet.
pub fn best_pairs(prints: &[Fingerprints], teams: &[usize], options: &RankOptions) -> Alike {
    let likeness = Likeness::new(prints);
    let evidence = Evidence::new(prints, &likeness, teams, options.jobs);
    let may_be_listed = |work: &usize| evidence.is_suspect[*work] || options.min_score < DEFAULT_MIN_SCORE;

    let stripes: Vec<usize> = (0..options.jobs.min(teams.len()).max(1)).collect();
    let best_of_stripes = parallel::map(&stripes, options.jobs, |&first| {
        let (mut best, mut total) = (Vec::new(), 0);
        // Pairs come in the order that breaks ties, so a newcomer must beat the last one kept.
        let mut to_beat = f64::NEG_INFINITY;
        for left in (first..teams.len()).step_by(stripes.len()).filter(may_be_listed) {
            for (right, alike) in likeness.with_later(left).filter(|&(right, _)| teams[left] != teams[right])
            {
                let has_evidence = alike >= DEFAULT_MIN_SCORE && evidence.is_enough(left, right);
                let score = if has_evidence { alike } else { alike.min(WITHOUT_EVIDENCE) };
                total += usize::from(score >= options.min_score);
                if score >= options.min_score && score > to_beat {
                    best.push(Pair { left, right, score, passages: Vec::new() });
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
