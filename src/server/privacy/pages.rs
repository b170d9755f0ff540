//! A student's own download, and the teacher's page of one student's data.

use std::fs::File;
use std::io::{Read, Seek};

use axum::Form;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use minijinja::{Value, context};
use serde::Deserialize;

use super::{Erasure, exporting};
use crate::accounts::sessions::Session;
use crate::app::App;
use crate::http::{Access, Refusal, Route, Visit};
use crate::submissions::store;
use crate::{git, log};
use base::messages::{Lang, Message};
use base::text;
use gradebook::Person;

const PIECE: u64 = 64 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    id: String,
}

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/account/data.zip", Access::Student, download_own),
        Route::get("/staff/students/{key}/data", Access::Teacher, ask),
        Route::post("/staff/students/{key}/data", Access::Teacher, erase),
        Route::get("/staff/students/{key}/data.zip", Access::Teacher, download),
    ]
}

fn person(app: &App, key: &str) -> Result<Person, Refusal> {
    app.current().register.everyone().into_iter().find(|own| own.key == key).ok_or_else(Refusal::not_found)
}

async fn download_own(State(app): State<App>, visit: Visit) -> Result<Response, Refusal> {
    let (key, rates) = (visit.account.key.clone(), &app.exports.0);
    let too_soon = |wait| Refusal::too_soon(say!("export.too-often"), wait);
    rates.check_key(&key).map_err(|next| too_soon(next.wait_time_from(rates.clock().now())))?;
    download(State(app.clone()), visit, Path(key)).await
}

async fn download(
    State(app): State<App>,
    visit: Visit,
    Path(key): Path<String>,
) -> Result<Response, Refusal> {
    let person = person(&app, &key)?;
    app.room
        .require(app.db().read(|db| store::bytes_sent_by(db, &key))? + git::bytes_kept_for(&app, &key))?;
    let make = || -> anyhow::Result<(File, u64)> {
        let (_one_at_a_time, mut file) =
            (app.folder.lock("export")?, tempfile::tempfile_in(app.folder.own(""))?);
        exporting::write(&app, person, visit.lang, &file)?;
        let length = file.metadata()?.len();
        Ok(file.rewind().map(|()| (file, length))?)
    };
    let (file, length) = make()?;
    log::note(format_args!("{} exported the data of {key}", visit.account.key));
    let pieces = std::iter::from_fn(move || {
        let mut piece = Vec::new();
        let read = (&file).take(PIECE).read_to_end(&mut piece);
        read.map(|length| (length > 0).then_some(piece)).transpose()
    });
    let headers = [
        (CONTENT_TYPE, "application/zip".into()),
        (CONTENT_LENGTH, length.to_string()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"data-{}.zip\"", text::file_stem(&key))),
    ];
    Ok((headers, Body::from_stream(futures_util::stream::iter(pieces))).into_response())
}

fn in_words(messages: Vec<Message>, lang: Lang) -> Value {
    Value::from_iter(messages.iter().map(|message| message.words(lang)))
}

fn show(
    app: &App,
    visit: &Visit,
    key: &str,
    erasure: &Erasure,
    typed: Option<&str>,
) -> Result<Response, Refusal> {
    let values = context! {
        key,
        name => text::visible(erasure.name()),
        id => text::visible(erasure.id()),
        goes => in_words(erasure.what_goes(), visit.lang),
        stays => in_words(erasure.what_stays(), visit.lang),
        beyond => in_words(Erasure::beyond_reach(), visit.lang),
        obstacles => in_words(erasure.obstacles(), visit.lang),
        typed,
    };
    visit.page(app, "privacy/data.html", values)
}

async fn ask(State(app): State<App>, visit: Visit, Path(key): Path<String>) -> Result<Response, Refusal> {
    show(&app, &visit, &key, &Erasure::of_person(&app.folder, person(&app, &key)?)?, None)
}

/// The answer is the page itself, since no address is left that could tell of them.
async fn erase(
    State(app): State<App>,
    Session { visit, .. }: Session,
    Path(key): Path<String>,
    Form(Typed { id }): Form<Typed>,
) -> Result<Response, Refusal> {
    let erasure = Erasure::of_person(&app.folder, person(&app, &key)?)?;
    if id.trim() != erasure.id() || !erasure.obstacles().is_empty() {
        return Ok((StatusCode::BAD_REQUEST, show(&app, &visit, &key, &erasure, Some(&id))?).into_response());
    }
    log::note(format_args!("{} asked to erase a student", visit.account.key));
    let unfinished =
        |error: anyhow::Error| Refusal::conflict(say!("erase.unfinished", why = format!("{error:#}")));
    let mentions = erasure.carry_out(&app.folder).map_err(unfinished)?;
    let values = context! { mentions, beyond => in_words(Erasure::beyond_reach(), visit.lang) };
    visit.page(&app, "privacy/erased.html", values)
}
