//! The desk on a laptop: listening on the loopback address, and letting in only the desk's own pages.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use oxhttp::Server;
use oxhttp::model::header::{CONNECTION, CONTENT_LENGTH, HOST, ORIGIN};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};

use super::{Answer, Desk, Visitor};
use base::messages::Lang;

const LARGEST_BODY: u64 = 64 << 10;
const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(120);

const HEADERS: [(&str, &str); 3] = [
    ("connection", "close"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
];

struct Gate {
    hosts: [String; 2],
    /// Digests are compared in constant time.
    secret: blake3::Hash,
    /// Of a tab that has chosen no other name.
    reviewer: String,
    lang: Lang,
}

/// Returns the address, secret included. Port 0 is any free one. The language is by default that of the results.
pub fn serve(desk: Arc<Desk>, reviewer: String, lang: Option<Lang>, port: u16) -> Result<String> {
    let busy = || format!("cannot listen on port {port}; choose another with --port, or leave it out");
    // The server does not tell which port it got.
    let free = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|free| free.local_addr());
    let port = free.with_context(busy)?.port();
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
    let secret = format!("{:032x}", u128::from_ne_bytes(random));
    let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}"));
    let address = format!("http://{}/{secret}/", hosts[0]);
    let lang = lang.unwrap_or_else(|| desk.lang_of_results());
    let gate = Gate { hosts, secret: blake3::hash(secret.as_bytes()), reviewer, lang };
    Server::new(move |request| respond(gate.answer(request, &desk), request))
        .bind((Ipv4Addr::LOCALHOST, port))
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .with_context(busy)?;
    Ok(address)
}

impl Gate {
    fn answer(&self, request: &mut Request<Body>, desk: &Desk) -> Answer {
        let Some(path) = self.admit(request) else {
            return Answer::text(403, words!(self.lang, "desk.forbidden"));
        };
        let body = match body_of(request) {
            Ok(body) => body,
            Err(status) => return Answer::text(status.as_u16(), status.to_string()),
        };
        let visitor = Visitor {
            name: None,
            lang: self.lang,
            sections: None,
            home: None,
            held_by_others: Default::default(),
        };
        let query = self.with_reviewer(request.uri().query().unwrap_or_default());
        desk.answer(&visitor, request.method().as_str(), &path, &query, &body)
    }

    fn with_reviewer(&self, query: &str) -> String {
        let mut fields: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
        if fields.iter().all(|(name, _)| name != "as") {
            fields.push(("as".into(), self.reviewer.clone()));
        }
        serde_urlencoded::to_string(fields).expect("pairs of texts")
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

fn body_of(request: &mut Request<Body>) -> Result<Vec<u8>, StatusCode> {
    if request.method() != Method::POST {
        return Ok(Vec::new());
    }
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let length: u64 = length.ok_or(StatusCode::LENGTH_REQUIRED)?;
    if length > LARGEST_BODY {
        return Err(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let mut body = Vec::new();
    request.body_mut().take(length).read_to_end(&mut body).map_err(|_| StatusCode::BAD_REQUEST)?;
    Ok(body)
}

fn respond(answer: Answer, request: &mut Request<Body>) -> Response<Body> {
    // Otherwise the server would wait for all of a body that was refused, and then for another request.
    *request.body_mut() = Body::empty();
    request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    let mut response = Response::builder().status(answer.status);
    for (name, value) in answer.headers.into_iter().chain(HEADERS.map(|(name, value)| (name, value.into()))) {
        response = response.header(name, value);
    }
    response.body(Body::from(answer.body)).expect("the desk's own status and headers")
}
