//! Every request to a platform. It goes only to that platform's sites, and is bounded in size and time.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use regex::regex;
use serde::de::DeserializeOwned;
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, LINK, LOCATION, RETRY_AFTER};
use ureq::http::{HeaderMap, Request, Response};
use ureq::{Agent, Body};
use url::Url;

use super::platforms::Reach;
use crate::http::{client_settings, site};
use crate::log;
use base::files::MIB;
use base::messages::Message;
use base::text;

pub const JSON: &str = "application/json";
const LONGEST_CALL: Duration = Duration::from_secs(30);
/// Moodle lists a whole course in one reply.
const LARGEST_REPLY: u64 = 16 * MIB;
const MOST_REDIRECTS: usize = 3;
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(24);

pub struct Caller {
    /// It follows `HTTPS_PROXY`.
    outward: Agent,
    local: Agent,
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub url: &'c str,
    pub accept: &'c str,
    pub bearer: Option<&'c str>,
    /// The type and the text of a POST.
    pub body: Option<(&'c str, &'c str)>,
}

pub struct Reply {
    body: Vec<u8>,
    /// The address of the next page.
    pub next: Option<String>,
}

pub struct Failure {
    /// `None` unless the platform turned down this very request.
    pub status: Option<u16>,
    pub message: Message,
    pub retry_after: Option<SignedDuration>,
}

impl From<Message> for Failure {
    fn from(message: Message) -> Self {
        Self { status: None, message, retry_after: None }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        log::trouble("calling a platform", &error);
        say!("http.our-fault").into()
    }
}

impl<'c> Call<'c> {
    pub fn get(url: &'c str, accept: &'c str) -> Self {
        Self { url, accept, bearer: None, body: None }
    }

    pub fn post(url: &'c str, kind: &'c str, body: &'c str) -> Self {
        Self { url, accept: JSON, bearer: None, body: Some((kind, body)) }
    }
}

impl Reply {
    /// An error quotes nothing of it, as it may hold a token.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(&self.body).map_err(|_| say!("lti.unreadable").into())
    }
}

impl Caller {
    pub fn new() -> Self {
        let settings = || client_settings().timeout_global(Some(LONGEST_CALL));
        Self { outward: settings().build().into(), local: settings().proxy(None).build().into() }
    }

    pub fn call(&self, reach: &Reach, mut call: Call) -> Result<Reply, Failure> {
        let mut url = reach.admit(call.url)?.0;
        for _ in 0..=MOST_REDIRECTS {
            let unanswered = |error: ureq::Error| {
                let site = url.origin().ascii_serialization();
                say!("lti.no-answer", site = site, why = text::brief(error.to_string(), 120))
            };
            let (head, mut body) = self.send(&url, call).map_err(unanswered)?.into_parts();
            let status = head.status.as_u16();
            // The other redirects would turn a POST into a GET, which would then seem to have worked.
            let is_followed =
                matches!(status, 307 | 308) || (head.status.is_redirection() && call.body.is_none());
            let target = head.headers.get(LOCATION).and_then(|own| url.join(own.to_str().ok()?).ok());
            if let Some(target) = target.filter(|_| is_followed) {
                call.bearer = call.bearer.filter(|_| target.origin() == url.origin());
                url = reach.admit(target.as_str())?.0;
                continue;
            }
            let body = body.with_config().limit(LARGEST_REPLY).read_to_vec().map_err(unanswered)?;
            if head.status.is_success() {
                return Ok(Reply { body, next: next_page(&head.headers, &url) });
            }
            let message = say!("lti.said", status = status.to_string(), words = words_in(&body));
            return Err(Failure { status: Some(status), message, retry_after: retry_after(&head.headers) });
        }
        Err(say!("lti.endless").into())
    }

    fn send(&self, url: &Url, call: Call) -> Result<Response<Body>, ureq::Error> {
        let agent = if site::is_local(url) { &self.local } else { &self.outward };
        let mut request = Request::builder().uri(url.as_str()).header(ACCEPT, call.accept);
        if let Some(token) = call.bearer {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        match call.body {
            Some((kind, body)) => agent.run(request.method("POST").header(CONTENT_TYPE, kind).body(body)?),
            None => agent.run(request.body(())?),
        }
    }
}

/// The platform's own words for an error, without markup or anything that looks like a token.
fn words_in(body: &[u8]) -> String {
    let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let places =
        ["/reason", "/errors/message", "/errors/0/message", "/error_description", "/message", "/error"];
    let said = places.iter().find_map(|place| json.pointer(place)?.as_str());
    let whole = String::from_utf8_lossy(body);
    let unwanted =
        regex!(r"(?s)<(?:style|script).*?</(?:style|script)>|<[^<>]*>|Bearer \S+|[A-Za-z0-9_.-]{32,}");
    let words = unwanted.replace_all(said.unwrap_or(&whole), " ");
    text::brief(words.split_whitespace().take(100).collect::<Vec<_>>().join(" "), 300)
}

fn next_page(headers: &HeaderMap, url: &Url) -> Option<String> {
    let is_next = regex!(r#"(?i);\s*rel\s*=\s*"?(?:[^";,]*\s)?next\b"#);
    let lines = headers.get_all(LINK).iter().filter_map(|line| line.to_str().ok());
    let mut links = lines.flat_map(|line| regex!("<([^>]*)>([^<]*)").captures_iter(line));
    let next = links.find(|link| is_next.is_match(&link[2]))?;
    // One that is no address is passed on too, so that the list fails and does not seem to end here.
    Some(url.join(&next[1]).map_or_else(|_| next[1].into(), String::from))
}

/// It is a number of seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<SignedDuration> {
    let written = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date =
        || Some(jiff::fmt::rfc2822::parse(written).ok()?.timestamp().duration_since(Timestamp::now()));
    let wait = written.parse().ok().map(SignedDuration::from_secs).or_else(until_date)?;
    Some(wait.clamp(SignedDuration::ZERO, LONGEST_WAIT))
}
