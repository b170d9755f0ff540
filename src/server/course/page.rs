//! The page where a teacher sees what is published, and publishes what was pushed, or freezes.

use std::time::Duration;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::freezing::Freeze;
use super::history::{self, Signature};
use super::preview::Preview;
use super::proposals::{Edit, Proposal, Stage};
use super::pushing;
use super::repository::CourseRepository;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use base::messages::{Lang, Message};
use base::text;
use engine::report::words::in_words;
use gradebook::results::Move;

pub const ADDRESS: &str = "/staff/publish";
/// A page waits this long for quick work, and otherwise says that the work goes on.
const WAIT_FOR_PREVIEW: Duration = Duration::from_secs(1);
const WAIT_FOR_PUBLISHING: Duration = Duration::from_secs(20);
const LONGEST_WHY: usize = 500;
const EDITIONS_SHOWN: usize = 20;

/// What is proposed. With none of these, it is what was pushed. An empty name is the whole term.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Asked {
    freeze: Option<String>,
    thaw: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sent {
    freeze: Option<String>,
    thaw: Option<String>,
    commit: Option<String>,
    /// The one that it replaces.
    edition: i64,
    why: String,
    /// It asks only for a new preview.
    again: Option<String>,
}

pub fn routes() -> Vec<Route> {
    vec![Route::get(ADDRESS, Access::Teacher, show), Route::post(ADDRESS, Access::Teacher, publish)]
}

impl Asked {
    /// `None` if nothing is pushed, or what it asks for is so already.
    fn proposal(&self, app: &App) -> Result<Option<Proposal>, Refusal> {
        let edition = app.current().edition.clone();
        let Some(name) = self.freeze.as_ref().or(self.thaw.as_ref()) else {
            let pushed = CourseRepository::open(&app.folder)?.pushed();
            return Ok(pushed.map(|commit| Proposal { base: edition.number, edit: Edit::Pushed(commit) }));
        };
        let (term, is_frozen) = (&edition.term, self.freeze.is_some());
        let folders = term.assignments.iter().filter(|own| term.column_of(&own.name) == name).collect_vec();
        let is_so_already = match name.as_str() {
            "" => term.is_frozen() == is_frozen,
            _ if folders.is_empty() => return Err(Refusal::not_found()),
            _ => folders.iter().all(|own| own.is_frozen == is_frozen),
        };
        let freeze = Freeze { assignment: Some(name.clone()).filter(|name| !name.is_empty()), is_frozen };
        Ok((!is_so_already).then(|| Proposal { base: edition.number, edit: Edit::Freeze(freeze) }))
    }

    fn address(&self) -> String {
        let query = serde_urlencoded::to_string(self).unwrap_or_default();
        if query.is_empty() { ADDRESS.into() } else { format!("{ADDRESS}?{query}") }
    }
}

async fn show(State(app): State<App>, visit: Visit, Query(asked): Query<Asked>) -> Result<Response, Refusal> {
    page(&app, &visit, &asked, None, "")
}

async fn publish(State(app): State<App>, visit: Visit, Form(sent): Form<Sent>) -> Result<Response, Refusal> {
    let (asked, why) =
        (Asked { freeze: sent.freeze, thaw: sent.thaw }, sent.why.split_whitespace().join(" "));
    let refuse = |status: StatusCode, refusal: Message| {
        let page = page(&app, &visit, &asked, Some(refusal), &why)?;
        Ok((status, page).into_response())
    };
    let is_as_seen = |own: &Proposal| {
        own.base == sent.edition
            && !matches!(&own.edit, Edit::Pushed(commit) if Some(commit) != sent.commit.as_ref())
    };
    let Some(proposal) = asked.proposal(&app)?.filter(is_as_seen) else {
        return refuse(StatusCode::CONFLICT, say!("publish.stale"));
    };
    if sent.again.is_some() {
        proposal.forget_preview(&app);
        return Ok(Redirect::to(&asked.address()).into_response());
    }
    if why.chars().count() > LONGEST_WHY || (why.is_empty() && matches!(proposal.edit, Edit::Freeze(_))) {
        return refuse(StatusCode::BAD_REQUEST, say!("publish.say-why", most = LONGEST_WHY));
    }
    let signature = Signature { author: visit.account.name.clone(), why: text::visible(&why) };
    if !proposal.start_publishing(&app, signature) {
        return refuse(StatusCode::CONFLICT, say!("publish.not-previewed"));
    }
    proposal.wait(&app, WAIT_FOR_PUBLISHING);
    let is_done = app.current().edition.number > proposal.base;
    Ok(Redirect::to(&if is_done { ADDRESS.into() } else { asked.address() }).into_response())
}

/// After a `refusal`, it has the reason that was typed.
fn page(
    app: &App,
    visit: &Visit,
    asked: &Asked,
    refusal: Option<Message>,
    why: &str,
) -> Result<Response, Refusal> {
    let (edition, lang) = (app.current().edition.clone(), visit.lang);
    let (term, history) = (&edition.term, app.db().read(history::history)?);
    let editions = history.iter().take(EDITIONS_SHOWN).map(|own| {
        let time = term.assignments[0].rules.show(own.time);
        context! { number => own.number, time, author => &own.author, why => &own.why }
    });
    let columns = term.assignments.iter().map(|own| (term.column_of(&own.name), own.is_frozen));
    let columns = columns.unique_by(|(name, _)| *name).map(|(name, is_frozen)| context! { name, is_frozen });
    let values = context! {
        editions => editions.collect_vec(),
        moved => rows_of(&app.db().read(|db| history::moved_by(db, edition.number))?, Lang::En),
        proposal => asked.proposal(app)?.map(|proposal| view_of(app, &proposal, lang)).transpose()?,
        asked => Serde(asked),
        assignments => columns.collect_vec(),
        is_term_frozen => term.is_frozen(),
        repository => app.link(pushing::ADDRESS),
        trouble => app.books.trouble(),
        longest_why => LONGEST_WHY,
        refusal => refusal.map(|refusal| refusal.words(lang)),
        why,
    };
    visit.page(app, "course/publish.html", values)
}

fn view_of(app: &App, proposal: &Proposal, lang: Lang) -> anyhow::Result<Value> {
    if matches!(proposal.stage(app), Stage::Checking) {
        proposal.wait(app, WAIT_FOR_PREVIEW);
    }
    let (commit, freeze) = match &proposal.edit {
        Edit::Pushed(commit) => (Some(commit), None),
        Edit::Freeze(freeze) => (None, Some(freeze)),
    };
    let subject = commit.map(|commit| CourseRepository::open(&app.folder)?.subject_of(commit)).transpose()?;
    let stage = proposal.stage(app);
    let (preview, time) = match &stage {
        Stage::Previewed(preview, time) => (
            Some(preview_in(preview, lang)),
            Some(app.current().edition.term.assignments[0].rules.show(*time)),
        ),
        _ => (None, None),
    };
    let is_checking = matches!(stage, Stage::Checking);
    Ok(
        context! { edition => proposal.base, commit, subject, freeze => Serde(freeze), is_checking, preview, time },
    )
}

fn preview_in(preview: &Preview, lang: Lang) -> Value {
    context! {
        problems => in_words(&preview.problems, lang),
        remarks => in_words(&preview.remarks, lang),
        checked => text::listed(&preview.checked),
        files => Serde(&preview.files),
        changes => preview.assignments.iter().map(|change| change.message().words(lang)).collect_vec(),
        joining => preview.joining.join(", "),
        leaving => preview.leaving.join(", "),
        moved => rows_of(&preview.moved, lang),
    }
}

fn rows_of(moved: &[Move], lang: Lang) -> Vec<Value> {
    let row = |own: &Move| {
        let why = if lang == Lang::En { &own.why } else { &own.reason };
        context! { student => &own.student, exercise => &own.exercise, from => own.from, to => own.to, why }
    };
    moved.iter().map(row).collect()
}
