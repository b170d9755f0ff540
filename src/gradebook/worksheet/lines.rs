//! A worksheet of either platform, once read.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::written::{Past, Written};
use super::{canvas, moodle, packs};
use crate::person::Person;
use crate::sheet::{Sheet, number_in};
use crate::{Platform, Row, Status, roster};
use engine::grade::rounded;

#[derive(Serialize, Deserialize)]
pub struct Worksheet {
    pub platform: Platform,
    pub sheet: Sheet,
    pub lines: Vec<Line>,
    /// `None` where Canvas's gradebook has no column for the assignment.
    pub grades: Option<usize>,
    pub comments: Option<usize>,
    pub(super) uses_decimal_comma: bool,
    /// The file's own date. The download was no later.
    #[serde(default)]
    pub(super) saved: Option<Timestamp>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// One student's.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub person: Person,
    pub record: usize,
    pub(super) range: Range,
    #[serde(skip)]
    pub(super) shown: Shown,
    #[serde(skip)]
    pub(super) past: Past,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Range {
    /// Up to this many, or up to the exercise's own.
    Points(Option<f64>),
    /// Its steps, the lowest first.
    Scale(Vec<String>),
}

/// What the platform had for a student at the time of the download. All but the grade is Moodle's alone.
#[derive(Default)]
pub(super) struct Shown {
    /// As [`super::stored_grade`] spells it. Empty for none.
    pub grade: String,
    /// To which the platform rounded it.
    pub decimals: i32,
    /// Its digest.
    pub comment: Option<String>,
    /// The cells with the dates of the last grading and of the hand-in.
    pub graded: String,
    pub submitted: String,
    pub work: Work,
    pub lock: Lock,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Work {
    #[default]
    Unknown,
    Nothing,
    /// The student uploaded files, and did not press Submit.
    Draft,
    Sent,
}

/// Moodle drops an upload's grade for a student whose own is locked, or overridden in its gradebook.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lock {
    #[default]
    Open,
    Own,
    WholeClass,
}

impl Worksheet {
    /// With no `zone`, no time is read. What it shows of each student is known only after [`Self::recall`].
    pub fn read(path: &Path, zone: Option<&TimeZone>, wanted: canvas::Wanted) -> Result<Self> {
        let mend = format!(
            "name Canvas's gradebook, or a worksheet that Moodle made while set to {}",
            packs::LANGUAGES
        );
        let sheet = Sheet::read_or(path, packs::IDENTIFIER, &mend)?;
        let worksheet =
            if roster::is_canvas(&sheet) { canvas::read(sheet, wanted) } else { moodle::read(sheet, zone) }?;
        let saved =
            path.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.try_into().ok());
        Ok(Self { saved, ..worksheet })
    }

    /// Finds which of its grades came from the uploads that were made in `out`.
    pub fn recall(&mut self, out: &Path) -> Result<()> {
        let shown = match self.platform {
            Platform::Moodle => moodle::shown_in(self)?,
            Platform::Canvas => canvas::shown_in(self),
        };
        self.lines.iter_mut().zip(shown).for_each(|(line, shown)| line.shown = shown);
        let written = Written::load(out, self)?;
        self.lines.iter_mut().for_each(|line| line.past = written.past_of(line));
        Ok(())
    }

    /// Only a final mark, or an excuse, goes up.
    pub(super) fn takes(&self, row: &Row) -> bool {
        self.grades.is_some() && !row.provisional && (row.score.is_some() || row.status == Status::Excused)
    }

    /// The row's mark in the platform's points or steps. Moodle has no word for one who is excused.
    pub(super) fn grade_of(&self, line: &Line, row: &Row) -> String {
        let Some(score) = unrounded_score(row) else {
            return if self.platform == Platform::Canvas { "EX" } else { "" }.into();
        };
        let share = if row.max_score > 0.0 { score / row.max_score } else { 0.0 };
        match &line.range {
            Range::Scale(steps) => steps[(share * (steps.len() - 1) as f64).round() as usize].clone(),
            Range::Points(maximum) => {
                let maximum = maximum.unwrap_or(row.max_score);
                self.number(rounded(share * maximum, maximum))
            }
        }
    }

    pub(super) fn number(&self, points: f64) -> String {
        let points = format!("{points:.2}");
        if self.uses_decimal_comma { points.replace('.', ",") } else { points }
    }
}

/// Scaling a rounded mark would scale its error too: two thirds would be 66.70 of 100.
fn unrounded_score(row: &Row) -> Option<f64> {
    let score = row.score?;
    let earned = row.report.filter(|_| !row.overridden).map(|report| report.score_before_floor());
    let exact = earned.map(|earned| (earned - row.review_penalty).min(row.max_score) - row.late_penalty);
    Some(exact.filter(|&exact| rounded(exact, row.max_score) == score).unwrap_or(score).max(0.0))
}

impl Line {
    pub(super) fn new(person: Person, record: usize, range: Range) -> Self {
        Self { person, record, range, shown: Shown::default(), past: Past::default() }
    }

    /// In Canvas. An `EX` that the grader wrote holds only while the policy excuses that student.
    pub fn is_excused(&self) -> bool {
        let is_in_canvas = matches!(self.person.number, Some((Platform::Canvas, _)));
        is_in_canvas && self.past.is_typed && ["EX", "N/A"].contains(&&*self.shown.grade)
    }
}

impl Shown {
    /// Whether a download would show `grade` as this one does.
    pub fn fits(&self, grade: &str) -> bool {
        let scale = 10_f64.powi(self.decimals);
        match number_in(grade).zip(number_in(&self.grade)) {
            Some((exact, shown)) => (exact * scale + 1e-6).round() == (shown * scale).round(),
            None => grade == self.grade,
        }
    }
}
