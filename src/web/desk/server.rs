//! Listening on the loopback address, and letting in only the desk's own pages.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use oxhttp::Server;
use oxhttp::model::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST, ORIGIN};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};

use super::routes::{self, Answer};
use super::state::Desk;
use base::parallel::lock;
use gradebook::results::PageWriter;

const LARGEST_BODY: u64 = 64 << 10;
const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(120);

const OWN_FILES_ONLY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A student's page carries its styles, and has no script.
const STATIC_PAGE: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("connection", "close"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

struct Gate {
    hosts: [String; 2],
    /// Digests are compared in constant time.
    secret: blake3::Hash,
    /// What a stranger is told.
    forbidden: String,
}

/// Returns the address, secret included. Port 0 is any free one.
pub fn serve(desk: Arc<Mutex<Desk>>, port: u16) -> Result<String> {
    let busy = || format!("cannot listen on port {port}; choose another with --port, or leave it out");
    // The server does not tell which port it got.
    let free = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|free| free.local_addr());
    let port = free.with_context(busy)?.port();
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
    let secret = format!("{:032x}", u128::from_ne_bytes(random));
    let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}"));
    let address = format!("http://{}/{secret}/", hosts[0]);
    let lang = lock(&desk).students_pages.lang();
    let forbidden = words!(lang, "desk.forbidden");
    let gate = Gate { hosts, secret: blake3::hash(secret.as_bytes()), forbidden };
    Server::new(move |request| respond(gate.answer(request, &desk), request))
        .bind((Ipv4Addr::LOCALHOST, port))
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .with_context(busy)?;
    Ok(address)
}

impl Gate {
    fn answer(&self, request: &mut Request<Body>, desk: &Mutex<Desk>) -> Answer {
        let Some(name) = self.admit(request) else {
            return Answer::text(StatusCode::FORBIDDEN, self.forbidden.clone());
        };
        match (request.method().clone(), &*name) {
            (Method::GET, _) => {
                routes::get(&mut lock(desk), &name, request.uri().query().unwrap_or_default())
            }
            (Method::POST, "act") => {
                command_in(request).map_or_else(Answer::refusal, |body| routes::post(&mut lock(desk), &body))
            }
            _ => Answer::refusal(StatusCode::METHOD_NOT_ALLOWED),
        }
    }

    /// Returns the path after the secret.
    fn admit(&self, request: &Request<Body>) -> Option<String> {
        let header =
            |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        // Another site may point a name of its own at this address.
        let host = header(HOST).filter(|host| self.hosts.iter().any(|own| own == host))?;
        let is_from_the_desk = match header(ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            None => request.method() == Method::GET,
        };
        let (secret, name) = request.uri().path().trim_start_matches('/').split_once('/').unwrap_or_default();
        let is_admitted = is_from_the_desk && blake3::hash(secret.as_bytes()) == self.secret;
        is_admitted.then(|| name.into())
    }
}

fn command_in(request: &mut Request<Body>) -> Result<Vec<u8>, StatusCode> {
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let length: u64 = length.ok_or(StatusCode::LENGTH_REQUIRED)?;
    if length > LARGEST_BODY {
        return Err(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let mut command = Vec::new();
    request.body_mut().take(length).read_to_end(&mut command).map_err(|_| StatusCode::BAD_REQUEST)?;
    Ok(command)
}

fn respond(answer: Answer, request: &mut Request<Body>) -> Response<Body> {
    // Otherwise the server would wait for all of a body that was refused, and then for another request.
    *request.body_mut() = Body::empty();
    request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    let mut response = Response::new(Body::from(answer.body));
    *response.status_mut() = answer.status;
    let policy = if answer.is_static_page { STATIC_PAGE } else { OWN_FILES_ONLY };
    for (name, value) in HEADERS.into_iter().chain([("content-security-policy", policy)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(answer.kind));
    response
}
