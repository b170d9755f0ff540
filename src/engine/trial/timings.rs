//! From the CPU times of runs in turn to one multiple, and when there are enough of them.
//!
//! Other work can double a run's CPU time, through caches and shared cores, but never shortens it. So the fastest runs
//! bound the multiple. Where quiet moments are rare those bounds are wide, and the ratios within each round, whose two
//! runs met much the same load, choose between them.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::course::Scale;

const FEWEST_IF_CLEAR: usize = 3;
/// On the slope. A busy spell can last for a dozen rounds, and look steady.
const FEWEST_ROUNDS: usize = 20;
const MOST_ROUNDS: usize = 60;
/// Of CPU, after which slow programs get no more than `FEWEST_IF_SLOW` rounds.
const MOST_SECONDS: f64 = 60.0;
const FEWEST_IF_SLOW: usize = 8;

/// As shares of the case's points. With less than one of these in doubt, no more rounds are run.
const SETTLED: Uncertainty = Uncertainty { by_fastest: 0.025, by_rounds: 0.016 };
/// With more than both after the last round, the mark is held.
const UNSTEADY: Uncertainty = Uncertainty { by_fastest: 0.1, by_rounds: 0.05 };

pub struct Timings {
    scale: Scale,
    /// In seconds, by round.
    own: Vec<f64>,
    reference: Vec<f64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Timing {
    pub multiple: f64,
    /// Of its fastest run.
    pub reference: Duration,
    pub is_steady: bool,
}

struct Uncertainty {
    by_fastest: f64,
    by_rounds: f64,
}

impl Uncertainty {
    fn is_within(&self, most: &Self) -> bool {
        self.by_fastest <= most.by_fastest || self.by_rounds <= most.by_rounds
    }
}

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().sorted_by(f64::total_cmp).collect()
}

/// The least time, and one that a few more runs were as fast as.
fn fastest(times: &[f64]) -> (f64, f64) {
    let (times, few) = (sorted(times.iter().copied()), (times.len() / 8).max(FEWEST_IF_CLEAR));
    (times[0], times[few - 1])
}

/// The mean of the middle half, and its standard error.
fn middle_mean(values: &[f64]) -> (f64, f64) {
    let (count, quarter) = (values.len() as f64, values.len() / 4);
    let middle = &values[quarter..values.len() - quarter];
    let drawn_in = values.iter().map(|value| value.clamp(middle[0], middle[middle.len() - 1]));
    let centre = drawn_in.clone().sum::<f64>() / count;
    let squares: f64 = drawn_in.map(|value| (value - centre).powi(2)).sum();
    (middle.iter().sum::<f64>() / middle.len() as f64, squares.sqrt() / middle.len() as f64)
}

impl Timings {
    pub fn new(scale: Scale) -> Self {
        Self { scale, own: Vec::new(), reference: Vec::new() }
    }

    pub fn add(&mut self, own: Duration, reference: Duration) {
        // A coarse clock may read 0, which has no logarithm.
        self.own.push(own.as_secs_f64().max(1e-6));
        self.reference.push(reference.as_secs_f64());
    }

    /// Of the program's own runs.
    pub fn least(&self) -> Option<Duration> {
        self.own.iter().copied().reduce(f64::min).map(Duration::from_secs_f64)
    }

    fn estimate(&self) -> (f64, Uncertainty) {
        let ((own, own_often), (reference, reference_often)) = (fastest(&self.own), fastest(&self.reference));
        let (least, most) = (own / reference_often, own_often / reference);
        let ratios = self.own.iter().zip(&self.reference).map(|(own, reference)| (own / reference).ln());
        let (mean, error) = middle_mean(&sorted(ratios));
        let multiple = mean.exp().clamp(least, most);
        let between = |low: f64, high: f64| self.scale.credit(low) - self.scale.credit(high);
        let by_rounds = between((mean - error).exp().min(multiple), (mean + error).exp().max(multiple));
        (multiple, Uncertainty { by_fastest: between(least, most), by_rounds })
    }

    /// `None` while another round is needed.
    pub fn conclusion(&self) -> Option<Timing> {
        let rounds = self.own.len();
        if rounds < FEWEST_IF_CLEAR {
            return None;
        }
        let (multiple, uncertainty) = self.estimate();
        // By how much so few rounds could still be wrong.
        let margin = 1.0 + FEWEST_IF_CLEAR as f64 / rounds as f64;
        let is_clear = self.scale.credit(multiple * margin) == self.scale.credit(multiple / margin);
        let is_settled = rounds >= FEWEST_ROUNDS && uncertainty.is_within(&SETTLED);
        let spent: f64 = self.own.iter().chain(&self.reference).sum();
        let is_last = rounds >= MOST_ROUNDS || (rounds >= FEWEST_IF_SLOW && spent > MOST_SECONDS);
        (is_clear || is_settled || is_last).then(|| Timing {
            multiple,
            reference: Duration::from_secs_f64(fastest(&self.reference).0),
            is_steady: is_clear || uncertainty.is_within(&UNSTEADY),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::Measured;

    /// `round` gives the milliseconds of the program and of the reference.
    fn timed(round: impl Fn(u64) -> (u64, u64)) -> (u64, Timing) {
        let mut timings = Timings::new(Scale { by: Measured::Speed, full_at: 1.5, zero_at: 10.0 });
        let mut add = |number: u64| {
            let (own, reference) = round(number);
            timings.add(Duration::from_millis(own), Duration::from_millis(reference));
            Some((number, timings.conclusion()?))
        };
        (1..1000).find_map(&mut add).unwrap()
    }

    #[test]
    fn a_mark_that_is_clear_takes_few_rounds() {
        assert_eq!(timed(|_| (20, 50)).0, 3);
        assert_eq!(timed(|_| (1100, 50)).0, 3);
        assert_eq!(timed(|_| (200, 50)).0, FEWEST_ROUNDS as u64);
    }

    #[test]
    fn load_does_not_move_the_multiple_whether_it_slows_one_program_or_both() {
        let only_one = timed(|round| (if round < 15 { 320 } else { 200 }, 50));
        let both = timed(|round| (200 + 4 * (round * 7 % 40), 50 + round * 7 % 40));
        for (_, timing) in [only_one, both] {
            assert!(timing.is_steady && (timing.multiple - 4.0).abs() < 0.01, "{timing:?}");
        }
    }

    #[test]
    fn times_that_never_settle_are_unsteady_and_still_end() {
        let (rounds, timing) = timed(|round| (80 + round * 37 % 61 * 10, 50));
        assert_eq!((rounds, timing.is_steady), (MOST_ROUNDS as u64, false));
        assert_eq!(timed(|_| (20_000, 5000)).0, FEWEST_IF_SLOW as u64);
    }
}
