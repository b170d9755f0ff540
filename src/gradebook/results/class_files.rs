//! A class's gradebook as CSV and as JSON.

use anyhow::Result;
use serde::Serialize;

use crate::review::PairRuling;
use crate::{Gradebook, Graded, Row, number_cell, safe_cell, to_csv};
use base::text;
use engine::grade::SCHEMA;
use engine::report::json::{ReportJson, RuleJson, name_in_json};
use syntax::similarity::{Alike, Pair, Passage};

#[derive(Serialize)]
pub struct NamedPair<'a> {
    pub left: &'a str,
    pub right: &'a str,
    pub score: f64,
    pub passages: &'a [Passage],
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<PairRuling>,
}

/// `rulings` are a reviewer's, for as many of the pairs as there are.
pub fn named<'a>(
    pairs: &'a [Pair],
    rulings: &[Option<PairRuling>],
    handins: &'a [Graded],
) -> Vec<NamedPair<'a>> {
    let name = |(index, pair): (usize, &'a Pair)| NamedPair {
        left: &handins[pair.left].name,
        right: &handins[pair.right].name,
        score: pair.score,
        passages: &pair.passages,
        review: rulings.get(index).copied().flatten(),
    };
    pairs.iter().enumerate().map(name).collect()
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
    similar_total: usize,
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
    serializer.collect_seq(rows.iter().map(|row| {
        RowJson {
            row,
            awaiting: row
                .awaiting
                .iter()
                .copied()
                .map(|rule| RuleJson::new(rule, base::messages::Lang::current()))
                .collect(),
            result: row.report.map(|report| ReportJson::new(report, base::messages::Lang::current())),
        }
    }))
}

pub fn results<'a>(
    gradebook: &'a Gradebook,
    alike: &'a Alike,
    rulings: &[Option<PairRuling>],
) -> Results<'a> {
    let batch = gradebook.batch;
    Results {
        schema: SCHEMA,
        course: &batch.course,
        exercise: &batch.exercise,
        max_score: batch.blank.max_score,
        students: &gradebook.rows,
        warnings: &gradebook.doubts,
        similar: named(&alike.pairs, rulings, &batch.handins),
        similar_total: alike.total,
    }
}

pub fn yes_or_blank(holds: bool) -> String {
    if holds { "yes" } else { "" }.into()
}

pub fn grades(gradebook: &Gradebook) -> Result<String> {
    let header = "student,score,max_score,status,id,automatic_score,review_penalty,late_penalty,submitted,time_source,teammates,awaiting_review,note,person,provisional";
    let record = |row: &Row| {
        vec![
            safe_cell(&row.student),
            number_cell(row.score),
            text::decimal(row.max_score),
            name_in_json(row.status),
            safe_cell(row.id.as_deref().unwrap_or_default()),
            number_cell(row.automatic_score),
            text::decimal(row.review_penalty),
            text::decimal(row.late_penalty),
            row.submitted.clone().unwrap_or_default(),
            name_in_json(row.time_source),
            safe_cell(&row.teammates.join(", ")),
            safe_cell(&row.awaiting.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", ")),
            safe_cell(&[&[row.summary_with_review()], &row.notes[..]].concat().join(" ")),
            safe_cell(&row.person),
            yes_or_blank(row.provisional),
        ]
    };
    to_csv(
        [header.split(',').map(String::from).collect()].into_iter().chain(gradebook.rows.iter().map(record)),
    )
}
