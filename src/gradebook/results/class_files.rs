//! A class's gradebook as CSV and as JSON.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::assignment::Published;
use crate::marks::Adjustment;
use crate::review::PairRuling;
use crate::sheet::{number_cell, safe_cell, to_csv, yes_or_blank};
use crate::{Gradebook, GradedHandin, QuestionView, Row};
use base::messages::Lang;
use base::text;
use engine::grade::SCHEMA;
use engine::report::json::{DoubtJson, ReportJson, RuleJson, name_in_json};
use engine::report::words::in_words;
use syntax::similarity::{Pair, Passage};

#[derive(Serialize)]
pub struct NamedPair<'a> {
    pub left: &'a str,
    pub right: &'a str,
    pub score: f64,
    pub passages: &'a [Passage],
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<PairRuling>,
}

impl<'a> NamedPair<'a> {
    pub fn of(pair: &'a Pair, handins: &'a [GradedHandin], review: Option<PairRuling>) -> Self {
        let Pair { left, right, score, passages } = pair;
        Self { left: &handins[*left].name, right: &handins[*right].name, score: *score, passages, review }
    }
}

#[derive(Serialize)]
struct ClassJson<'a> {
    schema: u32,
    course: &'a str,
    exercise: &'a str,
    max_score: f64,
    #[serde(serialize_with = "one_at_a_time")]
    students: (&'a [Row<'a>], Lang),
    similar: Vec<NamedPair<'a>>,
    similar_total: usize,
    doubts: &'a [QuestionView],
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    #[serde(flatten)]
    row: &'a Row<'a>,
    adjustments: Vec<Value>,
    remarks: Vec<String>,
    notes: Vec<String>,
    awaiting: Vec<RuleJson<'a>>,
    doubts: Vec<DoubtJson<'a>>,
    result: Option<ReportJson<'a>>,
}

/// So that memory does not grow with the class.
fn one_at_a_time<S: Serializer>(&(rows, lang): &(&[Row], Lang), serializer: S) -> Result<S::Ok, S::Error> {
    let adjustment = |own: &Adjustment| json!({"reason": own.reason.words(lang), "points": own.points});
    serializer.collect_seq(rows.iter().map(|row| RowJson {
        row,
        adjustments: row.adjustments.iter().map(adjustment).collect(),
        remarks: in_words(&row.remarks, lang),
        notes: in_words(&row.notes, lang),
        awaiting: row.awaited_rules().map(|rule| RuleJson::new(rule, lang)).collect(),
        doubts: row.open_doubts().map(|doubt| DoubtJson::new(doubt, lang)).collect(),
        result: row.report.map(|report| ReportJson::new(report, lang)),
    }))
}

impl Published<'_> {
    /// What `results.json` holds.
    pub fn json(&self) -> impl Serialize {
        let Gradebook { batch, rows, .. } = &self.gradebook;
        let pairs = self.alike.pairs.iter().zip(&self.rulings);
        ClassJson {
            schema: SCHEMA,
            course: &batch.about.course,
            exercise: &batch.about.exercise,
            max_score: batch.about.blank.max_score,
            students: (rows, self.lang),
            similar: pairs.map(|(pair, ruling)| NamedPair::of(pair, &batch.handins, *ruling)).collect(),
            similar_total: self.alike.total,
            doubts: &self.questions,
            warnings: self.alerts(),
        }
    }

    /// All that stands at the top of the teacher's page, a sentence or two for each.
    pub(crate) fn alerts(&self) -> Vec<String> {
        let questions = self.questions.iter().map(|doubt| doubt.question.clone());
        questions.chain(in_words(&self.gradebook.warnings, self.lang)).collect()
    }
}

pub fn grades(gradebook: &Gradebook, lang: Lang) -> Result<String> {
    let header = "student,score,max_score,status,id,automatic_score,review_penalty,late_penalty,submitted,time_source,teammates,awaiting_review,note,person,provisional,awaits,section";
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
            safe_cell(&row.awaiting.join(", ")),
            safe_cell(&[vec![row.summary_with_review(lang)], in_words(&row.notes, lang)].concat().join(" ")),
            safe_cell(&row.person),
            yes_or_blank(row.provisional),
            row.awaits.iter().map(name_in_json).collect::<Vec<_>>().join(", "),
            safe_cell(row.section.as_deref().unwrap_or_default()),
        ]
    };
    let header = header.split(',').map(String::from).collect();
    to_csv([header].into_iter().chain(gradebook.rows.iter().map(record)))
}
