use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Shared, output};
use base::files::MIB;
use server::workers::{self, Broker};

/// Grade for the servers that use a NATS broker
#[derive(clap::Args)]
#[command(mut_arg("queue", |queue| queue.required(true)))]
#[command(after_help = "Example:\n  gabarito worker --queue nats://127.0.0.1:4222")]
pub struct Arguments {
    #[command(flatten)]
    queue: Queue,
    /// How much of the courses and their caches it keeps, in TMPDIR
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    disk: u32,
}

#[derive(clap::Args)]
pub struct Queue {
    /// The NATS broker between server and workers, as nats://HOST:4222
    #[arg(long, value_name = "URL")]
    pub queue: Option<String>,
    /// A file with its USER:PASSWORD, token, NKey seed or .creds [default: $GABARITO_QUEUE_CREDENTIALS]
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_credentials: Option<PathBuf>,
    /// The PEM certificate of the authority that signed the broker's [default: the system's]
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_ca: Option<PathBuf>,
}

impl Queue {
    pub fn broker(&self) -> Result<Option<Broker>> {
        let (credentials, authority) = (self.queue_credentials.as_deref(), self.queue_ca.as_deref());
        self.queue.as_deref().map(|address| Broker::new(address, credentials, authority)).transpose()
    }
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let broker = self.queue.broker()?.context("name the broker with --queue")?;
        let tell_of_start =
            |name: &str| output::print(&format!("The worker {name} is connected to {broker}.\n"));
        workers::work(&broker, shared.jobs(), u64::from(self.disk) * MIB, tell_of_start).map(|()| true)
    }
}
