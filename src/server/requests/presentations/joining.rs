//! The student's side: joining the queue, their place and likely wait, and being called.

use anyhow::Result;
use axum::extract::{Path, State};
use itertools::Itertools;
use minijinja::{Value, context};

use super::line::{self, Entry};
use super::outcomes::{is_decided, recorded_of};
use crate::accounts::Role;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::marks::{Enrolled, Given, Reader};
use crate::pages::address;
use crate::requests::forms::{Page, go_to, page_of};
use crate::requests::staff::is_in_section;
use base::messages::Lang;
use base::parallel::lock;
use gradebook::Awaited;
use gradebook::results::OwnMark;

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/assignments/{name}/presentation/join", Access::Student, join),
        Route::post("/assignments/{name}/presentation/leave", Access::Student, leave),
        Route::get("/assignments/{name}/presentation/call", Access::Student, show_call),
    ]
}

fn is_awaited(student: &Enrolled, given: &Given, own: Option<&OwnMark>) -> Result<bool> {
    let may_be = own.is_some_and(|own| own.is_withheld || own.mark.awaits.contains(&Awaited::Presentation));
    let is_decided = given.read_journal(student, |reviews| is_decided(reviews, &student.person.key))?;
    Ok(given.rules.presentation && may_be && !is_decided)
}

fn call_of(entry: &Entry) -> Value {
    let call = entry.call.as_ref().map(|call| context! { caller => &call.caller, place => &call.place });
    context! { call, name => &entry.assignment, address => address("/assignments", &[&entry.assignment, "presentation", "call"]) }
}

/// For "requests/calls.html", on every page of a student who is in a queue.
pub fn calls_for(app: &App, visit: &Visit) -> Result<Value> {
    let (current, is_student) = (app.current(), visit.account.role == Role::Student && !visit.is_viewed);
    let entries = if is_student { line::of_person(app, &visit.account.key)? } else { Vec::new() };
    Ok(entries
        .iter()
        .filter(|entry| current.live.assignment(&entry.assignment).is_some())
        .map(call_of)
        .collect())
}

async fn show_call(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let entry = line::of_person(&app, &visit.account.key)?.into_iter().find(|entry| entry.assignment == name);
    visit.page(&app, "requests/call.html", context! { entry => entry.as_ref().map(call_of) })
}

/// Their place behind the `earlier` of their section, and the minutes that they are likely to wait if anyone is calling.
fn wait_behind(student: &Enrolled, earlier: &[Entry], assignment: &str) -> Result<Value> {
    let is_near = |keys: &[String]| is_in_section(&student.current, keys, student.person.section.as_deref());
    let ahead = earlier.iter().filter(|other| other.call.is_none() && is_near(&other.members)).count();
    let lately = line::lately_called(&student.app, assignment)?;
    let callers =
        lately.iter().filter(|(_, members)| is_near(members)).map(|(caller, _)| caller).unique().count();
    // Those who are being heard are half done, on the whole.
    let turns = (ahead as f64 + 0.5) / callers.max(1) as f64;
    let minutes = (turns * line::minutes_for_each(&student.app, assignment)?).ceil().max(1.0) as u64;
    Ok(context! { place => ahead + 1, minutes, is_staffed => callers > 0 })
}

/// For the macro `presentation`. It is none unless the rules ask for one.
pub fn card(student: &Enrolled, given: &Given, own: Option<&OwnMark>, lang: Lang) -> Result<Value> {
    if !given.rules.presentation {
        return Ok(Value::from(()));
    }
    let (key, all) = (&student.person.key, line::of_assignment(&student.app, given.name())?);
    let index = all.iter().position(|entry| entry.members.contains(key)).filter(|_| given.live.is_some());
    let waiting = index.filter(|&index| all[index].call.is_none());
    Ok(context! {
        address => format!("{}/presentation", page_of(given)),
        recorded => given.read_journal(student, |reviews| recorded_of(reviews, key, given.rules, lang))?,
        may_join => is_awaited(student, given, own)?,
        lacks_work => own.is_some_and(|own| own.record.is_none() && !own.is_withheld),
        wait => waiting.map(|index| wait_behind(student, &all[..index], given.name())).transpose()?,
        entry => index.map(|index| call_of(&all[index])),
        is_team => given.team.len() > 1,
    })
}

async fn join(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let (given, marks) = (student.given(&name)?, student.marks(Reader::Student, visit.lang)?);
    let (live, _turn) = (given.unfrozen()?, lock(&app.requests.turn));
    if !is_awaited(&student, &given, marks.of(given.name()))? {
        return Err(Refusal::conflict(say!("presentation.not-awaited")));
    }
    let mut members = given.team.clone();
    members
        .retain(|key| student.current.students.get(key).is_some_and(|own| live.rules_for(own).presentation));
    given.read_journal(&student, |reviews| members.retain(|key| !is_decided(reviews, key)))?;
    let all = line::of_assignment(&app, given.name())?;
    members.retain(|key| all.iter().all(|entry| !entry.members.contains(key)));
    match all.iter().find(|entry| entry.has_any_of(&given.team)) {
        _ if members.is_empty() => {}
        Some(entry) => entry.set_members(&app, &[entry.members.clone(), members].concat())?,
        None => line::add(&app, given.name(), &members)?,
    }
    go_to(&format!("{}#presentation", page_of(&given)))
}

async fn leave(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Page {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let (given, _turn) = (student.given(&name)?, lock(&app.requests.turn));
    for entry in line::of_assignment(&app, given.name())?.iter().filter(|entry| entry.has_any_of(&given.team))
    {
        if entry.call.is_some() {
            return Err(Refusal::conflict(say!("presentation.too-late-to-leave")));
        }
        let others = entry.members.iter().filter(|key| !given.team.contains(key));
        entry.set_members(&app, &others.cloned().collect_vec())?;
    }
    go_to(&format!("{}#presentation", page_of(&given)))
}
