//! The staff's side of the queues: who waits, and calling the next.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, Query, State};
use itertools::Itertools;
use minijinja::{Value, context};
use serde::Deserialize;

use super::BASE;
use super::line::{self, Entry};
use super::outcomes::recorded_of;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::LONGEST_PLACE;
use crate::pages::address;
use crate::requests::forms::{Page, go_to, refused, time_since, typed_text};
use crate::requests::staff::{Section, Staff};
use crate::requests::ticket_page::{Release, require_may_release};
use base::parallel::lock;
use gradebook::results::LiveAssignment;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/presentations", Access::Staff, show),
        Route::post("/staff/presentations", Access::Staff, call_next),
        Route::get("/staff/presentations/{name}", Access::Staff, show_roll),
        Route::post("/staff/presentations/{name}/{key}/release", Access::Staff, release),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Next {
    assignment: String,
    section: String,
    /// Where the student is to come.
    place: String,
}

fn presented(staff: &Staff) -> impl Iterator<Item = &LiveAssignment> {
    let all = staff.current.live.assignments.iter();
    all.filter(|live| live.policy.with_sections().any(|rules| rules.presentation))
}

fn page(staff: &Staff, visit: &Visit, section: &Section, place: &str, error: Option<String>) -> Page {
    let row = |entry: &Entry| {
        let call = entry.call.as_ref();
        context! {
            waited => time_since(call.map_or(entry.joined, |call| call.time), visit.lang),
            holder => call.map(|call| call.caller.clone()),
            place => call.map(|call| call.place.clone()),
            is_mine => entry.is_called_by(&staff.name),
            ..staff.label(BASE, &entry.assignment, &entry.members)
        }
    };
    let mut queues = Vec::new();
    for name in presented(staff).map(|live| &live.folder.name) {
        let all = line::of_assignment(&staff.app, name)?;
        let theirs = all.iter().filter(|entry| staff.sees(&entry.members, section));
        let (waiting, called): (Vec<_>, Vec<_>) = theirs.partition(|entry| entry.call.is_none());
        let [waiting, called] =
            [waiting, called].map(|entries| Value::from_iter(entries.into_iter().map(row)));
        queues.push(context! { name, waiting, called, address => address(BASE, &[name]) });
    }
    let values = context! {
        queues => Value::from_iter(queues),
        sections => Value::from_iter(staff.sections()),
        section => &section.section,
        longest => LONGEST_PLACE,
        place, error,
    };
    visit.page(&staff.app, "requests/presentations.html", values)
}

async fn show(State(app): State<App>, visit: Visit, Query(section): Query<Section>) -> Page {
    let staff = Staff::of(&app, &visit)?;
    page(&staff, &visit, &section, &line::last_place(&app, &staff.name)?, None)
}

/// The one whom they have called already, so that a double click calls no second one, or else the first who waits.
fn call(staff: &Staff, next: &Next, section: &Section) -> Result<Entry, Refusal> {
    let place = typed_text(&next.place, LONGEST_PLACE)?;
    let _turn = lock(&staff.app.requests.turn);
    let mut all = line::of_assignment(&staff.app, &next.assignment)?;
    let is_presented = presented(staff).any(|live| live.folder.name == next.assignment);
    all.retain(|entry| is_presented && staff.sees(&entry.members, section));
    if let Some(called) = all.iter().position(|entry| entry.is_called_by(&staff.name)) {
        return Ok(all.swap_remove(called));
    }
    let first = all.into_iter().find(|entry| entry.call.is_none());
    let first = first.ok_or_else(|| Refusal::conflict(say!("presentation.nobody-waits")))?;
    if place.is_empty() {
        return Err(Refusal::bad_request(say!("presentation.needs-place")));
    }
    first.call(&staff.app, &staff.name, &place)?;
    Ok(first)
}

async fn call_next(State(app): State<App>, visit: Visit, Form(next): Form<Next>) -> Page {
    let (staff, section) = (Staff::of(&app, &visit)?, Section { section: next.section.clone() });
    match call(&staff, &next, &section) {
        Ok(entry) => {
            let first =
                staff.overseen(&entry.members).first().map(|person| person.key.clone()).unwrap_or_default();
            go_to(&address(BASE, &[&entry.assignment, &first]))
        }
        Err(refusal) => refused(&refusal, visit.lang, |why| page(&staff, &visit, &section, &next.place, why)),
    }
}

async fn release(
    State(app): State<App>,
    visit: Visit,
    Path((name, key)): Path<(String, String)>,
    Form(seen): Form<Release>,
) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let (work, _turn) = (staff.work(&name, &key)?, lock(&app.requests.turn));
    for entry in line::of_person(&app, &key)?.iter().filter(|entry| entry.assignment == work.assignment()) {
        if let Some(call) = &entry.call {
            require_may_release(&staff, &call.caller, &seen)?;
            entry.put_back(&app)?;
        }
    }
    go_to(BASE)
}

/// Everyone who presents one assignment, in the queue or not.
async fn show_roll(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let live = presented(&staff).find(|live| live.folder.name == name).ok_or_else(Refusal::not_found)?;
    let keys = staff.current.students.keys().filter(|key| live.has(key)).cloned().collect_vec();
    let people = staff.overseen(&keys).into_iter().filter(|person| live.rules_for(person).presentation);
    let rows = app.journals.read(&live.folder, |reviews| {
        Ok(Value::from_iter(people.sorted_by_key(|person| gradebook::plain(&person.name)).map(|person| {
            let recorded = recorded_of(reviews, &person.key, live.rules_for(person), visit.lang);
            context! { recorded, ..staff.label(BASE, &name, std::slice::from_ref(&person.key)) }
        })))
    })?;
    visit.page(&app, "requests/roll.html", context! { name, rows })
}
