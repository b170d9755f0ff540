//! Signing in at the university's own provider, by OpenID Connect.
//!
//! The server keeps nothing while someone is away there. Their browser holds one secret, from which the state, the nonce
//! and the verifier of PKCE all follow.

mod matching;
mod provider;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use crate::accounts::pages::signing_in::{self, own_address};
use crate::accounts::sessions::{Cookies, SetCookies};
use crate::accounts::{account, identities, passwords};
use crate::app::App;
use crate::http::{Access, Client, Language, Refusal, Route};
use crate::{log, secret};
use provider::Attempt;
pub use provider::Provider;

const RETURN: &str = "/sign-in/openid/return";
/// A cookie holds only so much.
const LONGEST_NEXT: usize = 1000;

pub fn routes() -> Vec<Route> {
    vec![Route::get("/sign-in/openid", Access::Anyone, leave), Route::get(RETURN, Access::Anyone, come_back)]
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    next: String,
    state: String,
    code: Option<String>,
    iss: Option<String>,
}

fn provider_of(app: &App) -> Result<&Provider, Refusal> {
    app.settings.openid.as_ref().ok_or_else(Refusal::not_found)
}

fn failed(provider: &Provider, error: &anyhow::Error) -> Refusal {
    log::trouble("signing in by OpenID Connect", error);
    Refusal::new(StatusCode::BAD_GATEWAY, say!("openid.failed", name = provider.name))
}

async fn leave(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    cookies: Cookies,
    Query(Asked { next, .. }): Query<Asked>,
) -> Result<Response, Refusal> {
    let provider = provider_of(&app)?;
    passwords::require_private(client)?;
    let (secret, next) = (secret::new()?, if next.len() > LONGEST_NEXT { "/" } else { &next });
    let kept = serde_urlencoded::to_string([(&secret, next)]).unwrap_or_default();
    match provider.address_for(&Attempt { secret, back_to: app.link(RETURN) }) {
        Ok(address) => Ok((cookies.set_away(Some(&kept)), Redirect::to(address.as_str())).into_response()),
        Err(error) => signing_in::refuse(&app, client, lang, next, failed(provider, &error)),
    }
}

async fn come_back(
    State(app): State<App>,
    client: Client,
    Language(lang): Language,
    cookies: Cookies,
    Query(asked): Query<Asked>,
) -> Result<Response, Refusal> {
    let provider = provider_of(&app)?;
    passwords::require_private(client)?;
    let kept: Vec<(String, String)> =
        serde_urlencoded::from_str(&cookies.away().unwrap_or_default()).unwrap_or_default();
    let (secret, next) = kept.into_iter().next().unwrap_or_default();
    match open_session(&app, provider, &cookies, &Attempt { secret, back_to: app.link(RETURN) }, asked) {
        Ok(session) => {
            Ok((session, cookies.set_away(None), Redirect::to(&own_address(&app, &next))).into_response())
        }
        Err(refusal) => signing_in::refuse(&app, client, lang, &next, refusal),
    }
}

fn open_session(
    app: &App,
    provider: &Provider,
    cookies: &Cookies,
    attempt: &Attempt,
    asked: Asked,
) -> Result<SetCookies, Refusal> {
    let issuer = provider.issuer();
    if attempt.secret.is_empty()
        || asked.state != attempt.state()
        || asked.iss.is_some_and(|own| own != issuer)
    {
        return Err(Refusal::bad_request(say!("openid.stale")));
    }
    let code =
        asked.code.ok_or_else(|| Refusal::bad_request(say!("openid.declined", name = provider.name)))?;
    let is_known =
        |subject: &str| Ok(app.db().read(|db| identities::account_of(db, issuer, subject))?.is_some());
    let person = provider.identify(attempt, code, is_known).map_err(|error| failed(provider, &error))?;
    let current = app.current();
    Ok(app.db().write(|db| {
        let key = matching::account_for(db, &current, provider, &person)?;
        cookies.language().map_or(Ok(()), |lang| account::set_lang(db, &key, lang))?;
        cookies.sign_in(db, &key, false)
    })?)
}
