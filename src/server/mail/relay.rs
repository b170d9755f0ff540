//! The table `[mail]` of `server.toml`, and handing one message to that host.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::Result;
use lettre::address::Envelope;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::{self, SUBMISSION_PORT, SUBMISSIONS_PORT};
use lettre::{Address, SmtpTransport, Transport};
use serde::Deserialize;

use crate::secret;
use crate::settings::Secret;
use base::text;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct Relay {
    host: String,
    port: u16,
    from: Mailbox,
    credentials: Option<Credentials>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    host: String,
    port: Option<u16>,
    from: String,
    user: Option<String>,
    password: Option<Secret>,
}

pub struct Words {
    pub subject: String,
    pub body: String,
}

impl TryFrom<Written> for Relay {
    type Error = &'static str;

    fn try_from(Written { host, port, from, user, password }: Written) -> Result<Self, Self::Error> {
        let from = from.parse().map_err(|_| "write `from` as \"Course <course@example.edu>\"")?;
        let credentials = match (user, password) {
            (Some(user), Some(password)) => Some(Credentials::new(user, password.reveal().into())),
            (None, None) => None,
            _ => return Err("give both `user` and `password`, or neither"),
        };
        Ok(Self { host, port: port.unwrap_or(SUBMISSION_PORT), from, credentials })
    }
}

/// Whether the host answered, and will not take this one letter however often it is offered.
pub fn is_refusal(error: &anyhow::Error) -> bool {
    let status = error.downcast_ref().and_then(smtp::Error::status);
    status.is_some_and(|code| ["501", "550", "551", "552", "553"].contains(&&*code.to_string()))
}

impl Relay {
    fn transport(&self) -> Result<SmtpTransport> {
        let is_local =
            self.host == "localhost" || self.host.parse().is_ok_and(|own: IpAddr| own.is_loopback());
        let mut builder = match self.port {
            SUBMISSIONS_PORT => SmtpTransport::relay(&self.host)?,
            _ if is_local => SmtpTransport::builder_dangerous(&self.host),
            _ => SmtpTransport::starttls_relay(&self.host)?,
        };
        if let Some(credentials) = &self.credentials {
            builder = builder.credentials(credentials.clone());
        }
        Ok(builder.port(self.port).timeout(Some(TIMEOUT)).build())
    }

    pub fn send(&self, name: &str, address: Address, Words { subject, body }: Words) -> Result<()> {
        let automatic =
            HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let message = Message::builder()
            .envelope(Envelope::new(Some(self.from.email.clone()), vec![address.clone()])?)
            .from(self.from.clone())
            .to(Mailbox::new(Some(text::visible(name)), address))
            .subject(text::visible(&subject))
            .message_id(Some(format!("<{}@{}>", secret::new_id()?, self.from.email.domain())))
            .header(ContentType::TEXT_PLAIN)
            .raw_header(automatic)
            .body(body)?;
        self.transport()?.send(&message)?;
        Ok(())
    }
}
