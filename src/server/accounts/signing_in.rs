//! Accepting an invitation.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};

use super::credentials::{self, Kind};
use crate::app::App;
use crate::http::{Access, Language, Refusal, Route};

pub const SESSION_COOKIE: &str = "gabarito";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/invitations/{secret}", Access::Anyone, show),
        Route::post("/invitations/{secret}", Access::Anyone, accept),
    ]
}

async fn show(State(app): State<App>, Language(lang): Language) -> Result<Response, Refusal> {
    Ok(app.templates.page(None, lang, "accounts/invitation.html", minijinja::context! {})?.into_response())
}

async fn accept(
    State(app): State<App>,
    jar: CookieJar,
    Path(secret): Path<String>,
) -> Result<Response, Refusal> {
    let session = app.db().write(|db| {
        let Some(account) = credentials::account_of(db, Kind::Invitation, &secret)? else { return Ok(None) };
        credentials::remove(db, &secret)?;
        credentials::create(db, Kind::Session, &account.key, "").map(Some)
    })?;
    let cookie = Cookie::build((SESSION_COOKIE, session.ok_or_else(Refusal::not_found)?));
    let cookie =
        cookie.path("/").http_only(true).same_site(SameSite::Lax).secure(app.url.scheme() == "https");
    Ok((jar.add(cookie), Redirect::to("/")).into_response())
}
