//! The mark for a term.

use engine::grade::rounded;

/// An assignment that counts for a student.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    /// Above zero.
    pub weight: f64,
    /// Of its maximum, from 0 to 1.
    pub share: f64,
}

/// The weighted mean from 0 to 100, and the parts that it keeps: those that leave the best mean once `dropped` are
/// gone. One is always kept.
pub fn final_mark(parts: &[Part], dropped: usize) -> Option<(f64, Vec<usize>)> {
    let count = parts.len().checked_sub(1)?.saturating_sub(dropped) + 1;
    let mean_of = |kept: &[usize]| {
        let weights: f64 = kept.iter().map(|&index| parts[index].weight).sum();
        kept.iter().map(|&index| parts[index].weight * parts[index].share).sum::<f64>() / weights
    };
    // With unequal weights the lowest mark may not be the one to drop. Dinkelbach's method finds it: keep the parts
    // that stand most above the mean so far, until the mean stops rising.
    let most_above = |mean: f64| {
        let lift = |index: usize| parts[index].weight * (parts[index].share - mean);
        let mut order: Vec<_> = (0..parts.len()).collect();
        order.sort_by(|&a, &b| lift(b).total_cmp(&lift(a)));
        order.truncate(count);
        order.sort_unstable();
        order
    };
    let mut kept = most_above(0.0);
    loop {
        let next = most_above(mean_of(&kept));
        if mean_of(&next) <= mean_of(&kept) {
            return Some((rounded(100.0 * mean_of(&kept) + 1e-10, 100.0), kept));
        }
        kept = next;
    }
}
