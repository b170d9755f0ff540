//! The teacher's page: choosing two accounts, the preview, and the merges so far.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::preview::Preview;
use crate::accounts::account;
use crate::accounts::pages::again;
use crate::accounts::sessions::Session;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use gradebook::{Merge, Merges};

const PAGE: &str = "/staff/people/merge";

pub fn routes() -> Vec<Route> {
    vec![Route::get(PAGE, Access::Teacher, open), Route::post(PAGE, Access::Teacher, confirm)]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    staying: String,
    going: String,
    seen: String,
}

fn show(
    app: &App,
    visit: &Visit,
    Typed { staying, going, .. }: &Typed,
    preview: Option<Preview>,
    error: Option<String>,
) -> Result<Response, Refusal> {
    let (all, Merges(merges)) = (app.db().read(account::all)?, Merges::load(&app.folder.out)?);
    let label = |key: &str| match all.iter().find(|entry| entry.account.key == key) {
        Some(entry) => format!("{} ({})", entry.account.name, entry.account.login),
        None => key.to_owned(),
    };
    let view = |Merge { from, into, author, time, .. }: &Merge| {
        let time = time.strftime("%Y-%m-%d %H:%M UTC").to_string();
        context! { going => label(from), staying => label(into), author, time }
    };
    let (merges, seen) =
        (Value::from_iter(merges.iter().rev().map(view)), preview.as_ref().map(Preview::version));
    let values = context! { staying, going, preview => Serde(preview), seen, error, merges };
    visit.page(app, "accounts/merge.html", values)
}

async fn open(State(app): State<App>, visit: Visit, Query(typed): Query<Typed>) -> Result<Response, Refusal> {
    let is_chosen = !typed.staying.is_empty() && !typed.going.is_empty();
    match is_chosen.then(|| Preview::of(&app, &typed.staying, &typed.going)).transpose() {
        Ok(preview) => show(&app, &visit, &typed, preview, None),
        Err(refusal) => again(refusal, visit.lang, |error| show(&app, &visit, &typed, None, Some(error))),
    }
}

async fn confirm(
    State(app): State<App>,
    Session { visit, .. }: Session,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let preview = || Preview::of(&app, &typed.staying, &typed.going);
    let as_seen = || match preview()? {
        now if now.version() == typed.seen => Ok(now.pair),
        _ => Err(Refusal::conflict(say!("merge.stale"))),
    };
    match super::merge(&app, &visit.account.name, as_seen) {
        Ok(()) => Ok(Redirect::to(&format!("{PAGE}#merged")).into_response()),
        Err(refusal) => {
            again(refusal, visit.lang, |error| show(&app, &visit, &typed, preview().ok(), Some(error)))
        }
    }
}
