//! Where the broker is, and how to prove who one is to it.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use async_nats::rustls::pki_types::CertificateDer;
use async_nats::rustls::pki_types::pem::PemObject;
use async_nats::{Client, ConnectOptions, ServerAddr};

use base::files;
use sandbox::Runner;

const VARIABLE: &str = "GABARITO_QUEUE_CREDENTIALS";
/// A connection is given up after a few of these go unanswered.
const BETWEEN_PINGS: Duration = Duration::from_secs(3);
pub const BETWEEN_TRIES: Duration = Duration::from_millis(500);
const LENGTH_OF_A_SEED: usize = 58;

pub struct Broker {
    address: ServerAddr,
    credentials: Option<String>,
    credentials_file: Option<PathBuf>,
    authority: Option<PathBuf>,
}

fn parse_address(written: &str) -> Result<ServerAddr> {
    // No error quotes it, since it may hold a password.
    let form = || anyhow!("--queue must be like nats://HOST:4222");
    let address: ServerAddr = written.parse().map_err(|_| form())?;
    let url = address.clone().into_inner();
    ensure!(
        !address.has_user_pass() && address.password().is_none(),
        "other users can read a command line, so --queue takes no password; use --queue-credentials or {VARIABLE}"
    );
    let is_bare = matches!(url.path(), "" | "/") && url.query().is_none() && !address.host().is_empty();
    if is_bare && !address.is_websocket() { Ok(address) } else { Err(form()) }
}

fn require_certificates(path: &Path) -> Result<()> {
    let pem = files::read(path)?;
    let has_one = CertificateDer::pem_slice_iter(&pem).next().is_some_and(|first| first.is_ok());
    ensure!(has_one, "{} holds no certificate; --queue-ca takes a PEM file", path.display());
    Ok(())
}

impl Broker {
    /// Without a `credentials_file`, they come from the environment. Without an `authority`, the system's are trusted.
    pub fn new(address: &str, credentials_file: Option<&Path>, authority: Option<&Path>) -> Result<Self> {
        let written =
            credentials_file.map(files::read_text).transpose()?.or_else(|| std::env::var(VARIABLE).ok());
        let credentials = written.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        if let Some(file) = credentials_file.filter(|_| credentials.is_none()) {
            bail!("{} is empty; put USER:PASSWORD there", file.display());
        }
        authority.map(require_certificates).transpose()?;
        let broker = Self {
            address: parse_address(address)?,
            credentials,
            credentials_file: credentials_file.map(PathBuf::from),
            authority: authority.map(PathBuf::from),
        };
        ensure!(
            broker.is_local() || broker.credentials.is_some(),
            "jobs hold hidden cases and results are marks, so a broker on another machine needs TLS and \
            credentials; give them with --queue-credentials FILE or {VARIABLE}"
        );
        broker.options()?;
        Ok(broker)
    }

    fn is_local(&self) -> bool {
        let host = self.address.host();
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    fn options(&self) -> Result<ConnectOptions> {
        let options = match self.credentials.as_deref() {
            None => ConnectOptions::new(),
            Some(file) if file.starts_with("---") => ConnectOptions::with_credentials(file)
                .map_err(|_| anyhow!("the queue's credentials begin like a .creds file, and are not one"))?,
            Some(lines) if lines.contains('\n') => {
                bail!("the queue's credentials must be one line, such as USER:PASSWORD, or a .creds file")
            }
            Some(pair) if let Some((user, password)) = pair.split_once(':') => {
                ConnectOptions::with_user_and_password(user.into(), password.into())
            }
            Some(seed) if seed.starts_with("SU") && seed.len() == LENGTH_OF_A_SEED => {
                ConnectOptions::with_nkey(seed.into())
            }
            Some(token) => ConnectOptions::with_token(token.into()),
        };
        let options = self.authority.iter().cloned().fold(options, ConnectOptions::add_root_certificates);
        Ok(options
            .require_tls(!self.is_local() || self.authority.is_some())
            // What was checked of this address is not known of the others that a cluster names.
            .ignore_discovered_servers()
            .name("gabarito")
            .ping_interval(BETWEEN_PINGS)
            .reconnect_delay_callback(|tries| if tries <= 1 { Duration::ZERO } else { BETWEEN_TRIES }))
    }

    /// Once connected, the client connects again by itself for as long as it lives.
    pub(super) async fn connect(&self) -> Result<Client> {
        let client = self.options()?.connect(self.address.clone()).await.map_err(Failure);
        let client = client.with_context(|| format!("cannot connect to {self}"))?;
        ensure!(
            self.is_local() || client.server_info().auth_required,
            "{self} lets anyone in, who could then read hidden cases and forge marks; give it an `authorization`"
        );
        Ok(client)
    }

    pub(crate) fn hide_from(&self, runner: &Runner) {
        self.credentials_file.iter().for_each(|file| runner.hide(file));
    }
}

impl std::fmt::Display for Broker {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the broker at {}", self.address.as_url_str())
    }
}

/// Why there is no connection. Its text has the whole cause, once.
#[derive(Debug)]
pub struct Failure(async_nats::ConnectError);

impl Failure {
    /// Whether only another setting, here or at the broker, can mend it.
    pub fn is_lasting(&self) -> bool {
        use async_nats::ConnectErrorKind::*;
        let is_of_certificate = self.0.to_string().contains("certificate");
        is_of_certificate
            || matches!(self.0.kind(), Authentication | AuthorizationViolation | Tls | Configuration)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Failure {}
