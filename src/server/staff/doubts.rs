//! Settling doubts, and reopening them. The journal gets what `gabarito settle` would write.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::rulings;
use super::showing::{self, Filter, desk_link, work_link};
use super::sight::Sight;
use super::summary::{Held, Progress, Question};
use crate::app::App;
use crate::http::{Refusal, Visit};
use base::messages::Lang;
use base::{digest, text};
use gradebook::review::{self, SubjectPath};

/// Of one doubt, where the page has them all.
const STUDENTS_SHOWN: usize = 5;

#[derive(Deserialize)]
pub struct Answer {
    /// The [`id_of`] a question.
    question: String,
    /// A key. Empty for all whom it touches.
    #[serde(default)]
    student: String,
    /// The version of the question, or that student's own subject.
    seen: String,
}

/// Each with its assignment's name.
fn questions(sight: &Sight) -> impl Iterator<Item = (&str, &Question)> {
    let names = sight.current.live.assignments.iter().map(|live| &*live.folder.name);
    names.flat_map(|name| sight.summary().progress(name).questions.iter().map(move |own| (name, own)))
}

fn id_of((assignment, question): (&str, &Question)) -> String {
    digest::of_value(&(assignment, &question.cause, question.is_settled))[..16].into()
}

fn view(sight: &Sight, name: &str, question: &Question, filter: &Filter, lang: Lang) -> Value {
    let (progress, is_alone) = (sight.summary().progress(name), !filter.only.is_empty());
    let (held, pager) = filter.page_of(question.held.iter());
    let student = |held: &Held| {
        let entry = &progress.entries[held.entry];
        json!({
            "key": entry.key,
            "name": sight.listed(entry).term.label,
            "link": work_link(&entry.key, name),
            "desk": entry.handin.map(|_| desk_link(name, &entry.key)),
            "score": entry.score,
            "reason": text::visible(held.reason.words(lang)),
            "seen": held.own,
        })
    };
    let held = held.into_iter().take(if is_alone { usize::MAX } else { STUDENTS_SHOWN });
    json!({
        "id": id_of((name, question)),
        "assignment": name,
        "words": text::visible(question.words.words(lang)),
        "is_settled": question.is_settled,
        "is_of_class": question.is_of_class(),
        "seen": question.version,
        "count": question.held.len(),
        "max_score": progress.max_score,
        "students": held.map(student).collect_vec(),
        "pager": is_alone.then_some(pager),
    })
}

fn render(app: &App, visit: &Visit, filter: &Filter, is_stale: bool) -> Result<Response, Refusal> {
    let sight = Sight::new(app, &visit.account);
    let wanted = questions(&sight).filter(|own| filter.only.is_empty() || id_of(*own) == filter.only);
    let views = wanted.map(|(name, question)| view(&sight, name, question, filter, visit.lang));
    let values = json!({
        "questions": views.collect_vec(),
        "is_alone": !filter.only.is_empty(),
        "is_saved": filter.saved.is_some(),
        "is_stale": is_stale,
        "is_behind": app.books.trouble().is_some(),
    });
    showing::page(app, visit, "staff/doubts.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    render(&app, &visit, &filter, false)
}

/// `None` unless the question is as its page showed it. One student's answer holds for their team.
fn subjects_for<'q>(
    progress: &Progress,
    question: &'q Question,
    answer: &Answer,
) -> Option<Vec<&'q SubjectPath>> {
    if answer.student.is_empty() {
        let all = question.held.iter().flat_map(|held| held.shared.iter().chain([&held.own]));
        return (question.version == answer.seen).then(|| all.sorted().dedup().collect());
    }
    let entry_of = |held: &Held| &progress.entries[held.entry];
    let is_named = |held: &&Held| entry_of(held).key == answer.student && held.own.0 == answer.seen;
    let named =
        question.held.iter().find(is_named).filter(|held| !question.is_settled || held.shared.is_empty())?;
    let is_in_team = |held: &&Held| {
        held.entry == named.entry
            || (entry_of(held).handin.is_some() && entry_of(held).handin == entry_of(named).handin)
    };
    Some(question.held.iter().filter(is_in_team).map(|held| &held.own).collect())
}

pub async fn settle(
    State(app): State<App>,
    visit: Visit,
    Form(answer): Form<Answer>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let found = questions(&sight).find(|own| id_of(*own) == answer.question).and_then(|(name, question)| {
        Some((name, question, subjects_for(sight.summary().progress(name), question, &answer)?))
    });
    let Some((name, question, subjects)) = found else {
        let page = render(&app, &visit, &Filter::default(), true)?;
        return Ok((axum::http::StatusCode::CONFLICT, page).into_response());
    };
    let live = rulings::open_to_rulings(&sight.current, name)?;
    let value = (!question.is_settled).then(|| review::Value::Settled(text::visible(&question.cause)));
    let changes = subjects.into_iter().map(|subject| (subject.clone(), value.clone())).collect();
    app.journals.change(&live.folder, &visit.account.name, |_| Ok(changes))?;
    rulings::let_books_follow(&app);
    Ok(Redirect::to("/staff/doubts?saved=1").into_response())
}
