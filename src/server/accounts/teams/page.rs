//! A student's team, as a part of an assignment's page, and its forms.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::{Value, context};
use serde::Deserialize;

use super::proposals::{self, Decline, Member, Proposal};
use super::rules::{self, Barred};
use super::{called, forming, history, version_of};
use crate::accounts::pages::again;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::marks::{Enrolled, Given};
use crate::submissions::store;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/assignments/{name}/team", Access::Student, open),
        Route::post("/assignments/{name}/team", Access::Student, act),
    ]
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Propose,
    Accept,
    Decline,
    Withdraw,
    Leave,
}

#[derive(Deserialize)]
struct Typed {
    action: Action,
    #[serde(default)]
    ids: String,
    #[serde(default)]
    proposal: String,
    /// The version of the team that the page showed.
    was: Option<String>,
}

/// For `accounts/team.html`, as `team`. It is none for someone who is alone and must stay so.
pub fn part(student: &Enrolled, given: &Given) -> Result<Value> {
    part_with(student, given, "")
}

fn part_with(student: &Enrolled, given: &Given, typed: &str) -> Result<Value> {
    let (db, name, key) = (student.app.db(), given.name(), &student.person.key);
    let (barred, is_alone) = (rules::barred(student, given)?, given.team.len() == 1);
    if is_alone && barred.is_some() {
        return Ok(Value::from(()));
    }
    let member = |key: &String| {
        let (name, id) = called(&student.current, key);
        context! { name, id }
    };
    let (mut pending, declines) =
        db.read(|db| Ok((proposals::with(db, name, key)?, proposals::declines(db, name, key)?)))?;
    pending.retain(|_| barred.is_none());
    let has_proposed = pending.iter().any(|proposal| proposal.proposer == *key);
    let places = given.rules.team_size.saturating_sub(given.team.len());
    let may_propose = barred.is_none() && places > 0 && !has_proposed;
    Ok(context! {
        assignment => name,
        size => given.rules.team_size,
        members => Value::from_iter(given.team.iter().map(member)),
        version => version_of(&given.team),
        is_fixed => barred == Some(Barred::ByRoster),
        is_open => barred.is_none(),
        has_only_lone_work => !is_alone && has_only_lone_work(student, given)?,
        proposals => Value::from_iter(pending.iter().map(|proposal| view_of(student, proposal))),
        declined => Value::from_iter(declines.iter().map(|decline| decline.typed.clone())),
        again => if may_propose && is_alone && pending.is_empty() { offer_again(student, given, &declines)? } else { None },
        may_propose,
        places,
        typed,
    })
}

/// Its members would not all keep it, if the team broke up.
fn has_only_lone_work(student: &Enrolled, given: &Given) -> Result<bool> {
    let work = student.app.db().read(|db| store::of_team(db, given.name(), &given.team))?;
    Ok(!work.is_empty() && work.iter().all(|own| own.receipt.authors != given.team))
}

/// Nobody's name is shown before they have agreed.
fn view_of(student: &Enrolled, proposal: &Proposal) -> Value {
    let own = &student.person.key;
    let member = |Member { typed, key, has_agreed }: &Member| {
        let known = key.as_ref().filter(|key| *has_agreed || *key == own);
        context! { id => typed, name => known.map(|key| called(&student.current, key).0), has_agreed }
    };
    context! {
        id => &proposal.id,
        proposer => called(&student.current, &proposal.proposer).0,
        is_own => proposal.proposer == *own,
        has_agreed => proposal.member(own).is_some_and(|member| member.has_agreed),
        members => Value::from_iter(proposal.members.iter().map(member)),
    }
}

fn offer_again(student: &Enrolled, given: &Given, declines: &[Decline]) -> Result<Option<Value>> {
    let mut others = student.app.db().read(|db| history::last_team(db, &student.person.key))?;
    others.retain(|key| *key != student.person.key && student.current.students.contains_key(key));
    let fits = (1..given.rules.team_size).contains(&others.len());
    let (names, ids): (Vec<_>, Vec<_>) = others.iter().map(|key| called(&student.current, key)).multiunzip();
    let is_welcome = declines.iter().all(|decline| !others.contains(&decline.key));
    Ok((fits && is_welcome).then(|| context! { names => names.join(", "), ids => ids.join(", ") }))
}

fn show(
    app: &App,
    visit: &Visit,
    name: &str,
    typed: &str,
    error: Option<String>,
) -> Result<Response, Refusal> {
    let student = Enrolled::new(app, &visit.account.key)?;
    let given = student.given(name)?;
    let team = part_with(&student, &given, typed)?;
    visit.page(app, "accounts/team_page.html", context! { assignment => given.name(), team, error })
}

async fn open(State(app): State<App>, visit: Visit, Path(name): Path<String>) -> Result<Response, Refusal> {
    show(&app, &visit, &name, "", None)
}

async fn act(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    if let Err(refusal) = carry_out(&app, &visit, &name, &typed) {
        return again(refusal, visit.lang, |error| show(&app, &visit, &name, &typed.ids, Some(error)));
    }
    Ok(Redirect::to(&format!("{}#team", crate::student::address_of(&name))).into_response())
}

fn carry_out(app: &App, visit: &Visit, name: &str, typed: &Typed) -> Result<(), Refusal> {
    let _only_change = app.teams.one_at_a_time();
    let student = Enrolled::new(app, &visit.account.key)?;
    let (given, key) = (student.given(name)?, &student.person.key);
    if typed.was.as_ref().is_some_and(|was| *was != version_of(&given.team)) {
        return Err(Refusal::conflict(say!("teaming.stale")));
    }
    let pending = app.db().read(|db| proposals::with(db, given.name(), key))?;
    let named = pending.iter().find(|proposal| proposal.id == typed.proposal);
    match (typed.action, named) {
        (Action::Propose, _) => forming::propose(&student, &given, &typed.ids),
        (Action::Leave, _) => forming::leave(&student, &given),
        (_, None) => Err(Refusal::conflict(say!("teaming.gone"))),
        (Action::Accept, Some(proposal)) => forming::accept(&student, &given, proposal),
        (Action::Decline, Some(proposal)) if proposal.proposer != *key => {
            Ok(app.db().write(|db| proposal.decline(db, given.name(), key))?)
        }
        (Action::Decline | Action::Withdraw, Some(proposal)) => {
            Ok(app.db().write(|db| proposal.remove(db))?)
        }
    }
}
