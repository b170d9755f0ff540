//! Marks in summary.

use minijinja::{Value, context};

const BINS: usize = 10;

/// `marks` are those of some of `all` students.
pub fn of(mut marks: Vec<f64>, max_score: f64, all: usize) -> Value {
    // Full marks get a bar of their own.
    let (counted, mut counts) = (marks.len(), [0usize; BINS + 1]);
    marks.iter().for_each(|mark| counts[((mark / max_score * BINS as f64 + 1e-9) as usize).min(BINS)] += 1);
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    // Its lowest mark, its count, and its height as a percentage.
    let bar = |bin: usize| (max_score * bin as f64 / BINS as f64, counts[bin], counts[bin] * 100 / tallest);
    let mean = marks.iter().sum::<f64>() / counted.max(1) as f64;
    marks.sort_by(f64::total_cmp);
    let median = marks.get(counted / 2).map_or(0.0, |upper| upper.midpoint(marks[(counted - 1) / 2]));
    context! { max_score, mean, median, bars => Value::from_iter((0..=BINS).map(bar)), counted, others => all - counted }
}
