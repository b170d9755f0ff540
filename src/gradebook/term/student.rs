//! One student's term.

use regex::{Captures, regex};
use serde::{Deserialize, Serialize};

use super::TermRules;
use super::habits::Habit;
use crate::scoring::variable;
use crate::{Awaited, Row, Status};
use base::messages::Lang;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub student: String,
    pub id: String,
    pub person: String,
    pub section: Option<String>,
    /// From 0 to 100. `None` while nothing counts yet, or a mark that it needs is lacking.
    #[serde(rename = "final")]
    pub final_mark: Option<f64>,
    /// On the term's scale.
    pub grade: Option<String>,
    pub provisional: bool,
    /// The term's, with their own numbers.
    pub formula: Option<String>,
    /// Those that were used.
    pub slip_days: i64,
    /// One for each assignment.
    pub marks: Vec<Cell>,
    #[serde(skip_deserializing)]
    pub categories: Vec<CategoryMark>,
    pub recurring: Vec<Habit>,
    pub page: String,
    #[serde(skip)]
    pub label: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell {
    pub assignment: String,
    pub category: Option<String>,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// `None` where the assignment is not graded yet.
    pub status: Option<Status>,
    pub counts: Counts,
    pub weight: f64,
    /// What it adds to its category, or else to the final mark.
    pub adds: Option<f64>,
    pub provisional: bool,
    pub awaits: Vec<Awaited>,
    pub days_late: i64,
    pub slip_days: i64,
    pub summary: String,
    /// From the term's output folder.
    pub page: Option<String>,
}

#[derive(Serialize)]
pub struct CategoryMark {
    pub name: String,
    /// From 0 to 100.
    pub score: Option<f64>,
    pub weight: f64,
    /// What it adds to the final mark, where that is a mean.
    pub adds: Option<f64>,
    pub provisional: bool,
    /// Something in it counts already.
    #[serde(skip)]
    pub(super) has_marks: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Counts {
    Yes,
    Dropped,
    Excused,
    #[default]
    NotDue,
    NoWeight,
}

impl Student {
    /// Takes out each assignment that is not `known` to them, and each category that has no other. In the formula, their
    /// names become `…`.
    pub fn forget_unknown(&mut self, rules: &mut TermRules, known: &[&str]) {
        let unknown: Vec<_> = self.marks.extract_if(.., |cell| !known.contains(&&*cell.assignment)).collect();
        let is_in =
            |cells: &[Cell], name: &String| cells.iter().any(|cell| cell.category.as_ref() == Some(name));
        let is_emptied = |name: &String| is_in(&unknown, name) && !is_in(&self.marks, name);
        rules.categories.retain(|category| !is_emptied(&category.name));
        let emptied = self.categories.extract_if(.., |category| is_emptied(&category.name));
        let mut names: Vec<_> = emptied.map(|category| variable(&category.name)).collect();
        names.extend(unknown.iter().map(|cell| variable(&cell.assignment)));
        let shown = |word: &Captures| {
            if names.iter().any(|name| *name == word[0]) { "…" } else { &word[0] }.to_owned()
        };
        for formula in rules.formula.iter_mut().chain(&mut self.formula) {
            *formula = regex!(r"\b[A-Za-z_]\w*").replace_all(formula, shown).into_owned();
        }
    }
}

impl Cell {
    /// It has no assignment, category or weight yet. `folder` is where the row's page is.
    pub(super) fn of(Row { mark, page, .. }: &Row, folder: &str, lang: Lang) -> Self {
        let is_yet_to_come = mark.is_yet_to_come();
        Self {
            counts: match () {
                () if mark.status == Status::Excused => Counts::Excused,
                () if !mark.is_due => Counts::NotDue,
                () => Counts::Yes,
            },
            score: mark.score.filter(|_| !is_yet_to_come),
            max_score: Some(mark.max_score),
            status: Some(mark.status),
            provisional: mark.provisional && !is_yet_to_come,
            awaits: if is_yet_to_come { Vec::new() } else { mark.awaits.clone() },
            days_late: mark.days_late,
            slip_days: mark.slip_days,
            summary: mark.summary_with_review(lang),
            page: Some(format!("{folder}/{page}")),
            ..Self::default()
        }
    }

    /// It is handed in, and counts for nothing until the student may see it.
    pub(crate) fn withheld(max_score: f64, lang: Lang) -> Self {
        let (status, summary) = (Some(Status::Graded), words!(lang, "class.withheld"));
        Self { status, summary, max_score: Some(max_score), counts: Counts::NotDue, ..Self::default() }
    }

    /// Where it was marked.
    pub(super) fn folder(&self) -> Option<&str> {
        self.page.as_ref()?.split('/').next()
    }

    /// Someone who handed in with another section too gets the better mark, and no mark while either has none.
    pub(super) fn take(&mut self, other: Self) {
        let rank = |cell: &Self| {
            let share = cell.score.zip(cell.max_score).map_or(f64::INFINITY, |(score, most)| score / most);
            (cell.status.is_some(), cell.status != Some(Status::Missing), share)
        };
        if rank(&other) <= rank(self) {
            return;
        }
        let counts = match other.counts {
            Counts::Excused | Counts::NotDue => other.counts,
            _ if self.weight == 0.0 || other.max_score == Some(0.0) => Counts::NoWeight,
            _ => Counts::Yes,
        };
        let Self { assignment, category, weight, .. } = std::mem::take(self);
        *self = Self { assignment, category, weight, counts, adds: None, ..other };
    }
}
