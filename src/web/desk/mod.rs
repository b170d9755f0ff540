//! The review desk: pages that are rendered here, and a small script that sends commands and swaps what changed.

mod address;
mod answer;
mod assignment;
mod command;
mod commenting;
mod mask;
mod pages;
mod performing;
mod queue;
mod refresher;
mod routes;
mod scoring;
mod server;
mod stamp;
mod state;

pub use answer::Answer;
pub use refresher::{keep_results_fresh, listen_for_closing};
pub use routes::{Desk, Visitor, link_to};
pub use server::serve;
