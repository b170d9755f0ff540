//! What every request passes before its handler, and every answer after it.

use std::net::SocketAddr;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::headers::authorization::{Basic, Bearer};
use axum_extra::headers::{Authorization, ContentLength, HeaderMapExt};
use futures_util::FutureExt;

use super::listening::OneTooMany;
use super::shares::{SHORT_WAIT, Sender, Shares, UnderWay};
use super::viewing::{self, Viewed};
use super::visit::{self, Language};
use super::{Access, Client, Refusal, Visit, body, site};
use crate::accounts::credentials::{self, Kind};
use crate::accounts::sessions::Cookies;
use crate::accounts::{Account, Role};
use crate::app::App;
use crate::log;
use base::text;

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
const HTTPS_FOR_A_YEAR: HeaderValue = HeaderValue::from_static("max-age=31536000");

#[derive(Clone)]
pub struct Guard {
    pub app: App,
    pub shares: Arc<Shares>,
    pub access: Access,
    pub may_change: bool,
    pub largest_body: u64,
    /// Students hand in by its route.
    pub takes_work: bool,
}

/// The handler gets a thread of its own. So it may block, and a client that hangs up does not stop it halfway.
pub async fn check(
    State(guard): State<Guard>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (runtime, is_https) = (tokio::runtime::Handle::current(), guard.app.url.scheme() == "https");
    let (app, method) = (guard.app.clone(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let answer =
        tokio::task::spawn_blocking(move || runtime.block_on(guard.answer(peer, request, next))).await;
    let mut response = answer.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response());
    app.metrics.answered(&method, route.as_ref(), response.status());
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    if is_https {
        response.headers_mut().insert(header::STRICT_TRANSPORT_SECURITY, HTTPS_FOR_A_YEAR);
    }
    response
}

fn token_in(headers: &HeaderMap) -> Option<String> {
    let bearer = headers.typed_get::<Authorization<Bearer>>().map(|header| header.token().to_owned());
    bearer.or_else(|| headers.typed_get::<Authorization<Basic>>().map(|header| header.password().to_owned()))
}

fn is_for_git(request: &Request) -> bool {
    request.uri().path().starts_with("/git/")
}

/// A script that asks is told 401 instead, which it can act on.
fn opens_a_page(request: &Request) -> bool {
    let (headers, is_for_api) = (request.headers(), request.uri().path().starts_with("/api/"));
    let is_by_script = headers.get("sec-fetch-mode").is_some_and(|mode| mode != "navigate");
    request.method().is_safe()
        && !is_for_api
        && request.uri().path() != "/metrics"
        && !is_for_git(request)
        && !is_by_script
        && token_in(headers).is_none()
}

fn to_sign_in(request: &Request) -> Response {
    let asked = request.uri().path_and_query().map_or("/", |asked| asked.as_str());
    let next = request.extensions().get::<Viewed>().map_or(asked.into(), |viewed| viewed.address_of(asked));
    let query = serde_urlencoded::to_string([("next", next)]).unwrap_or_default();
    Redirect::to(&format!("/sign-in?{query}")).into_response()
}

fn has(headers: &HeaderMap, name: HeaderName, part: &str) -> bool {
    headers.get(name).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(part))
}

/// axum turns down, in plain English, a request that does not fit its handler's arguments.
async fn rejection_as_refusal(response: Response) -> Result<Response, Refusal> {
    if !response.status().is_client_error() || !has(response.headers(), header::CONTENT_TYPE, "text/plain") {
        return Ok(response);
    }
    let said = axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
    Err(Refusal::bad_request(say!("http.malformed", why = text::brief(&said, 200))))
}

impl Guard {
    async fn answer(self, peer: SocketAddr, mut request: Request, next: Next) -> Response {
        let (app, path) = (&self.app, request.uri().path().to_owned());
        let (client, is_work) = (Client::of(app, peer.ip(), request.headers()), self.is_work(&request));
        let has_body = !axum::body::HttpBody::is_end_stream(request.body());
        let (account, under_way) = match self.meet(&request, client) {
            Ok((sender, under_way)) => (viewing::answered_as(app, &request, sender), under_way),
            Err(refusal) => (Err(refusal), None),
        };
        let is_viewed = request.extensions().get::<Viewed>().is_some();
        let known = account.as_ref().ok().and_then(Option::as_ref).cloned();
        let lang = visit::language_of(app, request.headers(), known.as_ref());
        let visit = known.map(|account| Visit { account, lang, path: path.clone(), is_viewed });
        request.extensions_mut().insert(client);
        request.extensions_mut().insert(Language(lang));
        if let Some(visit) = &visit {
            request.extensions_mut().insert(visit.clone());
        }
        let handled = async {
            let account = account?;
            let must_sign_in = account.is_none() && self.access != Access::Anyone;
            if must_sign_in && client.is_private && opens_a_page(&request) {
                return Ok(to_sign_in(&request));
            }
            self.admit(&request, client, account.as_ref())?;
            self.handle(request, Sender::of(account.as_ref(), client), next).await
        };
        let handled = AssertUnwindSafe(handled).catch_unwind().await;
        let response = handled.unwrap_or_else(|_| Err(base::fault::bug().into()));
        let response = response.unwrap_or_else(|refusal| {
            let refusal = if is_work { refusal.of_work() } else { refusal };
            let mut response = refusal.in_words(app, &path, visit.as_ref(), lang);
            if has_body {
                // The rest of it may be unread.
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            response
        });
        body::holding(response, under_way)
    }

    /// Git prints a refusal only if it comes when git first asks whether it may push.
    fn is_work(&self, request: &Request) -> bool {
        let asks_to_push = is_for_git(request) && request.uri().query() == Some("service=git-receive-pack");
        self.takes_work || asks_to_push
    }

    /// Finds who sends it, and counts it against their share.
    fn meet(
        &self,
        request: &Request,
        client: Client,
    ) -> Result<(Option<Account>, Option<UnderWay>), Refusal> {
        let headers = request.headers();
        if request.extensions().get::<OneTooMany>().is_some() {
            return Err(Refusal::unavailable(say!("http.busy"), SHORT_WAIT));
        }
        if request.uri().path() == "/healthz" {
            return Ok((None, None));
        }
        if !site::is_for_us(&self.app.url, headers) {
            return Err(Refusal::new(
                StatusCode::MISDIRECTED_REQUEST,
                say!("http.other-name", url = self.app.link("/")),
            ));
        }
        // Git always tries first with no token, and that must work even where a classmate has used up the lab's share.
        if is_for_git(request)
            && self.access != Access::Anyone
            && !headers.contains_key(header::AUTHORIZATION)
            && !headers.contains_key(header::COOKIE)
        {
            return Ok((None, None));
        }
        let account = if client.is_private { self.identify(headers)? } else { None };
        let under_way = self.shares.begin_request(&Sender::of(account.as_ref(), client))?;
        Ok((account, Some(under_way)))
    }

    fn identify(&self, headers: &HeaderMap) -> Result<Option<Account>> {
        let session = || Cookies::of(headers, &self.app.url).session();
        let offered =
            token_in(headers).map(|token| (Kind::Token, token)).or_else(|| Some((Kind::Session, session()?)));
        let Some((kind, secret)) = offered else { return Ok(None) };
        credentials::identify(self.app.db(), kind, &secret)
    }

    fn admit(&self, request: &Request, client: Client, account: Option<&Account>) -> Result<(), Refusal> {
        let headers = request.headers();
        let is_allowed = match (self.access, account.map(|account| account.role)) {
            (Access::Anyone, _) => true,
            // Not 401, which would ask for the token.
            _ if !client.is_private => return Err(Refusal::forbidden(say!("http.not-private"))),
            (_, None) => return Err(Refusal::new(StatusCode::UNAUTHORIZED, say!("http.who"))),
            (Access::SignedIn, _) => true,
            (Access::Student, Some(role)) => role == Role::Student,
            (Access::Staff, Some(role)) => role != Role::Student,
            (Access::Teacher, Some(role)) => role == Role::Teacher,
        };
        if !is_allowed {
            return Err(Refusal::forbidden(say!("http.not-yours")));
        }
        let has_bearer = headers.typed_get::<Authorization<Bearer>>().is_some();
        // Git sends no origin, and a browser always does.
        let is_from_script =
            has_bearer || (token_in(headers).is_some() && !headers.contains_key(header::ORIGIN));
        if self.may_change && !is_from_script && !site::is_from_own_page(&self.app.url, headers) {
            return Err(Refusal::forbidden(say!("http.other-site")));
        }
        let length = headers.typed_get().map_or(0, |ContentLength(length)| length);
        if length > self.largest_body {
            return Err(self.too_large());
        }
        let count = |refusal: &Refusal| self.app.metrics.refused(refusal);
        if self.is_work(request) { self.app.room.require(length).inspect_err(count) } else { Ok(()) }
    }

    async fn handle(&self, request: Request, sender: Sender, next: Next) -> Result<Response, Refusal> {
        let is_git =
            ["/git-upload-pack", "/git-receive-pack"].iter().any(|end| request.uri().path().ends_with(end));
        let is_put_in_words = self.takes_work
            || request.uri().path().starts_with("/api/")
            || has(request.headers(), header::ACCEPT, "text/html");
        let (mut head, sent) = request.into_parts();
        let (sent, _held) = if is_git {
            (body::passed_on(sent), None)
        } else {
            let whole = body::read_whole(&self.app, &self.shares, &sender, sent, self.largest_body).await?;
            let (sent, body::Held { moment, memory }) = whole.ok_or_else(|| self.too_large())?;
            head.extensions.insert(body::Arrived(moment.time));
            // Only work holds the gradebook's time back, since another handler may wait for that time.
            (sent, Some((memory, self.takes_work.then_some(moment))))
        };
        let mut response = next.run(Request::from_parts(head, sent)).await;
        match response.extensions_mut().remove::<Refusal>() {
            Some(refusal) => Err(refusal),
            None if is_put_in_words && !is_git => rejection_as_refusal(response).await,
            None => Ok(response),
        }
    }

    fn too_large(&self) -> Refusal {
        let message = say!("http.too-large", size = text::format_size(self.largest_body));
        if self.takes_work {
            self.app.metrics.refused(&Refusal::too_large());
            log::note("refused work that is too large");
            Refusal::too_large()
        } else {
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        }
    }
}
