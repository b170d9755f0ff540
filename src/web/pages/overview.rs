//! The class at a glance: marks, shared mistakes, hard cases, and what awaits a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::{Bar, counted, distribution, mean, median};
use super::grid::{Column, Grid};
use base::messages::number;
use gradebook::{Gradebook, Row, Status, mistakes};

const HARDEST_SHOWN: usize = 8;

#[derive(Serialize)]
pub struct Overview {
    course: String,
    doubts: Vec<String>,
    /// A figure and what it is.
    figures: Vec<(String, String)>,
    /// Whom the mean, the median and the histogram are of.
    counted: String,
    distribution: Vec<Bar>,
    hardest: Vec<Bar>,
    mistakes: Vec<Cluster>,
    awaiting: Vec<Cluster>,
    grid: Grid,
}

/// Students who have something in common, by their rows.
#[derive(Serialize)]
struct Cluster {
    title: String,
    /// It is true of them all.
    message: String,
    students: Vec<usize>,
}

impl Overview {
    pub fn of(gradebook: &Gradebook) -> Self {
        let (rows, grid) = (&gradebook.rows, Grid::of(gradebook));
        // Those who handed in nothing would drag the averages down and say nothing of the exercise.
        let marks: Vec<_> =
            rows.iter().filter(|row| row.status != Status::Missing).filter_map(|row| row.score).collect();
        let cluster = |mistakes::Group { mistake, members }| Cluster {
            title: mistake.title.to_string(),
            message: mistake.message.to_string(),
            students: members,
        };
        Self {
            course: gradebook.batch.course.clone(),
            doubts: gradebook.doubts.clone(),
            figures: figures(gradebook, &marks),
            counted: counted(&marks, rows.len()),
            distribution: distribution(&marks, gradebook.batch.blank.max_score),
            hardest: hardest(&grid.columns),
            mistakes: mistakes::groups(rows.iter().map(|row| row.report)).into_iter().map(cluster).collect(),
            awaiting: awaiting(rows),
            grid,
        }
    }
}

fn hardest(columns: &[Column]) -> Vec<Bar> {
    let mut failed: Vec<_> = columns.iter().filter(|column| !column.is_rule && column.failed > 0).collect();
    failed.sort_by_key(|column| Reverse(column.failed * 1000 / column.ran));
    let bar = |column: &Column| Bar {
        label: column.title.clone(),
        count: column.failed,
        percent: column.failed * 100 / column.ran,
    };
    failed.into_iter().take(HARDEST_SHOWN).map(bar).collect()
}

fn figures(gradebook: &Gradebook, marks: &[f64]) -> Vec<(String, String)> {
    let rows = &gradebook.rows;
    let count = |counts: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| counts(row)).count().to_string();
    let mut figures = vec![
        (rows.len().to_string(), t!("page.students")),
        (number(mean(marks)), t!("page.mean", max = number(gradebook.batch.blank.max_score))),
        (number(median(marks)), t!("page.median")),
        (count(&|row| row.score == Some(row.max_score)), t!("page.full-marks")),
        (count(&|row| row.status == Status::Missing), t!("status.missing")),
    ];
    figures.extend(gradebook.has_deadline.then(|| (count(&|row| row.days_late > 0), t!("page.late"))));
    let any_is_provisional = rows.iter().any(|row| row.provisional);
    figures.extend(any_is_provisional.then(|| (count(&|row| row.provisional), t!("status.provisional"))));
    figures
}

/// The largest group first.
fn awaiting(rows: &[Row]) -> Vec<Cluster> {
    let mut by_words: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        let items = row.awaiting.iter().map(|item| {
            (format!("{} ({})", item.name, item.finding.status.label()), item.finding.message.to_string())
        });
        let notes = row.notes.iter().map(|note| (base::text::visible(note), String::new()));
        items.chain(notes).for_each(|words| by_words.entry(words).or_default().push(index));
    }
    let mut clusters: Vec<_> = by_words
        .into_iter()
        .map(|((title, message), students)| Cluster { title, message, students })
        .collect();
    clusters.sort_by_key(|cluster| Reverse(cluster.students.len()));
    clusters
}
