//! Marks in summary.

use serde::Serialize;

use base::messages::number;

const BINS: usize = 10;

#[derive(Serialize)]
pub struct Bar {
    pub label: String,
    pub count: usize,
    /// Of the longest bar, or of the class.
    pub percent: usize,
}

pub fn mean(marks: &[f64]) -> f64 {
    marks.iter().sum::<f64>() / marks.len().max(1) as f64
}

pub fn median(marks: &[f64]) -> f64 {
    let mut marks = marks.to_vec();
    marks.sort_by(f64::total_cmp);
    marks.get(marks.len() / 2).map_or(0.0, |upper| upper.midpoint(marks[(marks.len() - 1) / 2]))
}

/// Full marks get a bar of their own.
pub fn distribution(marks: &[f64], max_score: f64) -> Vec<Bar> {
    let mut counts = [0; BINS + 1];
    marks.iter().for_each(|mark| counts[((mark / max_score * BINS as f64 + 1e-9) as usize).min(BINS)] += 1);
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    let bar = |(bin, count): (usize, usize)| Bar {
        label: number(max_score * bin as f64 / BINS as f64),
        count,
        percent: count * 100 / tallest,
    };
    counts.into_iter().enumerate().map(bar).collect()
}

/// Says whom the figures are of, unless they are of `all`.
pub fn counted(marks: &[f64], all: usize) -> String {
    match all - marks.len() {
        0 => String::new(),
        others => t!("page.counted", count = marks.len(), others = others),
    }
}
