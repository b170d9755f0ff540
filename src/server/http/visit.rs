//! Who is asking, and in which language. The guard finds both, and a handler takes them as arguments.

use axum::extract::FromRequestParts;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};

use super::Refusal;
use crate::accounts::Account;
use crate::accounts::sessions::Cookies;
use crate::app::App;
use base::messages::Lang;

#[derive(Clone)]
pub struct Visit {
    pub account: Account,
    pub lang: Lang,
    pub path: String,
    /// It is staff who ask, to see the page as the student of `account` does.
    pub is_viewed: bool,
}

/// For a route that is open to anyone.
#[derive(Clone, Copy)]
pub struct Language(pub Lang);

/// The one that they chose, else their browser's, else the course's.
pub fn language_of(app: &App, headers: &HeaderMap, account: Option<&Account>) -> Lang {
    let accepted = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let known = |tag: &str| [Lang::En, Lang::Pt].into_iter().find(|lang| tag.trim().starts_with(lang.code()));
    let chosen = account.and_then(|account| account.lang).or(Cookies::of(headers, &app.url).language());
    chosen.or(accepted.split(',').find_map(known)).unwrap_or_else(|| app.current().edition.lang)
}

pub(super) fn from_guard<T: Clone + Send + Sync + 'static>(parts: &Parts) -> Result<T, Refusal> {
    parts.extensions.get().cloned().ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, say!("http.who")))
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        from_guard(parts)
    }
}

impl<S: Sync> FromRequestParts<S> for Language {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        from_guard(parts)
    }
}
