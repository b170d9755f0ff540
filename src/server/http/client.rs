//! Where a request comes from, and whether anyone on its way could have read it.

use std::net::{IpAddr, Ipv6Addr};

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;

use super::{Refusal, site};
use crate::app::App;

const FORWARDED_FOR: &str = "x-forwarded-for";
const FORWARDED_PROTO: &str = "x-forwarded-proto";
const SIGNS_OF_A_PROXY: [&str; 6] =
    [FORWARDED_FOR, FORWARDED_PROTO, "x-forwarded-host", "x-real-ip", "forwarded", "via"];

#[derive(Clone, Copy)]
pub struct Client {
    /// Behind a proxy, the one that the proxy saw. A whole lab may share it.
    pub address: IpAddr,
    /// It came from this machine, or by HTTPS. No password, token or session is taken otherwise.
    pub is_private: bool,
}

/// A proxy puts its own word after any that the client forged.
fn last_in<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let list = headers.get_all(name).iter().next_back()?.to_str().unwrap_or_default();
    list.rsplit(',').next().map(str::trim)
}

/// Whoever has one IPv6 address has its whole network of 64 bits, so that counts as one.
fn as_one(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(own) if !own.is_loopback() => Ipv6Addr::from_bits(own.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

impl Client {
    /// Only a proxy on this machine, or one that `--proxy` names, is believed.
    pub(super) fn of(app: &App, peer: IpAddr, headers: &HeaderMap) -> Self {
        let peer = peer.to_canonical();
        if !peer.is_loopback() && !app.proxies.contains(&peer) {
            return Self { address: as_one(peer), is_private: false };
        }
        let is_forwarded = SIGNS_OF_A_PROXY.iter().any(|name| headers.contains_key(*name));
        let is_local = peer.is_loopback() && !is_forwarded && site::is_asked_locally(&app.url, headers);
        let says_https = last_in(headers, FORWARDED_PROTO).is_none_or(|scheme| scheme == "https");
        let address = last_in(headers, FORWARDED_FOR).and_then(|address| address.parse().ok());
        let is_private = is_local || (app.url.scheme() == "https" && says_https);
        Self { address: as_one(address.unwrap_or(peer)), is_private }
    }
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        super::visit::from_guard(parts)
    }
}
