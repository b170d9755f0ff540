//! `server.toml`, beside the term's file. It is read at the start, and a server needs none.

use std::fmt;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use base::files;
use engine::course::toml_file::TomlFile;

const FILE: &str = "server.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub mail: Option<crate::mail::Relay>,
    pub openid: Option<crate::openid::Provider>,
    pub platform: Vec<crate::lti::Platform>,
}

impl Settings {
    pub fn beside(term_file: &Path) -> Result<Self> {
        let path = files::folder_of(term_file).join(FILE);
        if !path.try_exists()? {
            return Ok(Self::default());
        }
        // An error goes on to quote its line, which may hold a secret.
        let unquoted =
            |error: anyhow::Error| anyhow!("{}", error.to_string().lines().next().unwrap_or_default());
        TomlFile::read(&path)?.parse().map_err(unquoted)
    }
}

/// Written as `"the secret"`, or as `{ env = "NAME" }`. It cannot be printed by mistake.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("(secret)")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = toml::Value::deserialize(from)?;
        let variable = written.as_table().filter(|table| table.len() == 1).and_then(|table| table.get("env"));
        match (written.as_str(), variable.and_then(toml::Value::as_str)) {
            (Some(secret), _) if !secret.is_empty() => Ok(Self(secret.into())),
            (_, Some(name)) => {
                let unset =
                    || D::Error::custom(format!("the environment has no {name}; set it for the server"));
                std::env::var(name).ok().filter(|secret| !secret.is_empty()).map(Self).ok_or_else(unset)
            }
            _ => Err(D::Error::custom(
                "write this secret in quotes, or name its variable with { env = \"NAME\" }",
            )),
        }
    }
}
