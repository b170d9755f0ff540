//! Signing in and out, and choosing a language.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use serde::Deserialize;
use url::Position;

use super::again;
use crate::accounts::finding::{self, id_form};
use crate::accounts::guesses::Source;
use crate::accounts::sessions::{Cookies, KEPT_DAYS, SetCookies};
use crate::accounts::{account, passwords};
use crate::app::App;
use crate::http::{Access, Client, Language, Refusal, Route, Visit};
use base::messages::Lang;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/sign-in", Access::Anyone, ask),
        Route::post("/sign-in", Access::Anyone, sign_in),
        Route::post("/sign-out", Access::Anyone, sign_out),
        Route::post("/account/language", Access::Anyone, choose_language),
    ]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    id: String,
    password: String,
    keep: Option<String>,
    /// The page that was wanted.
    next: String,
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    next: String,
}

#[derive(Deserialize)]
struct Choice {
    lang: Lang,
    #[serde(default)]
    next: String,
}

/// `wanted` if it is an address of this server, as a browser would read it. Else the first page.
pub fn own_address(app: &App, wanted: &str) -> String {
    let own =
        app.url.join(wanted).ok().filter(|url| wanted.starts_with('/') && url.origin() == app.url.origin());
    let address = own.map(|url| url[Position::BeforePath..].to_owned());
    address.filter(|address| !address.starts_with("//")).unwrap_or("/".into())
}

fn show(
    app: &App,
    client: Client,
    lang: Lang,
    typed: &Typed,
    error: Option<String>,
) -> Result<Response, Refusal> {
    let next = own_address(app, &typed.next);
    let here = format!("/sign-in?{}", serde_urlencoded::to_string([("next", &next)]).unwrap_or_default());
    let values = context! {
        id => &typed.id,
        is_kept => typed.keep.is_some(),
        kept_days => KEPT_DAYS,
        is_private => client.is_private,
        provider => app.settings.openid.as_ref().map(|provider| provider.name.clone()),
        has_mail => app.settings.mail.is_some(),
        next,
        here,
        error,
    };
    Ok(app.templates.page(None, lang, "accounts/sign_in.html", values)?.into_response())
}

/// The page again, for someone whom another way did not let in.
pub fn refuse(
    app: &App,
    client: Client,
    lang: Lang,
    next: &str,
    refusal: Refusal,
) -> Result<Response, Refusal> {
    let typed = Typed { next: next.into(), ..Typed::default() };
    again(refusal, lang, |error| show(app, client, lang, &typed, Some(error)))
}

async fn ask(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    visit: Result<Visit, Refusal>,
    Query(Wanted { next }): Query<Wanted>,
) -> Result<Response, Refusal> {
    match visit {
        Ok(_) => Ok(Redirect::to(&own_address(&app, &next)).into_response()),
        Err(_) => show(&app, client, lang, &Typed { next, ..Typed::default() }, None),
    }
}

async fn sign_in(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    cookies: Cookies,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    passwords::require_private(client)?;
    match open_session(&app, client, &cookies, &typed).await {
        Ok(cookies) => Ok((cookies, Redirect::to(&own_address(&app, &typed.next))).into_response()),
        Err(refusal) => again(refusal, lang, |error| show(&app, client, lang, &typed, Some(error))),
    }
}

/// It does the same work, and says the same, whether the id or the password is wrong.
async fn open_session(
    app: &App,
    client: Client,
    cookies: &Cookies,
    typed: &Typed,
) -> Result<SetCookies, Refusal> {
    let wrong = || Refusal::bad_request(say!("sign-in.wrong"));
    let found = app.db().read(|db| finding::by_id(db, &typed.id))?;
    let key = found.map(|entry| entry.account.key).unwrap_or_default();
    let stored = app.db().read(|db| account::password_of(db, &key))?;
    let source = match app.db().read(|db| cookies.known_browser(db))? {
        Some((secret, owner)) if owner == key => Source::Known(secret),
        _ => Source::Network(client.address),
    };
    if !app.passwords.turn(source).await?.is_right(&id_form(&typed.id), &typed.password, stored.as_deref())? {
        // What was typed as the id may be a password.
        let whose = if key.is_empty() { "an unknown id" } else { &key };
        crate::log::note(format_args!("a wrong password for {whose}, from {}", client.address));
        return Err(wrong());
    }
    // A reset may have come in between.
    Ok(app.db().write(|db| match account::password_of(db, &key)? == stored {
        true => cookies.sign_in(db, &key, typed.keep.is_some()),
        false => Err(wrong().into_error()),
    })?)
}

async fn sign_out(State(app): State<App>, cookies: Cookies) -> Result<Response, Refusal> {
    Ok((app.db().write(|db| cookies.sign_out(db))?, Redirect::to("/sign-in")).into_response())
}

/// The browser keeps it for the pages before signing in, and the account for git and for other browsers.
async fn choose_language(
    State(app): State<App>,
    visit: Result<Visit, Refusal>,
    cookies: Cookies,
    Form(Choice { lang, next }): Form<Choice>,
) -> Result<Response, Refusal> {
    if let Ok(visit) = visit {
        app.db().write(|db| account::set_lang(db, &visit.account.key, lang))?;
    }
    Ok((cookies.set_language(lang), Redirect::to(&own_address(&app, &next))).into_response())
}
