//! Where a request comes from, and whether anyone on its way could have read it.

use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use url::Url;

use super::Refusal;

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

impl Client {
    /// Only a proxy on this machine is believed.
    pub(super) fn of(peer: IpAddr, headers: &HeaderMap, url: &Url) -> Self {
        let peer = peer.to_canonical();
        if !peer.is_loopback() {
            return Self { address: peer, is_private: false };
        }
        // A proxy adds its own word after any that the client forged.
        let last =
            |name| Some(headers.get_all(name).iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim());
        let is_forwarded = SIGNS_OF_A_PROXY.iter().any(|name| headers.contains_key(*name));
        let is_https = url.scheme() == "https" && last(FORWARDED_PROTO).is_none_or(|own| own == "https");
        let address = last(FORWARDED_FOR).and_then(|address| address.parse().ok()).unwrap_or(peer);
        Self { address, is_private: is_https || !is_forwarded }
    }
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        super::visit::from_guard(parts)
    }
}
