//! A class's files: the gradebook, its JSON, and the pages.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::html::{GENERATOR, Pages};
use super::json::{ReportJson, RuleJson, name_in_json};
use crate::class::{Gradebook, Graded, Row, Status, safe_cell, to_csv};
use crate::grade::SCHEMA;
use crate::similarity::{Pair, Passage};
use crate::{files, parallel, text};

pub const INDEX: &str = "index.html";
pub const GRADES: &str = "grades.csv";
pub const WORKSHEET: &str = "worksheet.csv";

#[derive(Serialize)]
pub struct NamedPair<'a> {
    pub left: &'a str,
    pub right: &'a str,
    pub score: f64,
    pub passages: &'a [Passage],
}

pub fn named<'a>(pairs: &'a [Pair], handins: &'a [Graded]) -> Vec<NamedPair<'a>> {
    let name = |pair: &'a Pair| NamedPair {
        left: &handins[pair.left].name,
        right: &handins[pair.right].name,
        score: pair.score,
        passages: &pair.passages,
    };
    pairs.iter().map(name).collect()
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::BuildFailed => "build-failed",
            Self::Unusable => "unusable",
            Self::Missing => "missing",
            Self::Error => "error",
        }
    }
}

/// The gradebook goes last: if it is new, so is all the rest.
pub fn write_all(gradebook: &Gradebook, pairs: &[Pair], out: &Path, jobs: usize) -> Result<()> {
    let pages = Pages::new()?;
    parallel::try_map(&gradebook.rows, jobs, |row| {
        files::update(&out.join(&row.page), pages.feedback(gradebook, row)?)
    })?;
    remove_stale_pages(gradebook, out)?;
    files::write_with(&out.join(INDEX), |file| pages.index(gradebook, pairs, file))?;
    files::write_with(&out.join("results.json"), |file| {
        Ok(serde_json::to_writer_pretty(file, &results(gradebook, pairs))?)
    })?;
    if let Some(worksheet) = &gradebook.worksheet {
        files::write(&out.join(WORKSHEET), worksheet)?;
    }
    files::write(&out.join(GRADES), grades(gradebook)?)
}

/// The page of a student who is no longer in the class would show an outdated mark.
fn remove_stale_pages(gradebook: &Gradebook, out: &Path) -> Result<()> {
    let current: HashSet<_> = gradebook.rows.iter().map(|row| out.join(&row.page)).collect();
    for page in files::children(&out.join("feedback"))?.into_iter().filter(|page| !current.contains(page)) {
        if std::fs::read_to_string(&page).is_ok_and(|html| html.contains(GENERATOR)) {
            std::fs::remove_file(page)?;
        }
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Results<'a> {
    schema: u32,
    course: &'a str,
    exercise: &'a str,
    max_score: f64,
    #[serde(serialize_with = "one_at_a_time")]
    students: &'a [Row<'a>],
    similar: Vec<NamedPair<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct RowJson<'a> {
    #[serde(flatten)]
    row: &'a Row<'a>,
    awaiting: Vec<RuleJson<'a>>,
    result: Option<ReportJson<'a>>,
}

/// So that memory does not grow with the class.
fn one_at_a_time<S: serde::Serializer>(rows: &&[Row], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.iter().map(|row| RowJson {
        row,
        awaiting: row.awaiting.iter().copied().map(Into::into).collect(),
        result: row.report.map(Into::into),
    }))
}

pub fn results<'a>(gradebook: &'a Gradebook, pairs: &'a [Pair]) -> Results<'a> {
    let batch = gradebook.batch;
    Results {
        schema: SCHEMA,
        course: &batch.course,
        exercise: &batch.exercise,
        max_score: batch.max_score,
        students: &gradebook.rows,
        warnings: &gradebook.doubts,
        similar: named(pairs, &batch.handins),
    }
}

fn grades(gradebook: &Gradebook) -> Result<String> {
    let header = "student,score,max_score,status,id,automatic_score,review_penalty,late_penalty,submitted,time_source,teammates,awaiting_review,note";
    let number = |value: Option<f64>| value.map(text::decimal).unwrap_or_default();
    let record = |row: &Row| {
        vec![
            safe_cell(&row.student),
            number(row.score),
            text::decimal(row.max_score),
            row.status.name().into(),
            safe_cell(row.id.as_deref().unwrap_or_default()),
            number(row.automatic_score),
            text::decimal(row.review_penalty),
            text::decimal(row.late_penalty),
            row.submitted.clone().unwrap_or_default(),
            name_in_json(row.time_source),
            safe_cell(&row.teammates.join(", ")),
            safe_cell(&row.awaiting.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", ")),
            safe_cell(&[&[row.summary()], &row.notes[..]].concat().join(" ")),
        ]
    };
    to_csv(
        [header.split(',').map(String::from).collect()].into_iter().chain(gradebook.rows.iter().map(record)),
    )
}

/// A row for each item that awaits review, once for each team.
pub fn marks_template(gradebook: &Gradebook) -> Result<String> {
    let mut handins = HashSet::new();
    let rows = gradebook.rows.iter().filter(|row| handins.insert(row.handin_index)).flat_map(|row| {
        row.awaiting.iter().map(|item| {
            vec![
                safe_cell(&row.student),
                safe_cell(&item.name),
                String::new(),
                text::decimal(item.max_penalty),
                String::new(),
            ]
        })
    });
    to_csv(
        [["student", "item", "score", "out_of", "note"].map(String::from).to_vec()].into_iter().chain(rows),
    )
}
