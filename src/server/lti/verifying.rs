//! Checking that a platform signed a launch, and for us.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::calling::{Call, JSON};
use super::platforms::Platform;
use crate::app::App;
use base::messages::Message;
use base::parallel::lock;

/// A key that the platform withdraws is believed for no longer than this.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// Forged launches make the server fetch a set no more often than this.
const AFTER_A_MISS: Duration = Duration::from_secs(3);
const MOST_KEYS: usize = 20;
/// How far two clocks may differ, in seconds.
const LEEWAY: u64 = 60;

/// By the address of each.
#[derive(Default)]
pub struct KeySets {
    known: Mutex<HashMap<String, (Instant, Vec<DecodingKey>)>>,
    /// When fetching last found no key that fits. It is held while fetching, so that a class's launches fetch once.
    missed: Mutex<HashMap<String, Instant>>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

/// Returns its claims.
pub fn verify(app: &App, platform: &Platform, token: &str) -> Result<Value, Message> {
    let (sets, url) = (&app.lti.platform_keys, platform.keys_url.0.as_str());
    let with_known = || {
        let known = lock(&sets.known).get(url).filter(|(fetched, _)| fetched.elapsed() < KEPT_FOR).cloned();
        known.map_or(Ok(None), |(_, keys)| decode(platform, token, &keys))
    };
    if let Some(claims) = with_known()? {
        return Ok(claims);
    }
    let mut missed = lock(&sets.missed);
    if let Some(claims) = with_known()? {
        return Ok(claims);
    }
    if missed.get(url).is_some_and(|time| time.elapsed() < AFTER_A_MISS) {
        return Err(say!("lti.unsigned"));
    }
    let fetched =
        fetch(app, platform).map(|keys| lock(&sets.known).insert(url.into(), (Instant::now(), keys)));
    if let Some(claims) = with_known()? {
        return Ok(claims);
    }
    missed.insert(url.into(), Instant::now());
    Err(fetched.err().unwrap_or(say!("lti.unsigned")))
}

fn fetch(app: &App, platform: &Platform) -> Result<Vec<DecodingKey>, Message> {
    let reply = app.lti.caller().call(&platform.reach(), Call::get(platform.keys_url.0.as_str(), JSON));
    let set: KeySet =
        reply.and_then(|reply| reply.json()).map_err(|failure| say!("lti.no-keys").then(failure.message))?;
    let rsa = |key: &Value| DecodingKey::from_rsa_components(key["n"].as_str()?, key["e"].as_str()?).ok();
    Ok(set.keys.iter().filter(|key| key["use"] != "enc").filter_map(rsa).take(MOST_KEYS).collect())
}

/// `None` if none of the keys signed it.
fn decode(platform: &Platform, token: &str, keys: &[DecodingKey]) -> Result<Option<Value>, Message> {
    let mut rules = Validation::new(Algorithm::RS256);
    rules.algorithms.extend([Algorithm::RS384, Algorithm::RS512]);
    rules.set_required_spec_claims(&["exp", "iss", "aud"]);
    rules.set_issuer(&[&platform.issuer]);
    rules.set_audience(&[&platform.client_id]);
    (rules.leeway, rules.validate_nbf) = (LEEWAY, true);
    for key in keys {
        match jsonwebtoken::decode::<Value>(token, key, &rules).map_err(|error| error.into_kind()) {
            Ok(decoded) => return require_ours(platform, &decoded.claims).map(|()| Some(decoded.claims)),
            Err(ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature) => {
                return Err(say!("lti.expired"));
            }
            Err(ErrorKind::InvalidIssuer | ErrorKind::InvalidAudience) => return Err(say!("lti.not-for-us")),
            Err(_) => {}
        }
    }
    Ok(None)
}

/// What OpenID Connect asks beyond a plain JWT.
fn require_ours(platform: &Platform, claims: &Value) -> Result<(), Message> {
    let is_ours = match claims["azp"].as_str() {
        Some(party) => party == platform.client_id,
        None => claims["aud"].as_array().is_none_or(|all| all.len() == 1),
    };
    let latest = jsonwebtoken::get_current_timestamp() + LEEWAY;
    match claims["iat"].as_f64() {
        _ if !is_ours => Err(say!("lti.not-for-us")),
        Some(issued) if issued <= latest as f64 => Ok(()),
        _ => Err(say!("lti.expired")),
    }
}
