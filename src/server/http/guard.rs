//! What every request passes before its handler, and every answer after it.

use std::net::SocketAddr;

use anyhow::Result;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum_extra::extract::CookieJar;
use axum_extra::headers::authorization::{Basic, Bearer};
use axum_extra::headers::{Authorization, ContentLength, HeaderMapExt};

use super::viewing::{self, Viewed};
use super::visit::{self, Language};
use super::{Access, Client, Refusal, Visit};
use crate::accounts::credentials::{self, Kind};
use crate::accounts::signing_in::SESSION_COOKIE;
use crate::accounts::{Account, Role};
use crate::app::App;

/// A handler may set its own of any of these.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
        base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
];

#[derive(Clone)]
pub struct Guard {
    pub app: App,
    pub access: Access,
    pub largest_body: u64,
}

/// The handler gets a thread of its own. So it may block, and a client that hangs up does not stop it halfway.
pub async fn check(
    State(guard): State<Guard>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let client = Client::of(peer.ip(), request.headers(), &guard.app.url);
    request.extensions_mut().insert(client);
    let runtime = tokio::runtime::Handle::current();
    let answer = tokio::task::spawn_blocking(move || runtime.block_on(guard.answer(request, next))).await;
    let mut response = answer.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response());
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn token_in(headers: &HeaderMap) -> Option<String> {
    let bearer = headers.typed_get::<Authorization<Bearer>>().map(|header| header.token().to_owned());
    bearer.or_else(|| headers.typed_get::<Authorization<Basic>>().map(|header| header.password().to_owned()))
}

impl Guard {
    async fn answer(self, mut request: Request, next: Next) -> Response {
        let (account, path) = (self.identify(request.headers()), request.uri().path().to_owned());
        let account = account.map_err(Refusal::from);
        let account = account.and_then(|sender| viewing::answered_as(&self.app, &request, sender));
        let is_viewed = request.extensions().get::<Viewed>().is_some();
        let known = account.as_ref().ok().and_then(Option::as_ref).cloned();
        let lang = visit::language_of(request.headers(), known.as_ref(), self.app.current().edition.lang);
        let visit = known.map(|account| Visit { account, lang, path: path.clone(), is_viewed });
        let admitted = account.and_then(|account| self.admit(&request, account.as_ref()));
        request.extensions_mut().insert(Language(lang));
        if let Some(visit) = &visit {
            request.extensions_mut().insert(visit.clone());
        }
        let mut response = match admitted {
            Ok(()) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        };
        match response.extensions_mut().remove::<Refusal>() {
            Some(refusal) => refusal.in_words(&self.app, &path, visit.as_ref(), lang),
            None => response,
        }
    }

    fn identify(&self, headers: &HeaderMap) -> Result<Option<Account>> {
        let session =
            || CookieJar::from_headers(headers).get(SESSION_COOKIE).map(|own| own.value().to_owned());
        let offered =
            token_in(headers).map(|token| (Kind::Token, token)).or_else(|| Some((Kind::Session, session()?)));
        let Some((kind, secret)) = offered else { return Ok(None) };
        self.app.db().read(|db| credentials::account_of(db, kind, &secret))
    }

    fn admit(&self, request: &Request, account: Option<&Account>) -> Result<(), Refusal> {
        let headers = request.headers();
        let is_from_own_page = headers
            .get(header::ORIGIN)
            .is_some_and(|origin| *origin == *self.app.url.origin().ascii_serialization());
        let has_bearer = headers.typed_get::<Authorization<Bearer>>().is_some();
        let is_allowed = match (self.access, account.map(|account| account.role)) {
            (Access::Anyone, _) => true,
            (_, None) => return Err(Refusal::new(StatusCode::UNAUTHORIZED, say!("http.who"))),
            (Access::SignedIn, _) => true,
            (Access::Student, Some(role)) => role == Role::Student,
            (Access::Staff, Some(role)) => role != Role::Student,
            (Access::Teacher, Some(role)) => role == Role::Teacher,
        };
        if !is_allowed {
            return Err(Refusal::new(StatusCode::FORBIDDEN, say!("http.not-yours")));
        }
        // Git sends no origin, and a browser always does.
        let is_from_script =
            has_bearer || (token_in(headers).is_some() && !headers.contains_key(header::ORIGIN));
        if !request.method().is_safe() && !is_from_own_page && !is_from_script {
            return Err(Refusal::new(StatusCode::FORBIDDEN, say!("http.other-site")));
        }
        match headers.typed_get::<ContentLength>() {
            Some(ContentLength(length)) if length > self.largest_body => Err(Refusal::too_large().of_work()),
            _ => Ok(()),
        }
    }
}
