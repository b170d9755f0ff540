//! The table of students against cases and rules.

use std::collections::HashMap;

use serde::Serialize;

use super::filters::Tags;
use super::student::status_in_words;
use base::finding::RuleStatus;
use base::messages::Lang;
use engine::grade::{CaseResult, Report, RuleResult};
use gradebook::{Awaited, Gradebook, Row, Status};

#[derive(Serialize)]
pub struct Grid {
    pub columns: Vec<GridColumn>,
    pub rows: Vec<GridRow>,
}

#[derive(Serialize)]
pub struct GridColumn {
    pub title: String,
    pub is_rule: bool,
    pub failed: usize,
    pub ran: usize,
}

#[derive(Serialize)]
pub struct GridRow {
    name: String,
    link: String,
    pub tags: Tags,
    score: Option<f64>,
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
    /// Nobody has looked, and the mark does not wait for it.
    Unseen,
    Waived,
}

fn rule_cell(rule: &RuleResult, report: &Report, row: &Row, lang: Lang) -> Cell {
    match rule.finding.status {
        _ if row.ruled.waived_rules.contains(&rule.name) => Cell::Waived,
        _ if row.awaiting.contains(&rule.name) => Cell::Awaits,
        _ if row.ruled.reviewed.contains(&rule.name) => Cell::Reviewed,
        RuleStatus::Fail => Cell::Fail(RuleStatus::Fail.label().words(lang)),
        _ if report.awaits_a_person(rule) => Cell::Unseen,
        _ => Cell::Pass,
    }
}

/// Each under its title, and whether it is a rule's.
fn cells_of(row: &Row, lang: Lang) -> Vec<((String, bool), Cell)> {
    let Some(report) = row.report.filter(|report| report.build_failure.is_none()) else { return Vec::new() };
    let case_cell = |index: usize, case: &CaseResult| match case.cause() {
        None => Cell::Pass,
        Some(_) if row.ruled.waived_cases.contains(&index) => Cell::Waived,
        Some(why) => Cell::Fail(why.label().words(lang)),
    };
    let cases = report.cases.iter().enumerate();
    let cases = cases.map(|(index, case)| ((case.title(), false), case_cell(index, case)));
    let rules =
        report.rules.iter().map(|rule| ((rule.name.clone(), true), rule_cell(rule, report, row, lang)));
    cases.chain(rules).collect()
}

fn status_of(row: &Row, lang: Lang) -> String {
    let status = (row.status != Status::Graded || row.provisional).then(|| status_in_words(row, lang));
    let awaited = row.awaits.iter().filter(|own| **own != Awaited::Mark).map(|own| own.label().words(lang));
    let status = status.map(|status| match awaited.collect::<Vec<_>>().join(", ") {
        awaited if awaited.is_empty() => status,
        awaited => format!("{status} ({awaited})"),
    });
    let late = (row.days_late > 0).then(|| words!(lang, "page.days-late", days = row.days_late));
    status.into_iter().chain(late).collect::<Vec<_>>().join(", ")
}

impl Grid {
    pub fn of(gradebook: &Gradebook, lang: Lang) -> Self {
        let prefix = format!("{}-", gradebook.batch.about.exercise);
        let (mut grid, mut places) = (Self { columns: Vec::new(), rows: Vec::new() }, HashMap::new());
        for row in &gradebook.rows {
            let mut cells = Vec::new();
            for (heading, cell) in cells_of(row, lang) {
                let place = *places.entry(heading).or_insert_with_key(|(title, is_rule)| {
                    let title = title.strip_prefix(&prefix).unwrap_or(title).into();
                    grid.columns.push(GridColumn { title, is_rule: *is_rule, failed: 0, ran: 0 });
                    grid.columns.len() - 1
                });
                grid.columns[place].ran += 1;
                grid.columns[place].failed += usize::from(matches!(cell, Cell::Fail(_)));
                cells.resize(grid.columns.len(), None);
                cells[place] = Some(cell);
            }
            let status = status_of(row, lang);
            let (name, link, tags) = (row.label.clone(), super::anchor(&row.person), Tags::of_row(row));
            grid.rows.push(GridRow { name, link, tags, score: row.score, status, cells });
        }
        grid.rows.iter_mut().for_each(|row| row.cells.resize(grid.columns.len(), None));
        grid
    }
}
