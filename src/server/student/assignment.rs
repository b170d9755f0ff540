//! One assignment's page, and the files that are dropped on it.

use anyhow::Result;
use axum::extract::{Extension, Multipart, Path, State};
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::downloads::Offered;
use super::progress::{Progress, cell_of, submissions_of, takes_work};
use super::rules::Rules;
use super::{address_of, statement, submission, times};
use crate::app::App;
use crate::http::{Arrived, Refusal, Visit};
use crate::limits::{LARGEST_UPLOAD, MOST_FILES};
use crate::marks::{Enrolled, Given, Reader};
use crate::submissions::store::Stored;
use crate::submissions::{self, Offer, Shown, Taken, files_in, take};
use crate::{accounts, git, requests};
use base::messages::{Lang, Message};
use base::text;
use engine::report::words::fraction;
use gradebook::received::Way;
use gradebook::results::OwnMark;
use gradebook::{Counting, Status};
use web::pages::StudentView;

/// While results are hidden, each score is read from a whole record. Older ones are on their own pages.
const MOST_RECORDS_READ: usize = 20;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
) -> Result<Response, Refusal> {
    page(&app, &visit, &name, None)
}

/// A refusal comes back on the assignment's page.
pub async fn hand_in(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Extension(arrived): Extension<Arrived>,
    upload: Multipart,
) -> Result<Response, Refusal> {
    match receive(&app, &visit, &name, arrived, upload).await {
        Ok(Taken { receipt, is_repeated }) => {
            let query = if is_repeated { "?repeated=true" } else { "" };
            Ok(Redirect::to(&format!("/submissions/{}{query}", receipt.id)).into_response())
        }
        Err(refusal) => {
            let Ok(page) = page(&app, &visit, &name, Some(&refusal.message)) else { return Err(refusal) };
            let wait = refusal.retry_after.map(|wait| [(RETRY_AFTER, wait.as_secs() + 1)]);
            Ok((refusal.status, wait, page).into_response())
        }
    }
}

async fn receive(
    app: &App,
    visit: &Visit,
    name: &str,
    arrived: Arrived,
    upload: Multipart,
) -> Result<Taken, Refusal> {
    let offer = Offer { files: files_in(upload).await?, way: Way::Page, commit: None };
    let student = Enrolled::new(app, &visit.account.key).map_err(Refusal::of_work)?.at(arrived);
    take(&student, &student.given(name).map_err(Refusal::of_work)?, offer)
}

fn page(app: &App, visit: &Visit, name: &str, refusal: Option<&Message>) -> Result<Response, Refusal> {
    let (student, lang) = (&Enrolled::new(app, &visit.account.key)?, visit.lang);
    let (given, marks) = (&student.given(name)?, &student.marks(Reader::Student, lang)?);
    let (own, sent) = (marks.of(given.name()), submissions_of(student, given)?);
    let rules = Rules { student, given, marks, sent: &sent, lang };
    let awaits_a_person = own.is_some_and(|own| !own.mark.awaits.is_empty());
    let is_waiting = sent.iter().any(|own| !submissions::State::of(app, own).is_over());
    let account = own.and_then(|own| account_of(own, student, lang));
    // Where the mark is told of, they come with it.
    let reasons = if account.is_none() { crate::staff::reasons_for(student, given)? } else { Vec::new() };
    let values = context! {
        refusal => refusal.map(|refusal| refusal.words(lang)),
        progress => Serde(Progress::of(student, given, marks, &sent, lang)),
        rules => Serde(rules.in_words()),
        handing_in => handing_in(&rules),
        seconds_to_refresh => if is_waiting { 3 } else if awaits_a_person { 6 } else { 30 },
        summary => cell_of(student, given, marks).map(|cell| &cell.summary),
        account,
        reasons,
        has_ranking => crate::ranking::board_for(student, given).is_ok(),
        team => accounts::teams::part(student, given)?,
        requests => requests::part(student, given, own, lang)?,
        submissions => listed(student, given, own, sent, lang)?,
        ..material(student, given, lang)?
    };
    visit.page(app, "student/assignment.html", values)
}

/// The statement, and where the files to start from are.
fn material(student: &Enrolled, given: &Given, lang: Lang) -> Result<Value> {
    let Some(exercise) = given.exercise else { return Ok(context! { statement => (), has_files => false }) };
    let offered = Offered::by(student, exercise)?;
    let statement = statement::of(exercise, &offered.attachments, &address_of(given.name()), lang)?;
    Ok(context! { statement, has_files => offered.materials.is_some() })
}

/// What the form needs, or why there is none.
fn handing_in(rules: &Rules) -> Value {
    let Rules { student, given, lang, .. } = *rules;
    let (name, closes) = (given.name(), given.window.closes.filter(|_| given.window.is_closed(student.now)));
    let obstacle = match closes {
        _ if !given.assignment.is_graded() => Some(say!("handing.typed")),
        _ if given.assignment.is_frozen => Some(say!("taking.frozen", name = name)),
        _ if !given.is_served() => Some(say!("handing.elsewhere")),
        Some(closes) => {
            Some(say!("taking.closed", name = name, time = times::moment(closes, given.rules, lang)))
        }
        None if !takes_work(student, given) => Some(say!("handing.not-now")),
        None => rules.lack_of_attempts().filter(|_| rules.next_attempt() == Some(Timestamp::MAX)),
    };
    let is_late = given.window.deadline.is_some_and(|deadline| deadline < student.now);
    let warning = rules.lack_of_attempts().or(is_late.then(|| say!("handing.late")));
    let programs = given.exercise.iter().flat_map(|exercise| &exercise.programs);
    context! {
        sources => programs.flat_map(|program| program.sources.clone()).collect::<Vec<_>>().join(", "),
        obstacle => obstacle.map(|obstacle| obstacle.words(lang)),
        warning => warning.map(|warning| warning.words(lang)),
        folder => text::shell_word(student.current.edition.term.column_of(name)),
        clone_url => text::shell_word(&git::clone_url(&student.app, &student.person.key)),
        most_bytes => LARGEST_UPLOAD,
        most_files => MOST_FILES,
        largest => text::format_size(LARGEST_UPLOAD),
    }
}

/// How the mark came about. There is none to tell of while it is withheld, or while nothing is handed in or marked.
fn account_of(own: &OwnMark, student: &Enrolled, lang: Lang) -> Option<Value> {
    let is_blank = matches!(own.mark.status, Status::Missing | Status::NotEntered) && !own.mark.overridden;
    let receipt = own.record.as_ref().and_then(|record| record.receipt.as_ref());
    let view = || Serde(StudentView::for_student(&own.feedback(&student.person.name), lang));
    (!own.is_withheld && !is_blank).then(|| context! { receipt, view => view() })
}

/// The team's submissions, the newest first.
fn listed(
    student: &Enrolled,
    given: &Given,
    own: Option<&OwnMark>,
    sent: Vec<Stored>,
    lang: Lang,
) -> Result<Vec<Value>> {
    let app = &student.app;
    let counted = match given.rules.serving.counts {
        Counting::Last => sent.last().map(|last| last.receipt.id.clone()),
        Counting::Best => own.and_then(|own| own.record.as_ref()?.receipt.clone()),
    };
    let line = |(age, stored): (usize, Stored)| {
        let (receipt, state) = (stored.receipt.clone(), submissions::State::of(app, &stored));
        let score = match given.hides_results {
            true if age >= MOST_RECORDS_READ => None,
            true => Shown::of(app, stored, true)?.report.map(|public| (public.score, public.max_score)),
            false => {
                stored.outcome.and_then(|own| own.score).zip(given.exercise.map(|own| own.settings.points()))
            }
        };
        Ok(context! {
            id => &receipt.id,
            received => times::exact(receipt.received, given.rules, lang),
            sender => (given.team.len() > 1).then(|| submission::name_of(app, &receipt.sender)),
            state => Serde(state),
            score => score.filter(|(_, most)| *most > 0.0).map(|(score, most)| fraction(score, most, lang)),
            is_public_score => given.hides_results,
            is_late => given.window.deadline.is_some_and(|deadline| deadline < receipt.received),
            counts => counted.as_ref() == Some(&receipt.id),
        })
    };
    sent.into_iter().rev().enumerate().map(line).collect()
}
