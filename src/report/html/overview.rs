//! The class at a glance: marks, shared mistakes, hard cases, and what awaits a person.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::figures::{Bar, distribution, mean, median};
use super::views::{standing, status_label};
use crate::class::{Gradebook, Row, Status};
use crate::finding::RuleStatus;
use crate::grade::CaseResult;
use crate::messages::number;
use crate::report::words::not_run;

const HARDEST_SHOWN: usize = 8;

#[derive(Serialize)]
pub struct Overview {
    course: String,
    doubts: Vec<String>,
    /// A figure and what it is.
    figures: Vec<(String, String)>,
    distribution: Vec<Bar>,
    hardest: Vec<Bar>,
    mistakes: Vec<Cluster>,
    awaiting: Vec<Cluster>,
    columns: Vec<String>,
    grid: Vec<GridRow>,
}

/// Students who have something in common, by their rows.
#[derive(Serialize)]
struct Cluster {
    title: String,
    example: String,
    students: Vec<usize>,
}

#[derive(Serialize)]
struct GridRow {
    name: String,
    score: Option<f64>,
    mark: String,
    status: String,
    /// For each column, the cause of the failure, or `pass`, or nothing if it was not run.
    cells: Vec<String>,
}

fn cases_run<'a>(row: &Row<'a>) -> &'a [CaseResult] {
    row.report.filter(|report| report.build_failure.is_none()).map_or(&[], |report| &report.cases)
}

impl Overview {
    pub fn of(gradebook: &Gradebook) -> Self {
        let rows = &gradebook.rows;
        // For each case: its column, how many failed it, and how many ran it.
        let mut tally: HashMap<String, (usize, usize, usize)> = HashMap::new();
        for case in rows.iter().flat_map(cases_run) {
            let next_column = tally.len();
            let (_, failed, ran) = tally.entry(case.title()).or_insert((next_column, 0, 0));
            (*failed, *ran) = (*failed + usize::from(!case.passed()), *ran + 1);
        }
        let mut columns: Vec<_> = tally.keys().cloned().collect();
        columns.sort_by_key(|title| tally[title].0);
        let mut hardest: Vec<_> = columns
            .iter()
            .map(|title| (title, tally[title]))
            .filter(|(_, (_, failed, _))| *failed > 0)
            .collect();
        hardest.sort_by_key(|(_, (_, failed, ran))| Reverse(failed * 1000 / ran));
        let prefix = format!("{}-", gradebook.batch.exercise);
        let short = |title: &String| title.strip_prefix(&prefix).unwrap_or(title).to_owned();
        let bar = |(title, (_, failed, ran)): (&String, (usize, usize, usize))| Bar {
            label: short(title),
            count: failed,
            percent: failed * 100 / ran,
        };
        let grid_row = |row: &Row| {
            let mut cells = vec![String::new(); columns.len()];
            cases_run(row).iter().for_each(|case| {
                cells[tally[&case.title()].0] = case.cause().map_or("pass".into(), ToString::to_string)
            });
            let status =
                if row.status == Status::Graded && !row.provisional { String::new() } else { standing(row) };
            GridRow {
                name: row.label.clone(),
                score: row.score,
                mark: row.score.map_or("–".into(), number),
                status,
                cells,
            }
        };
        Self {
            course: gradebook.batch.course.clone(),
            doubts: gradebook.doubts.clone(),
            figures: figures(gradebook),
            distribution: distribution(&marks(gradebook), gradebook.batch.blank.max_score),
            hardest: hardest.into_iter().take(HARDEST_SHOWN).map(bar).collect(),
            mistakes: clusters(rows, mistakes_of),
            awaiting: clusters(rows, awaited_of),
            grid: rows.iter().map(grid_row).collect(),
            columns: columns.iter().map(short).collect(),
        }
    }
}

/// Those who handed in nothing would drag the averages down and say nothing of the exercise.
fn marks(gradebook: &Gradebook) -> Vec<f64> {
    gradebook.rows.iter().filter(|row| row.status != Status::Missing).filter_map(|row| row.score).collect()
}

fn figures(gradebook: &Gradebook) -> Vec<(String, String)> {
    let (rows, marks) = (&gradebook.rows, marks(gradebook));
    let count = |counts: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| counts(row)).count().to_string();
    vec![
        (rows.len().to_string(), t!("page.students")),
        (number(mean(&marks)), t!("page.mean", max = number(gradebook.batch.blank.max_score))),
        (number(median(&marks)), t!("page.median")),
        (count(&|row| row.score == Some(row.max_score)), t!("page.full-marks")),
        (count(&|row| row.days_late > 0), t!("page.late")),
        (count(&|row| row.status == Status::Missing), t!("status.missing")),
    ]
}

/// Groups students by the titles that `traits` gives them, largest group first.
fn clusters(rows: &[Row], traits: fn(&Row) -> Vec<(String, String)>) -> Vec<Cluster> {
    let mut by_title: BTreeMap<String, Cluster> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        for (title, example) in traits(row) {
            by_title
                .entry(title.clone())
                .or_insert(Cluster { title, example, students: Vec::new() })
                .students
                .push(index);
        }
    }
    let mut clusters: Vec<_> = by_title.into_values().collect();
    clusters.sort_by_key(|cluster| Reverse(cluster.students.len()));
    clusters
}

/// Two students made the same mistake when the cause and the smallest case that shows it agree.
fn mistakes_of(row: &Row) -> Vec<(String, String)> {
    let Some(report) = row.report else { return Vec::new() };
    let unbuilt = report.build_failures().into_iter().map(|(program, failure)| {
        (program.map_or(status_label(row.status), |name| not_run(Some(name))), failure.message.to_string())
    });
    let cases = report.mistakes().into_iter().map(|mistake| {
        let case = mistake.example;
        (
            format!("{} · {}", case.cause().map(ToString::to_string).unwrap_or_default(), case.title()),
            case.message().to_string(),
        )
    });
    let broken = report.rules.iter().filter(|rule| rule.finding.status == RuleStatus::Fail);
    unbuilt
        .chain(cases)
        .chain(
            broken.map(|rule| (t!("class.broken-rule", name = rule.name), rule.finding.message.to_string())),
        )
        .collect()
}

fn awaited_of(row: &Row) -> Vec<(String, String)> {
    let items = row.awaiting.iter().map(|item| {
        (format!("{} ({})", item.name, item.finding.status.label()), item.finding.message.to_string())
    });
    let notes = (!row.notes.is_empty()).then(|| (t!("page.notes"), crate::text::visible(&row.notes[0])));
    items.chain(notes).collect()
}
