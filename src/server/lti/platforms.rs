//! The platforms that a teacher has registered, on a page or in `server.toml`.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::app::App;
use crate::db::{Json, Queries};
use crate::http::site;
use crate::secret;
use base::messages::{Lang, Message};
use base::text;

/// One that secrets may be sent to.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address(pub Url);

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platform {
    pub issuer: String,
    pub client_id: String,
    pub auth_url: Address,
    pub token_url: Address,
    pub keys_url: Address,
    /// Its other sites, such as the university's own for a Canvas.
    #[serde(default)]
    pub sites: Vec<Address>,
    /// Of a request for a token, where that is not `token_url`.
    pub audience: Option<String>,
}

/// The sites that the server may call for one platform.
pub struct Reach(pub Vec<Address>);

impl Address {
    pub fn parse(written: &str) -> Result<Self, Message> {
        let is_safe = |url: &Url| {
            let is_private = url.scheme() == "https" || (url.scheme() == "http" && site::is_local(url));
            is_private && url.username().is_empty() && url.password().is_none()
        };
        let url = Url::parse(written.trim()).ok().filter(is_safe);
        url.map(Self).ok_or_else(|| say!("lti.bad-address", address = text::brief(written, 80)))
    }

    pub fn site(&self) -> String {
        self.0.origin().ascii_serialization()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        Self::parse(&written).map_err(|cause| cause.words(Lang::En))
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.0.into()
    }
}

impl Reach {
    pub fn admit(&self, written: &str) -> Result<Address, Message> {
        let address = Address::parse(written)?;
        match self.0.iter().any(|own| own.0.origin() == address.0.origin()) {
            true => Ok(address),
            false => Err(say!("lti.other-site", site = address.site())),
        }
    }
}

impl Platform {
    pub fn id(&self) -> String {
        secret::digest(&format!("{:?}", [&self.issuer, &self.client_id]))[..16].into()
    }

    pub fn reach(&self) -> Reach {
        let own = [&self.auth_url, &self.token_url, &self.keys_url].into_iter().chain(&self.sites).cloned();
        Reach(own.chain(Address::parse(&self.issuer).ok()).collect())
    }
}

/// Those of `server.toml` come first, and hide one with the same issuer and client.
pub fn all(app: &App) -> Result<Vec<Platform>> {
    let sql = "SELECT platform FROM lti_platforms ORDER BY rowid";
    let stored: Vec<Json<Platform>> = app.db().read(|db| db.all(sql, [], |row| row.get(0)))?;
    let stored = stored.into_iter().map(|Json(platform)| platform).filter(|own| !is_in_file(app, &own.id()));
    Ok(app.settings.platform.iter().cloned().chain(stored).collect())
}

pub fn is_in_file(app: &App, id: &str) -> bool {
    app.settings.platform.iter().any(|own| own.id() == id)
}

pub fn with_id(app: &App, id: &str) -> Result<Option<Platform>> {
    Ok(all(app)?.into_iter().find(|own| own.id() == id))
}

/// It replaces one with the same issuer and client, whose courses stay linked.
pub fn save(db: &Connection, platform: &Platform) -> Result<()> {
    db.run("REPLACE INTO lti_platforms VALUES (?, ?)", (platform.id(), Json(platform))).map(drop)
}

pub fn remove(db: &Connection, id: &str) -> Result<()> {
    db.run("DELETE FROM lti_courses WHERE platform = ?", [id])?;
    db.run("DELETE FROM lti_platforms WHERE id = ?", [id]).map(drop)
}
