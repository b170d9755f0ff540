//! The staff's queue of requests and appeals.

use anyhow::Result;
use axum::Form;
use axum::extract::{Query, State};
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::claims::{self, Queued};
use super::forms::{Page, go_to, refused, time_since};
use super::staff::{Section, Staff};
use super::tickets::{Reason, Ticket};
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::LONGEST_IDLE_CLAIM;
use crate::pages::address;
use crate::submissions::store;
use base::parallel::lock;
use base::text;
use gradebook::results::{AssignmentFolder, LiveAssignment};
use gradebook::review::Reviews;
use gradebook::{Awaited, Pending};

pub const QUEUE: &str = "/staff/requests";
/// The rest are counted.
const MOST_SHOWN: usize = 200;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/requests", Access::Staff, show),
        Route::post("/staff/requests", Access::Staff, take_next),
    ]
}

/// Until its team's last submission is graded, nobody knows which to read.
fn is_being_graded(app: &App, ticket: &Ticket) -> Result<bool> {
    let all = app.db().read(|db| store::of_team(db, &ticket.assignment, &ticket.team))?;
    Ok(ticket.needs_the_desk() && all.iter().any(|own| own.outcome.is_none()))
}

/// The one that they hold already, so that a double click claims no second one, or else the oldest that nobody holds.
fn claim_next(staff: &Staff, section: &Section) -> Result<Option<Queued>> {
    let _turn = lock(&staff.app.requests.turn);
    let mut queue = claims::queue(&staff.app)?;
    queue.retain(|own| staff.sees(&own.ticket.team, section) && staff.can_see_to(&own.ticket));
    if let Some(held) = queue.iter().position(|own| own.holder.as_ref() == Some(&staff.name)) {
        return Ok(Some(queue.swap_remove(held)));
    }
    for next in queue.into_iter().filter(|own| own.holder.is_none()) {
        if !is_being_graded(&staff.app, &next.ticket)? {
            return claims::set(&staff.app, &next.ticket, Some(&staff.name)).map(|()| Some(next));
        }
    }
    Ok(None)
}

async fn take_next(State(app): State<App>, visit: Visit, Form(section): Form<Section>) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let Some(Queued { ticket, .. }) = claim_next(&staff, &section)? else {
        let refusal = Refusal::conflict(say!("requests.none-free"));
        return refused(&refusal, visit.lang, |why| page(&staff, &visit, &section, why));
    };
    let first = staff.overseen(&ticket.team).first().map(|person| person.key.clone()).unwrap_or_default();
    let has_question = |reviews: &Reviews| {
        Ok(reviews
            .open_request(&ticket.team)
            .is_some_and(|open| open.asked.iter().any(|(own, _)| !own.note.is_empty())))
    };
    let folder = AssignmentFolder::in_term(&app.folder.out, &ticket.assignment);
    let has_words = ticket.reasons.contains(&Reason::Message) || app.journals.read(&folder, has_question)?;
    let own_page = address(QUEUE, &[&ticket.assignment, &first]);
    go_to(&if has_words { own_page } else { format!("{own_page}/desk") })
}

async fn show(State(app): State<App>, visit: Visit, Query(section): Query<Section>) -> Page {
    page(&Staff::of(&app, &visit)?, &visit, &section, None)
}

/// The marks of one assignment that wait for something with no ticket.
fn awaited_elsewhere(
    staff: &Staff,
    live: &LiveAssignment,
    queue: &[Queued],
    section: &Section,
) -> Option<Value> {
    let name = &live.folder.name;
    let awaiting = |awaited| {
        let is_theirs = move |own: &&Pending| {
            own.awaits.contains(&awaited) && staff.sees(std::slice::from_ref(&own.person), section)
        };
        live.pending.iter().filter(is_theirs).map(|own| own.person.clone())
    };
    let is_queued = |key: &String| queue.iter().any(|own| own.ticket.is_of(name, key));
    // Those who asked are in the queue, or were until a moment ago.
    let reviews = awaiting(Awaited::Review).filter(|key| !is_queued(key)).count();
    let undeclared = Vec::from_iter(awaiting(Awaited::Declaration));
    let names =
        Value::from_iter(staff.overseen(&undeclared).iter().map(|person| text::visible(&person.name)));
    (reviews > 0 || !undeclared.is_empty()).then(|| context! { name, reviews, undeclared => names })
}

/// Each frozen assignment in which somebody still waited, with their names. Nothing can be done for them as it is.
fn left_frozen(staff: &Staff) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for assignment in staff.current.edition.term.assignments.iter().filter(|own| own.is_frozen) {
        let folder = AssignmentFolder::in_term(&staff.app.folder.out, &assignment.name);
        let waiting = staff.app.journals.read(&folder, |reviews| Ok(reviews.people_who_wait()))?;
        let names = text::listed(staff.overseen(&waiting).iter().map(|person| &person.name));
        found.extend((!names.is_empty()).then(|| context! { name => &assignment.name, names }));
    }
    Ok(found)
}

fn page(staff: &Staff, visit: &Visit, section: &Section, error: Option<String>) -> Page {
    let mut queue = claims::queue(&staff.app)?;
    queue.retain(|own| staff.sees(&own.ticket.team, section));
    let row = |Queued { ticket, holder }: &Queued| {
        context! {
            reasons => Serde(&ticket.reasons),
            waited => time_since(ticket.since, visit.lang),
            holder => holder.clone(),
            ..staff.label(QUEUE, &ticket.assignment, &ticket.team)
        }
    };
    let (waiting, held): (Vec<_>, Vec<_>) = queue.iter().partition(|own| own.holder.is_none());
    let (mine, others): (Vec<_>, Vec<_>) =
        held.into_iter().partition(|own| own.holder.as_ref() == Some(&staff.name));
    let assignments = staff.current.live.assignments.iter();
    let values = context! {
        count => waiting.len(),
        waiting => Value::from_iter(waiting.into_iter().take(MOST_SHOWN).map(row)),
        mine => Value::from_iter(mine.into_iter().map(row)),
        others => Value::from_iter(others.into_iter().map(row)),
        elsewhere => Value::from_iter(assignments.filter_map(|live| awaited_elsewhere(staff, live, &queue, section))),
        frozen => Value::from_iter(left_frozen(staff)?),
        sections => Value::from_iter(staff.sections()),
        section => &section.section,
        idle => LONGEST_IDLE_CLAIM.as_mins(),
        error,
    };
    visit.page(&staff.app, "requests/queue.html", values)
}
