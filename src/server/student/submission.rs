//! One submission's page: its receipt, its place in the queue, and then its report.

use std::time::Duration;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::{address_of, times};
use crate::accounts::Role;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::hunts::Hunt;
use crate::limits::LONGEST_WAIT;
use crate::marks::Enrolled;
use crate::submissions::Shown;
use base::messages::Lang;
use base::text;
use engine::grade::StudentReport;
use engine::report::{explain, words};
use gradebook::received::Receipt;
use gradebook::{Feedback, Mark, Policy};
use web::pages::{PictureView, StudentView};

const MOST_FILES_LISTED: usize = 50;

#[derive(Deserialize)]
pub struct Asked {
    /// Seconds to wait for the report.
    wait: Option<u64>,
    /// The same files had been handed in before.
    #[serde(default)]
    repeated: bool,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<String>,
    Query(Asked { wait, repeated }): Query<Asked>,
) -> Result<Response, Refusal> {
    let (lang, longest) = (visit.lang, Duration::from_secs(wait.unwrap_or(0)).min(LONGEST_WAIT));
    let shown = Shown::wait_for(&app, &visit.account, &id, longest).await?;
    let hunt = Hunt::of(&app, &shown)?;
    let Shown { receipt, state, place, report, hides_results, notes } = shown;
    let (current, is_student) = (app.current(), visit.account.role == Role::Student);
    let values = context! {
        assignment => current.edition.term.column_of(&receipt.assignment),
        back => is_student.then(|| address_of(&receipt.assignment)),
        is_repeated => repeated,
        is_late => is_late(&app, &receipt),
        state => Serde(state),
        is_pending => report.is_none() || matches!(hunt, Some(Hunt::Searching)),
        place => place.map(|place| context! { ahead => place.ahead, wait => times::likely_wait(place.seconds, lang) }),
        hides_results,
        report => report.map(|report| report_view(report, lang)),
        hunt => hunt.map(|hunt| hunt_view(&hunt, lang)),
        notes,
        receipt => receipt_view(&app, &receipt, lang)?,
    };
    visit.page(&app, "student/submission.html", values)
}

/// Someone who has left the roster is known by their key.
pub fn name_of(app: &App, key: &str) -> String {
    text::visible(app.current().students.get(key).map_or(key, |person| &person.name))
}

/// For whoever sent it, with any extension.
fn is_late(app: &App, receipt: &Receipt) -> bool {
    let Ok(sender) = Enrolled::new(app, &receipt.sender) else { return false };
    let deadline = sender.given(&receipt.assignment).ok().and_then(|given| given.window.deadline);
    deadline.is_some_and(|deadline| deadline < receipt.received)
}

fn receipt_view(app: &App, receipt: &Receipt, lang: Lang) -> Result<Value> {
    let (current, no_rules) = (app.current(), Policy::default());
    let section = current.students.get(&receipt.sender).and_then(|person| person.section.as_deref());
    let assignment = current.edition.term.named(&receipt.assignment);
    let rules = assignment.map_or(&no_rules, |assignment| assignment.rules.of_section(section));
    let files = app.inbox.listing(receipt)?;
    let file = |(path, size): &(String, u64)| {
        context! { path, name => text::visible(path), size => text::format_size(*size) }
    };
    Ok(context! {
        received => times::exact(receipt.received, rules, lang),
        sender => name_of(app, &receipt.sender),
        sender_key => &receipt.sender,
        authors => Value::from_iter(receipt.authors.iter().map(|key| name_of(app, key))),
        files => Value::from_iter(files.iter().take(MOST_FILES_LISTED).map(file)),
        more_files => files.len().saturating_sub(MOST_FILES_LISTED),
        id => &receipt.id,
        way => Serde(receipt.way),
        commit => &receipt.commit,
        digest => &receipt.digest,
    })
}

/// What the cases and rules alone give. Lateness and review belong to the mark, which is on the assignment's page.
fn report_view(report: StudentReport, lang: Lang) -> Value {
    let passed = report.cases.iter().filter(|case| case.passed()).count();
    let facts = context! {
        is_unbuilt => report.build_failure.is_some(),
        has_cases => !report.cases.is_empty(),
        tone => if report.is_in_doubt() { "unsure" } else if report.passed() { "good" } else { "bad" },
        doubts => words::doubts(&report, lang),
        broken_rules => Value::from_iter(report.broken_rules().map(|rule| {
            context! { name => &rule.name, message => rule.finding.message.words(lang) }
        })),
    };
    let mark = Mark {
        score: Some(engine::grade::rounded(report.score, report.max_score)),
        max_score: report.max_score,
        outcome: match &report.build_failure {
            Some(failure) => failure.message.clone(),
            None => say!("class.passed", passed = passed, total = report.cases.len()),
        },
        on_request: report.rules_for_a_person().map(|rule| rule.name.clone()).collect(),
        ..Mark::default()
    };
    let feedback = Feedback { student: "", mark: &mark, report: Some(report), files: Vec::new() };
    context! { view => Serde(StudentView::for_student(&feedback, lang)), ..facts }
}

fn hunt_view(hunt: &Hunt, lang: Lang) -> Value {
    let mistake = match hunt {
        Hunt::Found { failing, .. } => Some(context! {
            title => failing.title(lang),
            message => failing.finding.message.words(lang),
            lines => Serde(explain(&failing.finding, lang)),
            pictures => Serde(PictureView::all_of(failing.finding.evidence.as_deref(), lang)),
            is_waived => false,
        }),
        _ => None,
    };
    context! { mistake, ..Serde(hunt.json(lang)) }
}
