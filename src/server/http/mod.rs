//! From a connection to a handler. Each [`Route`] says who may use it, and one guard holds them all to that.

mod body;
mod client;
mod connections;
mod guard;
mod listening;
mod outward;
mod refusal;
mod routes;
mod shares;
pub(crate) mod site;
mod viewing;
mod visit;

pub(crate) use body::Arrived;
pub(crate) use client::Client;
pub(crate) use listening::Listening;
pub use outward::client_settings;
pub(crate) use refusal::Refusal;
pub use routes::{Access, Route, routes};
pub(crate) use viewing::view_as;
pub(crate) use visit::{Language, Visit};
