//! One team's request and messages, for the member of staff who sees to them.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, State};
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::claims::{self, Queued};
use super::forms::{Page, conflict, go_to, message_of, refused, required_text, ruling_of, time_since};
use super::queue_page::QUEUE;
use super::staff::{Staff, Work};
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::LONGEST_MESSAGE;
use crate::marks::{Enrolled, Reader};
use crate::pages::address;
use base::messages::Lang;
use base::parallel::lock;
use gradebook::results::OwnMark;
use gradebook::review::{Reviews, Topic};
use gradebook::{Decision, Person, ReviewState, Status};

type Named = Path<(String, String)>;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/requests/{name}/{key}", Access::Staff, show),
        Route::post("/staff/requests/{name}/{key}", Access::Staff, reply),
        Route::post("/staff/requests/{name}/{key}/claim", Access::Staff, claim),
        Route::post("/staff/requests/{name}/{key}/release", Access::Staff, release),
        Route::post("/staff/requests/{name}/{key}/close", Access::Staff, close),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    text: String,
    /// The last message that the page showed.
    seen: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Release {
    /// Whom the page showed to have it.
    pub holder: String,
}

/// As staff see it. `None` for one who has left the roster.
pub fn mark_of(staff: &Staff, work: &Work, person: &Person, lang: Lang) -> Result<Option<OwnMark>> {
    let Ok(student) = Enrolled::new(&staff.app, &person.key) else { return Ok(None) };
    Ok(student.marks(Reader::Staff, lang)?.own.into_iter().find(|own| own.assignment == work.assignment()))
}

/// For the macro `mark_line`.
pub fn mark_line(own: Option<OwnMark>, lang: Lang) -> Option<Value> {
    own.map(|OwnMark { mark, .. }| {
        context! { score => mark.score, most => mark.max_score, provisional => mark.provisional, summary => mark.summary(lang) }
    })
}

/// The desk has nothing to finish for any of the team, as when other files have come to count again, or the teacher
/// set the mark.
fn has_nothing_to_review(staff: &Staff, work: &Work) -> Result<bool> {
    let is_settled = |OwnMark { mark, review_state, .. }| {
        review_state == ReviewState::Done
            || mark.overridden
            || matches!(mark.status, Status::Excused | Status::Missing)
    };
    for person in work.team.iter().filter_map(|key| staff.current.live.everyone.get(key)) {
        if !mark_of(staff, work, person, Lang::En)?.is_none_or(is_settled) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether its review holds anything that the student does not see yet.
fn is_half_reviewed(reviews: &Reviews, team: &[String]) -> bool {
    reviews.last_finish(team).is_none() && reviews.is_read_since(team, Timestamp::MIN)
}

fn last_message(reviews: &Reviews, person: &str) -> String {
    reviews.conversation(person).last().map(|(_, entry)| entry.action.clone()).unwrap_or_default()
}

fn queued(staff: &Staff, work: &Work) -> Result<Option<Queued>> {
    claims::find(&staff.app, work.assignment(), &work.person.key)
}

/// The caller has the turn.
fn require_not_held_by_another(staff: &Staff, work: &Work) -> Result<Option<Queued>, Refusal> {
    let queued = queued(staff, work)?;
    match queued.as_ref().and_then(|own| own.holder.as_ref()).filter(|holder| **holder != staff.name) {
        Some(holder) => Err(Refusal::conflict(say!("requests.held-by", name = holder))),
        None => Ok(queued),
    }
}

fn own_page(work: &Work) -> String {
    address(QUEUE, &[work.assignment(), &work.person.key])
}

fn page(staff: &Staff, work: &Work, visit: &Visit, error: Option<String>, draft: &str) -> Page {
    let (lang, queued, mut members) = (visit.lang, queued(staff, work)?, Vec::new());
    for person in &work.members {
        let (mark, rules) =
            (mark_line(mark_of(staff, work, person, lang)?, lang), work.live.rules_for(person));
        members.push(staff.app.journals.read(&work.live.folder, |reviews| {
            let messages = reviews.conversation(&person.key);
            Ok(context! {
                name => &person.name,
                key => &person.key,
                mark,
                awaits_reply => messages.last().is_some_and(|(ruling, _)| ruling.awaits_reply()),
                messages => Value::from_iter(messages.into_iter().map(|said| message_of(rules, said, lang))),
                seen => last_message(reviews, &person.key),
                address => address(QUEUE, &[work.assignment(), &person.key]),
                draft => if person.key == work.person.key { draft } else { "" },
            })
        })?);
    }
    let questions = staff.app.journals.read(&work.live.folder, |reviews| {
        let asked =
            reviews.all_requests(&work.team).into_iter().filter(|(ruling, _)| !ruling.note.is_empty());
        Ok(Value::from_iter(asked.map(|said| message_of(work.live.rules_for(work.person), said, lang))))
    })?;
    let ticket = queued.map(|Queued { ticket, holder }| {
        context! {
            reasons => Serde(&ticket.reasons),
            waited => time_since(ticket.since, lang),
            is_mine => holder.as_ref() == Some(&staff.name),
            holder,
        }
    });
    let values = context! {
        ticket, questions, error,
        members => Value::from_iter(members),
        has_code => !work.live.policy.is_typed,
        has_nothing_to_review => has_nothing_to_review(staff, work)?,
        longest => LONGEST_MESSAGE,
        work => staff.label(QUEUE, work.assignment(), &work.team),
    };
    visit.page(&staff.app, "requests/ticket.html", values)
}

async fn show(State(app): State<App>, visit: Visit, Path((name, key)): Named) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let work = staff.work(&name, &key)?;
    claims::note_activity(&app, &staff.name)?;
    page(&staff, &work, &visit, None, "")
}

fn save_reply(staff: &Staff, work: &Work, Reply { text, seen }: &Reply) -> Result<(), Refusal> {
    let (text, key) = (required_text(text, LONGEST_MESSAGE)?, &work.person.key);
    let _turn = lock(&staff.app.requests.turn);
    require_not_held_by_another(staff, work)?;
    let can_be_finished = !has_nothing_to_review(staff, work)?;
    Ok(staff.app.journals.change(&work.live.folder, &staff.name, |reviews| {
        match reviews.conversation(key).last() {
            // A double click.
            Some((last, entry))
                if entry.author == staff.name && !last.awaits_reply() && last.note == text =>
            {
                Ok(Vec::new())
            }
            _ if last_message(reviews, key) != *seen => Err(conflict(say!("requests.new-message"))),
            _ if reviews.reopening(&work.team).is_some()
                || (can_be_finished && is_half_reviewed(reviews, &work.team)) =>
            {
                Err(conflict(say!("requests.finish-before-reply")))
            }
            _ => Ok(ruling_of(key, Topic::Appeal, Decision::Replied, &text)),
        }
    })?)
}

async fn reply(
    State(app): State<App>,
    visit: Visit,
    Path((name, key)): Named,
    Form(reply): Form<Reply>,
) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let work = staff.work(&name, &key)?;
    match save_reply(&staff, &work, &reply) {
        Ok(()) if queued(&staff, &work)?.is_some() => go_to(&own_page(&work)),
        Ok(()) => go_to(QUEUE),
        Err(refusal) => refused(&refusal, visit.lang, |why| page(&staff, &work, &visit, why, &reply.text)),
    }
}

async fn claim(State(app): State<App>, visit: Visit, Path((name, key)): Named) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let (work, _turn) = (staff.work(&name, &key)?, lock(&app.requests.turn));
    let free = require_not_held_by_another(&staff, &work)?;
    let Queued { ticket, .. } = free.ok_or_else(|| Refusal::conflict(say!("requests.left-queue")))?;
    if !staff.can_see_to(&ticket) {
        return Err(Refusal::conflict(say!("requests.other-sections")));
    }
    claims::set(&app, &ticket, Some(&staff.name))?;
    go_to(&own_page(&work))
}

/// Its holder gives it back, or the teacher takes it from the one whom their page showed.
pub fn require_may_release(staff: &Staff, holder: &str, seen: &Release) -> Result<(), Refusal> {
    match holder == staff.name || (staff.is_teacher() && holder == seen.holder) {
        true => Ok(()),
        false => Err(Refusal::conflict(say!("requests.held-by", name = holder))),
    }
}

async fn release(
    State(app): State<App>,
    visit: Visit,
    Path((name, key)): Named,
    Form(seen): Form<Release>,
) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let (work, _turn) = (staff.work(&name, &key)?, lock(&app.requests.turn));
    if let Some(Queued { ticket, holder: Some(holder) }) = queued(&staff, &work)? {
        require_may_release(&staff, &holder, &seen)?;
        claims::set(&app, &ticket, None)?;
    }
    go_to(QUEUE)
}

async fn close(State(app): State<App>, visit: Visit, Path((name, key)): Named) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let (work, _turn) = (staff.work(&name, &key)?, lock(&app.requests.turn));
    require_not_held_by_another(&staff, &work)?;
    if !has_nothing_to_review(&staff, &work)? {
        return Err(Refusal::conflict(say!("requests.finish-at-desk")));
    }
    app.journals.change(&work.live.folder, &staff.name, |reviews| {
        let members = work.team.iter().filter(|_| reviews.open_request(&work.team).is_some());
        Ok(members.map(|key| (Topic::Request.of(key), None)).collect())
    })?;
    go_to(QUEUE)
}
