//! Grading on other machines, through a NATS broker.
//!
//! The server's queue stays the one judge of whose turn it is. A worker with room asks for a job, fetches its files by
//! digest, and puts the result in a JetStream stream, where it waits until the server has saved it. Nothing depends on
//! the broker's keeping it: a worker holds each result until the server says that its job has ended.
//!
//! Start at `wire.rs`. The server's side is [`lending`], and the worker's is [`working`].

mod broker;
mod lending;
mod link;
mod wire;
mod working;

pub use broker::Broker;
pub(crate) use lending::{SETTING as ID_SETTING, Shipments, Workers, keep_in_touch, overview};
pub use working::work;

pub(crate) const TEMPLATES: &[(&str, &str)] = &templates!("workers/" from "": "part.html", "needs.html");

fn host_name() -> String {
    std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
}
