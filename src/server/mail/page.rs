//! The teacher's page: mailing invitations, what could not be sent, and who has no address.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use axum::Form;
use axum::extract::State;
use axum::response::{Redirect, Response};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};
use rusqlite::Connection;
use serde::Deserialize;

use super::letters::{self, Letter};
use super::{address_of, require_set};
use crate::accounts::account::{self, Entry};
use crate::accounts::inviting;
use crate::accounts::sessions::Session;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::log;

const PAGE: &str = "/staff/people/mail";

pub fn routes() -> Vec<Route> {
    vec![Route::get(PAGE, Access::Teacher, open), Route::post(PAGE, Access::Teacher, act)]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    /// `invite` or `retry`, if no one `person` is to get a link.
    action: String,
    person: String,
}

/// A second click finds none.
fn uninvited(db: &Connection) -> Result<Vec<Entry>> {
    let (invited, mut awaited) =
        (HashSet::<String>::from_iter(letters::invited(db)?), inviting::awaited(db)?);
    awaited.retain(|person| address_of(person).is_some() && !invited.contains(&person.account.key));
    Ok(awaited)
}

fn values(db: &Connection) -> Result<Value> {
    let present = account::all(db)?.into_iter().filter(|person| person.is_active).collect_vec();
    let by_key: HashMap<_, _> = present.iter().map(|person| (&person.account.key, person)).collect();
    let view = |Letter { account, kind, assignment, is_due, trouble, .. }| {
        let person = by_key.get(&account)?;
        let address = address_of(person).map(|address| address.to_string());
        Some(
            context! { name => &person.account.name, address, kind => Serde(kind), assignment, is_due, trouble },
        )
    };
    let unreachable = present.iter().filter(|person| address_of(person).is_none());
    let (sent, waiting) = letters::counts(db)?;
    Ok(context! {
        failed => Value::from_iter(letters::failed(db)?.into_iter().filter_map(view)),
        unreachable => Serde(unreachable.map(|person| &person.account).collect_vec()),
        uninvited => uninvited(db)?.len(),
        sent,
        waiting,
    })
}

async fn open(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    require_set(&app)?;
    visit.page(&app, "mail/mail.html", app.db().read(values)?)
}

async fn act(
    State(app): State<App>,
    session: Session,
    Form(typed): Form<Typed>,
) -> Result<Redirect, Refusal> {
    require_set(&app)?;
    let invited = app.db().write(|db| {
        let people = match &*typed.action {
            "retry" => return letters::retry_failed(db).map(|()| 0),
            "invite" => uninvited(db)?,
            _ => {
                let gone = || Refusal::conflict(say!("access.gone")).into_error();
                vec![account::active(db, &typed.person)?.ok_or_else(gone)?]
            }
        };
        people.iter().try_for_each(|person| letters::invite(db, person)).map(|()| people.len())
    })?;
    if invited > 0 {
        log::note(format_args!("{} had links mailed to {invited}", session.visit.account.key));
    }
    Ok(Redirect::to(PAGE))
}
