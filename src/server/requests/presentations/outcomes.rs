//! Recording how each member of a team presented.

use std::collections::HashMap;

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, State};
use itertools::Itertools;
use minijinja::{Value, context};

use super::BASE;
use super::line::{self, Entry};
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::limits::LONGEST_MESSAGE;
use crate::pages::address;
use crate::requests::claims;
use crate::requests::forms::{Page, conflict, go_to, refused, ruling_of, typed_text};
use crate::requests::staff::{Staff, Work};
use crate::requests::ticket_page::{mark_line, mark_of};
use crate::student::times::moment;
use base::messages::Lang;
use base::parallel::lock;
use gradebook::review::{Changes, Reviews, Topic};
use gradebook::{Awaited, Decision, Person, Policy};

/// By the name that a form has for each.
const OUTCOMES: [(&str, Decision); 3] = [
    ("presented", Decision::Done(Awaited::Presentation)),
    ("refused", Decision::Missed(Awaited::Presentation)),
    ("absent", Decision::Absent),
];

/// For each member: `outcome-KEY`, `note-KEY`, and as `seen-KEY` the action that the page showed.
type Fields = HashMap<String, String>;

struct Outcome<'w> {
    person: &'w Person,
    decision: Decision,
    note: String,
    seen: &'w str,
}

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/presentations/{name}/{key}", Access::Staff, show),
        Route::post("/staff/presentations/{name}/{key}", Access::Staff, record),
    ]
}

fn field<'f>(fields: &'f Fields, name: &str, person: &Person) -> Option<&'f str> {
    fields.get(&format!("{name}-{}", person.key)).map(String::as_str)
}

pub fn is_decided(reviews: &Reviews, person: &str) -> bool {
    reviews.ruling(person, Topic::Presentation).is_some_and(|(ruling, _)| ruling.decision != Decision::Absent)
}

/// For the macro `outcome`.
pub fn recorded_of(reviews: &Reviews, person: &str, rules: &Policy, lang: Lang) -> Option<Value> {
    let (ruling, entry) = reviews.ruling(person, Topic::Presentation)?;
    let (outcome, _) = OUTCOMES.into_iter().find(|(_, decision)| *decision == ruling.decision)?;
    let time = moment(entry.time, rules, lang);
    Some(context! { outcome, note => ruling.note, author => ruling.author, time, action => &entry.action })
}

/// With only those members whose rules ask for a presentation.
fn work_of<'s>(staff: &'s Staff, name: &str, key: &str) -> Result<Work<'s>, Refusal> {
    let mut work = staff.work(name, key)?;
    work.members.retain(|person| work.live.rules_for(person).presentation);
    Some(work).filter(|work| !work.members.is_empty()).ok_or_else(Refusal::not_found)
}

fn entries_of(staff: &Staff, work: &Work) -> Result<Vec<Entry>> {
    let all = line::of_assignment(&staff.app, work.assignment())?;
    Ok(all.into_iter().filter(|entry| entry.has_any_of(&work.team)).collect())
}

fn page(staff: &Staff, work: &Work, visit: &Visit, typed: &Fields, error: Option<String>) -> Page {
    let mut members = Vec::new();
    for person in &work.members {
        let rules = work.live.rules_for(person);
        members.push(context! {
            name => &person.name,
            key => &person.key,
            id => person.shown_id.clone(),
            mark => mark_line(mark_of(staff, work, person, visit.lang)?, visit.lang),
            recorded => staff.app.journals.read(&work.live.folder, |reviews| Ok(recorded_of(reviews, &person.key, rules, visit.lang)))?,
            outcome => field(typed, "outcome", person),
            note => field(typed, "note", person),
        });
    }
    let call = entries_of(staff, work)?.into_iter().find_map(|entry| entry.call);
    let values = context! {
        members => Value::from_iter(members),
        call => call.map(|call| context! { is_mine => call.caller == staff.name, holder => call.caller, place => call.place }),
        work => staff.label(BASE, work.assignment(), &work.team),
        address => address(BASE, &[work.assignment(), &work.person.key]),
        has_code => !work.live.policy.is_typed,
        longest => LONGEST_MESSAGE,
        error,
    };
    visit.page(&staff.app, "requests/outcomes.html", values)
}

async fn show(State(app): State<App>, visit: Visit, Path((name, key)): Path<(String, String)>) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let work = work_of(&staff, &name, &key)?;
    claims::note_activity(&app, &staff.name)?;
    page(&staff, &work, &visit, &Fields::new(), None)
}

fn outcomes_in<'w>(work: &Work<'w>, fields: &'w Fields) -> Result<Vec<Outcome<'w>>, Refusal> {
    let mut outcomes = Vec::new();
    for &person in &work.members {
        let chosen = OUTCOMES.into_iter().find(|(name, _)| field(fields, "outcome", person) == Some(name));
        let Some((_, decision)) = chosen else { continue };
        let note = typed_text(field(fields, "note", person).unwrap_or_default(), LONGEST_MESSAGE)?;
        if note.is_empty() && matches!(decision, Decision::Missed(_)) {
            return Err(Refusal::bad_request(say!("presentation.needs-note", name = person.name)));
        }
        let seen = field(fields, "seen", person).unwrap_or_default();
        outcomes.push(Outcome { person, decision, note, seen });
    }
    Ok(outcomes)
}

fn change_for(Outcome { person, decision, note, seen }: &Outcome, reviews: &Reviews) -> Result<Changes> {
    let (before, action) =
        reviews.ruling(&person.key, Topic::Presentation).map(|(own, entry)| (own, &*entry.action)).unzip();
    let is_same = before.is_some_and(|before| before.decision == *decision && before.note == *note);
    let is_seen = action.unwrap_or_default() == *seen;
    match (is_same, is_seen) {
        // Being absent once more is news.
        (true, _) if !is_seen || *decision != Decision::Absent => Ok(Vec::new()),
        (true, _) | (false, true) => Ok(ruling_of(&person.key, Topic::Presentation, decision.clone(), note)),
        (false, false) => Err(conflict(say!("presentation.recorded-meanwhile", name = person.name))),
    }
}

fn save(staff: &Staff, work: &Work, fields: &Fields) -> Result<(), Refusal> {
    let (app, outcomes) = (&staff.app, outcomes_in(work, fields)?);
    let recorded = outcomes.iter().map(|outcome| outcome.person.key.clone()).collect_vec();
    let _turn = lock(&app.requests.turn);
    let entries = entries_of(staff, work)?;
    let mut called =
        entries.iter().filter(|entry| entry.is_called_by(&staff.name)).flat_map(|entry| &entry.members);
    let is_left_out =
        |key: &String| !recorded.contains(key) && work.members.iter().any(|person| person.key == *key);
    if outcomes.is_empty() || called.any(is_left_out) {
        return Err(Refusal::bad_request(say!("presentation.needs-outcome")));
    }
    app.journals.change(&work.live.folder, &staff.name, |reviews| {
        outcomes.iter().map(|outcome| change_for(outcome, reviews)).flatten_ok().collect()
    })?;
    for entry in entries {
        // Those whom this member of staff may not record keep their place.
        let rest = entry.members.iter().filter(|key| !recorded.contains(key)).cloned().collect_vec();
        let was_heard = outcomes.iter().any(|outcome| outcome.decision != Decision::Absent);
        match entry.is_called_by(&staff.name) {
            true if rest.is_empty() && was_heard => entry.end(app)?,
            true => entry.put_back(app).and_then(|()| entry.set_members(app, &rest))?,
            false => entry.set_members(app, &rest)?,
        }
    }
    Ok(())
}

async fn record(
    State(app): State<App>,
    visit: Visit,
    Path((name, key)): Path<(String, String)>,
    Form(fields): Form<Fields>,
) -> Page {
    let staff = Staff::of(&app, &visit)?;
    let work = work_of(&staff, &name, &key)?;
    match save(&staff, &work, &fields) {
        Ok(()) => go_to(BASE),
        Err(refusal) => refused(&refusal, visit.lang, |why| page(&staff, &work, &visit, &fields, why)),
    }
}
