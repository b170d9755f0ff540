//! The table of students against cases and rules.

use std::collections::HashMap;

use serde::Serialize;

use super::student::standing;
use base::finding::RuleStatus;
use base::messages::number;
use engine::grade::{Report, RuleResult};
use gradebook::{Gradebook, Row, Status};

#[derive(Serialize)]
pub struct Grid {
    pub columns: Vec<Column>,
    rows: Vec<GridRow>,
}

#[derive(Serialize)]
pub struct Column {
    pub title: String,
    pub is_rule: bool,
    pub failed: usize,
    pub ran: usize,
}

#[derive(Serialize)]
struct GridRow {
    name: String,
    score: Option<f64>,
    mark: String,
    status: String,
    /// `None` where it was not run.
    cells: Vec<Option<Cell>>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cell {
    Pass,
    /// With its cause.
    Fail(String),
    Awaits,
    Reviewed,
}

fn rule_cell(rule: &RuleResult, report: &Report, row: &Row) -> Cell {
    match rule.finding.status {
        RuleStatus::Fail => Cell::Fail(RuleStatus::Fail.label().to_string()),
        _ if row.awaiting.iter().any(|item| item.name == rule.name) => Cell::Awaits,
        _ if report.awaits_a_person(rule) => Cell::Reviewed,
        _ => Cell::Pass,
    }
}

/// Each under its title, and whether it is a rule's.
fn cells_of(row: &Row) -> Vec<((String, bool), Cell)> {
    let Some(report) = row.report.filter(|report| report.build_failure.is_none()) else { return Vec::new() };
    let cases = report.cases.iter().map(|case| {
        (
            (case.title(), false),
            case.cause().map_or(Cell::Pass, |cause| Cell::Fail(cause.label().to_string())),
        )
    });
    cases
        .chain(report.rules.iter().map(|rule| ((rule.name.clone(), true), rule_cell(rule, report, row))))
        .collect()
}

fn status_of(row: &Row) -> String {
    let standing = (row.status != Status::Graded || row.provisional).then(|| standing(row));
    let late = (row.days_late > 0).then(|| t!("page.days-late", days = row.days_late));
    standing.into_iter().chain(late).collect::<Vec<_>>().join(", ")
}

impl Grid {
    pub fn of(gradebook: &Gradebook) -> Self {
        let prefix = format!("{}-", gradebook.batch.exercise);
        let (mut grid, mut places) = (Self { columns: Vec::new(), rows: Vec::new() }, HashMap::new());
        for row in &gradebook.rows {
            let mut cells = Vec::new();
            for (heading, cell) in cells_of(row) {
                let place = *places.entry(heading).or_insert_with_key(|(title, is_rule)| {
                    let title = title.strip_prefix(&prefix).unwrap_or(title).into();
                    grid.columns.push(Column { title, is_rule: *is_rule, failed: 0, ran: 0 });
                    grid.columns.len() - 1
                });
                grid.columns[place].ran += 1;
                grid.columns[place].failed += usize::from(matches!(cell, Cell::Fail(_)));
                cells.resize(grid.columns.len(), None);
                cells[place] = Some(cell);
            }
            let mark = row.score.map_or("–".into(), number);
            grid.rows.push(GridRow {
                name: row.label.clone(),
                score: row.score,
                mark,
                status: status_of(row),
                cells,
            });
        }
        grid.rows.iter_mut().for_each(|row| row.cells.resize(grid.columns.len(), None));
        grid
    }
}
