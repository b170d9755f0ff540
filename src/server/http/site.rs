//! The names that the server goes by: its `--url`, and this machine's own.

use anyhow::{Context, Result, ensure};
use axum::http::HeaderMap;
use axum::http::header::{HOST, HeaderName, ORIGIN};
use url::{Host, Url};

/// Of `--url`.
pub fn parse_url(written: &str) -> Result<Url> {
    let url = Url::parse(written).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.context("--url must be a whole address, such as https://grades.example.edu")?;
    let bare = url.origin().ascii_serialization();
    ensure!(
        url.as_str().strip_suffix('/') == Some(&bare),
        "--url can have no path, query or user, since the server needs a host name to itself; write {bare}"
    );
    Ok(url)
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn text_of(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn host_of(headers: &HeaderMap) -> Option<Url> {
    Url::parse(&format!("http://{}", text_of(headers, HOST)?)).ok()
}

fn has_origin(headers: &HeaderMap, url: &Url) -> bool {
    text_of(headers, ORIGIN) == Some(&url.origin().ascii_serialization())
}

/// Another site can point its own name at this machine, and so pass for it in a browser. It cannot do so with a number.
pub fn is_for_us(url: &Url, headers: &HeaderMap) -> bool {
    let is_ours = |asked: Url| asked.domain().is_none() || is_local(&asked) || asked.host() == url.host();
    !headers.contains_key(HOST) || host_of(headers).is_some_and(is_ours)
}

/// A proxy that adds no header still shows by the name that was typed.
pub fn is_asked_locally(url: &Url, headers: &HeaderMap) -> bool {
    host_of(headers).is_none_or(|asked| is_local(&asked)) && (is_local(url) || !has_origin(headers, url))
}

pub fn is_from_own_page(url: &Url, headers: &HeaderMap) -> bool {
    has_origin(headers, url)
        || host_of(headers).is_some_and(|asked| is_local(&asked) && has_origin(headers, &asked))
}
