//! The term at a glance, shaped for its template.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::{Bar, counted, distribution, mean, median};
use super::student::status_label;
use super::students_term::exclusion;
use base::messages::number;
use gradebook::Status;
use gradebook::term::{Cell, Column, Counts, Student, TermBook};

#[derive(Serialize)]
pub struct TermView<'a> {
    rules: String,
    doubts: &'a [String],
    /// A figure and what it is.
    figures: Vec<(String, String)>,
    /// Whom the mean, the median and the histogram are of.
    counted: String,
    distribution: Vec<Bar>,
    habits: Vec<SharedHabit<'a>>,
    columns: Vec<ColumnView<'a>>,
    grid: Vec<GridRow<'a>>,
}

#[derive(Serialize)]
struct SharedHabit<'a> {
    title: &'a str,
    /// Their rows.
    students: Vec<usize>,
}

#[derive(Serialize)]
struct ColumnView<'a> {
    name: &'a str,
    page: Option<String>,
    deadline: String,
    figures: [String; 5],
}

#[derive(Serialize)]
struct GridRow<'a> {
    name: &'a str,
    page: &'a str,
    cells: Vec<GridCell<'a>>,
}

#[derive(Default, Serialize)]
struct GridCell<'a> {
    text: String,
    /// What the column is sorted by.
    order: f64,
    tone: &'static str,
    hint: String,
    page: Option<&'a str>,
}

impl<'a> TermView<'a> {
    pub fn of(book: &'a TermBook) -> Self {
        let finals: Vec<_> = book.students.iter().filter_map(|student| student.final_mark).collect();
        let due = book.assignments.iter().filter(|column| column.due).count();
        let provisional = book.students.iter().filter(|student| student.provisional).count();
        Self {
            rules: t!("term.rules", dropped = book.drop_lowest, days = book.slip_days),
            doubts: &book.warnings,
            figures: vec![
                (book.students.len().to_string(), t!("page.students")),
                (format!("{due} / {}", book.assignments.len()), t!("term.due")),
                (number(mean(&finals)), t!("page.mean", max = "100")),
                (number(median(&finals)), t!("page.median")),
                (provisional.to_string(), t!("status.provisional")),
            ],
            counted: counted(&finals, book.students.len()),
            distribution: distribution(&finals, 100.0),
            habits: shared_habits(&book.students),
            columns: book
                .assignments
                .iter()
                .enumerate()
                .map(|(index, column)| column_view(column, index, &book.students))
                .collect(),
            grid: book.students.iter().map(grid_row).collect(),
        }
    }
}

/// The most widespread first.
fn shared_habits(students: &[Student]) -> Vec<SharedHabit<'_>> {
    let mut by_kind = BTreeMap::new();
    for (row, student) in students.iter().enumerate() {
        for habit in &student.recurring {
            by_kind
                .entry(&habit.kind)
                .or_insert(SharedHabit { title: &habit.title, students: Vec::new() })
                .students
                .push(row);
        }
    }
    let mut habits: Vec<_> = by_kind.into_values().collect();
    habits.sort_by_key(|habit| Reverse(habit.students.len()));
    habits
}

fn column_view<'a>(column: &'a Column, index: usize, students: &[Student]) -> ColumnView<'a> {
    let cells = || students.iter().map(|student| &student.marks[index]);
    let is_missing = |cell: &Cell| cell.status == Some(Status::Missing);
    let count = |counts: &dyn Fn(&Cell) -> bool| {
        column.max_score.map_or("–".into(), |_| cells().filter(|cell| counts(cell)).count().to_string())
    };
    let marks: Vec<_> = cells().filter(|cell| !is_missing(cell)).filter_map(|cell| cell.score).collect();
    let mean = column
        .max_score
        .map_or("–".into(), |max_score| format!("{} / {}", number(mean(&marks)), number(max_score)));
    let deadline = column.deadline.clone().unwrap_or("–".into());
    ColumnView {
        name: &column.name,
        page: column.max_score.map(|_| format!("{}/index.html", column.name)),
        deadline: if column.due { deadline } else { format!("{deadline} ({})", t!("term.not-due")) },
        figures: [
            number(column.weight),
            mean,
            count(&|cell| cell.days_late > 0),
            count(&is_missing),
            count(&|cell| cell.provisional),
        ],
    }
}

fn marked(score: Option<f64>, is_provisional: bool) -> GridCell<'static> {
    let star = if is_provisional { "*" } else { "" };
    GridCell {
        text: score.map_or("–".into(), |score| format!("{star}{}", number(score))),
        order: score.unwrap_or(-1.0),
        ..GridCell::default()
    }
}

fn grid_row(student: &Student) -> GridRow<'_> {
    let mut cells = vec![
        GridCell { tone: "total", ..marked(student.final_mark, student.provisional) },
        GridCell { tone: "quiet", ..marked(Some(student.slip_days as f64), false) },
    ];
    cells.extend(student.marks.iter().map(grid_cell));
    GridRow { name: &student.label, page: &student.page, cells }
}

fn grid_cell(cell: &Cell) -> GridCell<'_> {
    let mut shown = marked(cell.score, cell.provisional);
    shown.tone = match cell.counts {
        Counts::Dropped => "dropped",
        Counts::Yes if cell.score == cell.max_score => "y",
        Counts::Yes if cell.score.is_none_or(|score| score == 0.0) => "n",
        Counts::Yes => "partial",
        _ => "quiet",
    };
    if cell.counts == Counts::Excused {
        shown.text = t!("status.excused");
    }
    let status =
        cell.status.filter(|status| ![Status::Graded, Status::Excused].contains(status)).map(status_label);
    let late = (cell.days_late > 0).then(|| t!("page.late"));
    let hint = [exclusion(cell.counts), status, late].into_iter().flatten().collect::<Vec<_>>().join(", ");
    GridCell { hint, page: cell.page.as_deref(), ..shown }
}
