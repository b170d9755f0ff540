//! Services: programs that run beside a job, and share nothing with it but a private network.
//!
//! A service is a [`Job`](crate::Job) with a [`Readiness`], listed in another's `services`. Each has a supervisor of
//! its own, and so its own limits, folders and processes. `network` is the grader's side, and `duty` the supervisor's.

mod duty;
mod network;
mod sockets;

use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use duty::{Delays, Duty};
pub use network::Network;
pub use sockets::has_bytes_in_transit;

/// When a service is ready for the run to begin, and how long it may take. None of that counts against its limits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Readiness {
    /// It listens there, by TCP or UDP. Nothing connects to find that out.
    pub port: u16,
    /// It has also printed this.
    pub says: Option<String>,
    pub most_cpu: Duration,
    /// The most time in which all its threads may sleep.
    pub most_idle: Duration,
}

/// How far a service got.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Listening {
    pub was_ready: bool,
    /// Where it listened by then, or when it was last looked at.
    pub addresses: Vec<SocketAddr>,
    /// For how long it waited for a CPU once it was ready.
    pub delay: Duration,
}
