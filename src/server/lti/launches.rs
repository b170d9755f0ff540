//! From the start of a login to a launch that is believed.
//!
//! Anyone can start a login, so that stores nothing: its `state` says for which platform and browser it is, and its
//! nonce is a keyed digest of the state. A launch is remembered once its signature is checked, so it works once. The key
//! lasts as long as the process, so no launch outlives that memory.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use anyhow::Result;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use url::Url;

use super::claims::Launch;
use super::platforms::{self, Platform};
use super::verifying;
use crate::app::App;
use crate::http::Refusal;
use crate::secret;
use base::parallel::lock;

const LOGIN_LASTS: SignedDuration = SignedDuration::from_mins(10);
/// Long enough for a teacher to fetch a code and choose assignments.
const HELD_FOR: SignedDuration = SignedDuration::from_mins(30);
const MOST_HELD_OF_ONE_PERSON: usize = 10;

#[derive(Default)]
pub struct Launches {
    key: OnceLock<[u8; 32]>,
    /// States, with when each expires.
    used: Mutex<HashMap<String, Timestamp>>,
    /// By the digest of a secret.
    held: Mutex<HashMap<String, Believed>>,
}

#[derive(Clone)]
pub struct Believed {
    pub launch: Launch,
    /// The digest of the cookie of the browser that began it. It is empty if that was a frame.
    browser: String,
    arrived: Timestamp,
}

pub struct Hints<'h> {
    pub login: &'h str,
    pub message: Option<&'h str>,
}

fn stale() -> Refusal {
    Refusal::forbidden(say!("lti.used"))
}

impl Believed {
    pub fn began_in(&self, cookie: Option<&str>) -> bool {
        cookie.is_some_and(|cookie| secret::digest(cookie) == self.browser)
    }
}

impl Launches {
    fn nonce_of(&self, state: &str) -> Result<blake3::Hash> {
        let fresh = blake3::hash(secret::new()?.as_bytes());
        Ok(blake3::keyed_hash(self.key.get_or_init(|| fresh.into()), state.as_bytes()))
    }

    /// Returns the secret by which the browser that sent it can go on.
    pub fn hold(&self, believed: Believed) -> Result<String> {
        let (secret, mut held, now) = (secret::new()?, lock(&self.held), Timestamp::now());
        let theirs = held.values().filter(|own| own.launch.member.subject == believed.launch.member.subject);
        let newest_first = theirs.map(|own| own.arrived).sorted().rev();
        let too_many = newest_first.skip(MOST_HELD_OF_ONE_PERSON - 1).collect_vec();
        held.retain(|_, own| own.arrived + HELD_FOR > now && !too_many.contains(&own.arrived));
        held.insert(secret::digest(&secret), believed);
        Ok(secret)
    }

    /// It works once.
    pub fn take(&self, secret: &str) -> Result<Believed, Refusal> {
        let held = lock(&self.held).remove(&secret::digest(secret));
        held.filter(|own| own.arrived + HELD_FOR > Timestamp::now()).ok_or_else(stale)
    }
}

/// Where to send the browser, whose `cookie` the launch will be bound to.
pub fn begin(app: &App, platform: &Platform, hints: Hints, cookie: Option<&str>) -> Result<Url> {
    let expires = (Timestamp::now() + LOGIN_LASTS).as_second();
    let browser = cookie.map(secret::digest).unwrap_or_default();
    let state = format!("{}-{expires}-{browser}-{}", platform.id(), secret::new_id()?);
    let mut url = platform.auth_url.0.clone();
    url.query_pairs_mut()
        .extend_pairs([("scope", "openid"), ("response_type", "id_token"), ("response_mode", "form_post")])
        .extend_pairs([("prompt", "none"), ("client_id", &platform.client_id), ("login_hint", hints.login)])
        .extend_pairs([("redirect_uri", &app.link("/lti/launch")), ("state", &state)])
        .append_pair("nonce", &app.lti.launches.nonce_of(&state)?.to_hex())
        .extend_pairs(hints.message.map(|hint| ("lti_message_hint", hint)));
    Ok(url)
}

pub fn believe(app: &App, state: &str, token: &str) -> Result<Believed, Refusal> {
    let now = Timestamp::now();
    let (platform, expires, browser, _) = state.split('-').collect_tuple().ok_or_else(stale)?;
    let expires = expires.parse().ok().and_then(|second| Timestamp::from_second(second).ok());
    let expires = expires.filter(|expires| *expires > now).ok_or_else(stale)?;
    let platform =
        platforms::with_id(app, platform)?.ok_or_else(|| Refusal::forbidden(say!("lti.unknown-platform")))?;
    let claims = verifying::verify(app, &platform, token).map_err(Refusal::forbidden)?;
    let nonce = claims["nonce"].as_str().and_then(|nonce| blake3::Hash::from_hex(nonce).ok());
    if nonce != Some(app.lti.launches.nonce_of(state)?) {
        return Err(stale());
    }
    let mut used = lock(&app.lti.launches.used);
    // With a margin, since checking the signature may have waited for the platform's keys.
    used.retain(|_, expires| *expires + LOGIN_LASTS > now);
    if used.insert(state.into(), expires).is_some() {
        return Err(stale());
    }
    let launch = Launch::read(&platform, &claims).map_err(Refusal::forbidden)?;
    Ok(Believed { launch, browser: browser.into(), arrived: now })
}
