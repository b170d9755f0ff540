//! What a browser keeps: its session, the sign that it has signed in before, and its language.

use anyhow::Result;
use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::{HeaderName, SET_COOKIE};
use axum::http::request::Parts;
use axum::response::AppendHeaders;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use jiff::SignedDuration;
use rusqlite::Connection;
use url::Url;

use super::credentials::{self, Kind};
use crate::app::App;
use crate::http::{Refusal, Visit};
use base::messages::Lang;

/// A lab's computer must not stay signed in for its next user, so this one also ends with the browser.
const SHORT_SESSION: SignedDuration = SignedDuration::from_hours(16);
pub const KEPT_DAYS: i64 = 30;
const A_YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);
const LONGEST_AWAY: SignedDuration = SignedDuration::from_mins(30);
/// Of one account. The oldest gives way.
const MOST_BROWSERS: usize = 20;

const SESSION: &str = "gabarito";
const BROWSER: &str = "gabarito-browser";
const LAUNCHING: &str = "gabarito-launching";
const AWAY: &str = "gabarito-away";
const LANGUAGE: &str = "gabarito-language";

pub type SetCookies = AppendHeaders<Vec<(HeaderName, String)>>;

/// Those of one request.
pub struct Cookies {
    jar: CookieJar,
    is_https: bool,
}

/// Someone who signed in, in a browser. A handler that takes this refuses a token.
pub struct Session {
    pub visit: Visit,
    pub secret: String,
}

fn setting(cookies: impl IntoIterator<Item = String>) -> SetCookies {
    AppendHeaders(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie)).collect())
}

impl Cookies {
    pub fn of(headers: &HeaderMap, url: &Url) -> Self {
        Self { jar: CookieJar::from_headers(headers), is_https: url.scheme() == "https" }
    }

    /// No other site of the same university can set a cookie with this prefix.
    fn full_name(&self, name: &str) -> String {
        if self.is_https { format!("__Host-{name}") } else { name.into() }
    }

    fn get(&self, name: &str) -> Option<String> {
        self.jar.get(&self.full_name(name)).map(|cookie| cookie.value().into())
    }

    fn set(&self, name: &str, value: &str, kept_for: Option<SignedDuration>) -> String {
        let cookie = Cookie::build((self.full_name(name), value)).path("/").http_only(true);
        let mut cookie = cookie.same_site(SameSite::Lax).secure(self.is_https).build();
        cookie.set_max_age(kept_for.map(|time| time::Duration::seconds(time.as_secs())));
        cookie.to_string()
    }

    pub fn session(&self) -> Option<String> {
        self.get(SESSION)
    }

    pub fn language(&self) -> Option<Lang> {
        let code = self.get(LANGUAGE)?;
        [Lang::En, Lang::Pt].into_iter().find(|lang| lang.code() == code)
    }

    pub fn set_language(&self, lang: Lang) -> SetCookies {
        setting([self.set(LANGUAGE, lang.code(), Some(A_YEAR))])
    }

    /// It opens nothing. It ties a sign-in at another site to the browser that began it.
    pub fn launching(&self) -> Option<String> {
        self.get(LAUNCHING)
    }

    pub fn set_launching(&self, secret: &str) -> SetCookies {
        setting([self.set(LAUNCHING, secret, None)])
    }

    /// What it keeps while it signs in at the provider.
    pub fn away(&self) -> Option<String> {
        self.get(AWAY)
    }

    pub fn set_away(&self, kept: Option<&str>) -> SetCookies {
        let lifetime = if kept.is_some() { LONGEST_AWAY } else { SignedDuration::ZERO };
        // A cookie's escapes are undone once as it is read.
        setting([self.set(AWAY, &kept.unwrap_or_default().replace('%', "%25"), Some(lifetime))])
    }

    /// This browser's secret, and the key of whoever last signed in with it.
    pub fn known_browser(&self, db: &Connection) -> Result<Option<(String, String)>> {
        let Some(secret) = self.get(BROWSER) else { return Ok(None) };
        Ok(credentials::account_of(db, Kind::Browser, &secret)?.map(|account| (secret, account.key)))
    }

    fn forget(&self, db: &Connection, kind: Kind, name: &str) -> Result<()> {
        self.get(name).map_or(Ok(()), |secret| credentials::remove(db, kind, &secret))
    }

    /// It ends the session that this browser had.
    pub fn sign_in(&self, db: &Connection, key: &str, is_kept: bool) -> Result<SetCookies> {
        self.forget(db, Kind::Session, SESSION)?;
        self.forget(db, Kind::Browser, BROWSER)?;
        let kept_for = is_kept.then_some(SignedDuration::from_hours(24 * KEPT_DAYS));
        let session = credentials::create(db, Kind::Session, key, "", kept_for.or(Some(SHORT_SESSION)))?;
        let browser = credentials::create(db, Kind::Browser, key, "", Some(A_YEAR))?;
        for kind in [Kind::Session, Kind::Browser] {
            credentials::keep_newest(db, kind, key, MOST_BROWSERS)?;
        }
        crate::log::note(format_args!("{key} signed in"));
        Ok(setting([self.set(SESSION, &session, kept_for), self.set(BROWSER, &browser, Some(A_YEAR))]))
    }

    pub fn sign_out(&self, db: &Connection) -> Result<SetCookies> {
        self.forget(db, Kind::Session, SESSION)?;
        Ok(setting([self.set(SESSION, "", Some(SignedDuration::ZERO))]))
    }
}

impl FromRequestParts<App> for Cookies {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        Ok(Self::of(&parts.headers, &app.url))
    }
}

impl FromRequestParts<App> for Session {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let visit = Visit::from_request_parts(parts, app).await?;
        let secret = Cookies::of(&parts.headers, &app.url).session().unwrap_or_default();
        let owner = app.db().read(|db| credentials::account_of(db, Kind::Session, &secret))?;
        match owner.is_some_and(|owner| owner.key == visit.account.key) {
            true => Ok(Self { visit, secret }),
            false => Err(Refusal::forbidden(say!("account.needs-session"))),
        }
    }
}
