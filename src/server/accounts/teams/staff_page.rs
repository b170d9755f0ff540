//! The teacher's list of one assignment's teams.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::history::{self, Noted};
use super::{called, forming, version_of};
use crate::accounts::pages::{PageNumber, ROWS_ON_A_PAGE, again};
use crate::app::{App, Current};
use crate::http::{Access, Refusal, Route, Visit};
use base::text;
use gradebook::results::LiveAssignment;

const LONGEST_REASON: usize = 500;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/staff/people/teams", Access::Teacher, open),
        Route::post("/staff/people/teams", Access::Teacher, dissolve),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    assignment: String,
    q: String,
    page: PageNumber,
    /// The version of the team to dissolve.
    team: String,
    reason: String,
}

/// Those that are not frozen, and whose work is handed in here.
fn served(current: &Current) -> Vec<&LiveAssignment> {
    current.live.assignments.iter().filter(|live| live.policy.is_served).collect()
}

fn show(app: &App, visit: &Visit, typed: &Typed, error: Option<String>) -> Result<Response, Refusal> {
    let current = app.current();
    let all = served(&current);
    let named = all.iter().find(|live| live.folder.name == typed.assignment);
    let usual = || all.iter().find(|live| live.policy.serving.has_teams).or(all.first());
    let values = context! {
        assignments => Value::from_iter(all.iter().map(|live| live.folder.name.clone())),
        shown => named.or_else(usual).map(|live| teams_in(app, &current, live, typed)).transpose()?,
        typed => context! { q => &typed.q, team => &typed.team, reason => &typed.reason },
        longest_reason => LONGEST_REASON,
        error,
    };
    visit.page(app, "accounts/teams.html", values)
}

fn teams_in(app: &App, current: &Current, live: &LiveAssignment, typed: &Typed) -> anyhow::Result<Value> {
    let label = |key: &String| {
        let (name, id) = called(current, key);
        format!("{name} ({id})")
    };
    let wanted = text::slug(&typed.q);
    let is_wanted = |team: &[String]| {
        wanted.is_empty() || team.iter().any(|key| text::slug(&label(key)).contains(&wanted))
    };
    let mut teams = app.teams.all(current, live)?;
    teams.retain(|(team, _)| is_wanted(team));
    let (before, pages) = typed.page.among(teams.len());
    let view = |(team, is_fixed): &(Vec<String>, bool)| {
        context! { members => Value::from_iter(team.iter().map(label)), version => version_of(team), is_fixed }
    };
    let changes = app.db().read(|db| history::of(db, &live.folder.name))?;
    let change = |Noted { time, kind, author, members, reason }| {
        let members = members.iter().map(label).join(", ");
        context! { time => live.policy.show(time), kind => Serde(kind), author, members, reason }
    };
    let changes = changes.into_iter().filter(|own| is_wanted(&own.members)).take(ROWS_ON_A_PAGE);
    Ok(context! {
        name => &live.folder.name,
        has_teams => live.policy.serving.has_teams,
        teams => Value::from_iter(teams.iter().skip(before).take(ROWS_ON_A_PAGE).map(view)),
        changes => Value::from_iter(changes.map(change)),
        pages,
    })
}

async fn open(State(app): State<App>, visit: Visit, Query(typed): Query<Typed>) -> Result<Response, Refusal> {
    show(&app, &visit, &typed, None)
}

async fn dissolve(
    State(app): State<App>,
    visit: Visit,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    if let Err(refusal) = carry_out(&app, &visit, &typed) {
        return again(refusal, visit.lang, |error| show(&app, &visit, &typed, Some(error)));
    }
    let query = serde_urlencoded::to_string([("assignment", &typed.assignment), ("q", &typed.q)]);
    Ok(Redirect::to(&format!("/staff/people/teams?{}", query.unwrap_or_default())).into_response())
}

fn carry_out(app: &App, visit: &Visit, typed: &Typed) -> Result<(), Refusal> {
    let (_only_change, current, reason) = (app.teams.one_at_a_time(), app.current(), typed.reason.trim());
    let stale = || Refusal::conflict(say!("teaming.stale"));
    let live = current.live.assignment(&typed.assignment).ok_or_else(stale)?;
    let teams = app.teams.all(&current, live)?;
    match teams.iter().find(|(team, _)| version_of(team) == typed.team).ok_or_else(stale)? {
        (_, true) => Err(Refusal::conflict(say!("teaming.fixed"))),
        _ if reason.is_empty() || reason.chars().count() > LONGEST_REASON => {
            Err(Refusal::bad_request(say!("teaming.no-reason", most = LONGEST_REASON)))
        }
        (team, false) => Ok(forming::dissolve(app, &live.folder.name, team, &visit.account.name, reason)?),
    }
}
