//! The review desk, for staff who are signed in.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use serde_json::Value as Json;

use super::claims::{self, Queued};
use super::forms::{Page, go_to};
use super::queue_page::QUEUE;
use super::staff::{Staff, Work};
use super::tickets::{Reason, Ticket};
use crate::accounts::Role;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::pages::address;
use crate::submissions::store;
use base::parallel::lock;
use gradebook::{Record, received};
use web::desk::{Answer, Desk, Visitor, link_to};

const BASE: &str = "/staff/desk/";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/desk", Access::Staff, async || go_to(BASE)),
        Route::get("/staff/desk/", Access::Staff, answer),
        Route::get("/staff/desk/{*path}", Access::Staff, answer),
        Route::post("/staff/desk/{*path}", Access::Staff, answer),
        Route::get("/staff/requests/{name}/{key}/desk", Access::Staff, open_work),
    ]
}

fn desk_of(app: &App) -> Result<Arc<Desk>, Refusal> {
    if app.current().edition.term.is_frozen() {
        return Err(Refusal::conflict(say!("requests.desk-frozen")));
    }
    let mut known = lock(&app.requests.desk);
    match &*known {
        Some(desk) => Ok(desk.clone()),
        None => Ok(known.insert(Arc::new(Desk::open(&app.folder.out, app.jobs.max(1))?)).clone()),
    }
}

/// A page that keeps itself current in a forgotten tab is no activity.
fn is_by_a_person(method: &Method, headers: &HeaderMap) -> bool {
    let is_opened = headers.get("sec-fetch-mode").is_none_or(|mode| mode == "navigate");
    method == Method::POST || is_opened || headers.contains_key("gabarito-by-a-person")
}

fn held_by_others(staff: &Staff, queue: &[Queued], assignment: &str) -> HashMap<String, String> {
    let mut held = HashMap::new();
    for Queued { ticket, holder } in queue.iter().filter(|own| own.ticket.assignment == assignment) {
        if let Some(holder) = holder.as_ref().filter(|holder| **holder != staff.name) {
            held.extend(ticket.team.iter().map(|key| (key.clone(), holder.clone())));
        }
    }
    held
}

/// One that they merely reopened at the desk did not come from the queue.
fn reviews_held_by(staff: &Staff, queue: Vec<Queued>) -> Vec<Arc<Ticket>> {
    let held = queue.into_iter().filter(|own| own.holder.as_ref() == Some(&staff.name)).map(|own| own.ticket);
    held.filter(|own| own.needs_the_desk() && own.reasons != [Reason::Reopened]).collect()
}

/// Once one of the `held` reviews is finished: the queue, or the team's page if a message still awaits a reply.
fn page_after(staff: &Staff, held: &[Arc<Ticket>]) -> Result<Option<String>> {
    for Ticket { assignment, team, .. } in held.iter().map(Arc::as_ref) {
        let Some(person) = staff.overseen(team).first().copied() else { continue };
        match claims::find(&staff.app, assignment, &person.key)? {
            Some(now) if now.ticket.needs_the_desk() => {}
            Some(_) => return Ok(Some(address(QUEUE, &[assignment, &person.key]))),
            None => return Ok(Some(QUEUE.into())),
        }
    }
    Ok(None)
}

async fn answer(
    State(app): State<App>,
    visit: Visit,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Page {
    let (staff, desk) = (Staff::of(&app, &visit)?, desk_of(&app)?);
    if is_by_a_person(&method, &headers) {
        claims::note_activity(&app, &staff.name)?;
    }
    let command: Json = serde_json::from_slice(&body).unwrap_or_default();
    let (is_finish, assignment) =
        (command["do"] == "finish", command["assignment"].as_str().unwrap_or_default());
    let is_known = staff.current.edition.term.named(assignment).is_some();
    let _not_frozen = is_known.then(|| app.journals.keep_open(assignment)).transpose()?;
    let queue = if is_finish { claims::queue(&app)? } else { Vec::new() };
    let visitor = Visitor {
        held_by_others: held_by_others(&staff, &queue, assignment),
        name: Some(staff.name.clone()),
        lang: visit.lang,
        sections: staff.account.sections.clone().filter(|_| staff.account.role == Role::Assistant),
        home: Some(QUEUE.into()),
    };
    let (path, query) = (uri.path().strip_prefix(BASE).unwrap_or_default(), uri.query().unwrap_or_default());
    let method = if method == Method::POST { "POST" } else { "GET" };
    let held = reviews_held_by(&staff, queue);
    let Answer { status, headers, mut body } = desk.answer(&visitor, method, path, query, &body);
    if let Some(next) = page_after(&staff, &held)?
        && let Ok(Json::Object(mut done)) = serde_json::from_slice(&body)
    {
        done.insert("go".into(), next.into());
        body = Json::Object(done).to_string().into();
    }
    let head = headers
        .into_iter()
        .fold(Response::builder().status(status), |head, (name, value)| head.header(name, value));
    Ok(head.body(Body::from(body)).map_err(anyhow::Error::from)?)
}

/// Whether the results folder, which the desk reads, has the submissions that may count now.
fn is_written(staff: &Staff, work: &Work) -> Result<bool> {
    let (app, live) = (&staff.app, work.live);
    let course = staff.current.edition.digest_of(work.assignment()).unwrap_or_default();
    let sent = app.db().read(|db| store::sent_by(db, work.assignment(), &work.team, course))?;
    let handin = app.journals.read(&live.folder, |reviews| {
        received::hand_in(&work.team, &sent, &live.policy, reviews, |_| Ok(Record::default()))
    })?;
    Ok(sent.is_empty() || live.has_written(&work.person.key, &handin))
}

async fn open_work(State(app): State<App>, visit: Visit, Path((name, key)): Path<(String, String)>) -> Page {
    let staff = Staff::of(&app, &visit)?;
    if !is_written(&staff, &staff.work(&name, &key)?)? {
        app.books.catch_up();
        if let Some(trouble) = app.books.trouble() {
            return Err(anyhow::anyhow!(trouble).into());
        }
    }
    go_to(&format!("{BASE}{}", link_to(&name, &key)))
}
