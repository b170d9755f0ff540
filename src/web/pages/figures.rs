//! Marks in summary.

use std::collections::BTreeMap;

use minijinja::{Value, context};

use super::filters::Tags;

const BINS: usize = 10;

pub fn mean(marks: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = marks.fold((0.0, 0.0), |(sum, count), mark| (sum + mark, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// From each student's tags and mark. Empty unless there are several sections.
pub fn by_section<'a>(students: impl Iterator<Item = (&'a Tags, Option<f64>)>) -> Value {
    let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    students.for_each(|student| sections.entry(&student.0.section).or_default().push(student));
    let line = |members: &Vec<(&Tags, Option<f64>)>| {
        context! {
            name => members[0].0.section_name.clone(),
            students => members.len(),
            mean => mean(members.iter().filter_map(|(_, mark)| *mark)),
            provisional => members.iter().filter(|(tags, _)| tags.is_provisional).count(),
        }
    };
    sections.values().filter(|_| sections.len() > 1).map(line).collect()
}

/// `marks` are those of some of `all` students.
pub fn of(mut marks: Vec<f64>, max_score: f64, all: usize) -> Value {
    // Full marks get a bar of their own.
    let (counted, mut counts) = (marks.len(), [0usize; BINS + 1]);
    marks.iter().for_each(|mark| counts[((mark / max_score * BINS as f64 + 1e-9) as usize).min(BINS)] += 1);
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    // Its lowest mark, its count, and its height as a percentage.
    let bar = |bin: usize| (max_score * bin as f64 / BINS as f64, counts[bin], counts[bin] * 100 / tallest);
    let mean = mean(marks.iter().copied());
    marks.sort_by(f64::total_cmp);
    let median = marks.get(counted / 2).map(|upper| upper.midpoint(marks[(counted - 1) / 2]));
    context! { max_score, mean, median, bars => Value::from_iter((0..=BINS).map(bar)), counted, others => all - counted }
}
