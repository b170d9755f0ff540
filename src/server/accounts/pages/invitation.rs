//! An invitation's page. Opening it uses nothing up, since mail scanners open links.

use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use minijinja::value::Serde;
use serde::Deserialize;

use super::again;
use crate::accounts::account::{self, Entry};
use crate::accounts::credentials::{self, Kind};
use crate::accounts::guesses::Source;
use crate::accounts::sessions::{Cookies, SetCookies};
use crate::accounts::{inviting, passwords};
use crate::app::App;
use crate::http::{Access, Client, Language, Refusal, Route};
use base::messages::Lang;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/invitations/{secret}", Access::Anyone, ask),
        Route::post("/invitations/{secret}", Access::Anyone, accept),
    ]
}

#[derive(Deserialize)]
struct Typed {
    #[serde(default)]
    password: String,
}

fn spent() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, say!("invitation.spent"))
}

fn invited_by(app: &App, secret: &str) -> anyhow::Result<Option<Entry>> {
    app.db().read(|db| match credentials::account_of(db, Kind::Invitation, secret)? {
        Some(invited) => account::active(db, &invited.key),
        None => Ok(None),
    })
}

/// It has no form once the link no longer works.
fn show(app: &App, lang: Lang, secret: &str, error: Option<String>) -> Result<Response, Refusal> {
    let values = context! {
        invited => Serde(invited_by(app, secret)?),
        here => format!("/invitations/{secret}"),
        shortest => passwords::SHORTEST,
        error,
    };
    Ok(app.templates.page(None, lang, "accounts/invitation.html", values)?.into_response())
}

async fn ask(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    Path(secret): Path<String>,
) -> Result<Response, Refusal> {
    passwords::require_private(client)?;
    match invited_by(&app, &secret)? {
        Some(_) => show(&app, lang, &secret, None),
        None => again(spent(), lang, |error| show(&app, lang, &secret, Some(error))),
    }
}

async fn accept(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    cookies: Cookies,
    Path(secret): Path<String>,
    Form(Typed { password }): Form<Typed>,
) -> Result<Response, Refusal> {
    passwords::require_private(client)?;
    match set_password(&app, &cookies, &secret, &password).await {
        Ok(cookies) => Ok((cookies, Redirect::to("/")).into_response()),
        Err(refusal) => again(refusal, lang, |error| show(&app, lang, &secret, Some(error))),
    }
}

async fn set_password(
    app: &App,
    cookies: &Cookies,
    secret: &str,
    password: &str,
) -> Result<SetCookies, Refusal> {
    let invited = invited_by(app, secret)?.ok_or_else(spent)?;
    passwords::require_strong(password, &invited.account)?;
    let hash = app.passwords.turn(Source::Known(secret.into())).await?.hash(password)?;
    Ok(app.db().write(|db| {
        let key = inviting::accept(db, secret, &hash)?.ok_or_else(|| spent().into_error())?;
        cookies.language().map_or(Ok(()), |lang| account::set_lang(db, &key, lang))?;
        cookies.sign_in(db, &key, false)
    })?)
}
