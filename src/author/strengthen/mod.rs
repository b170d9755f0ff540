//! Finding the holes in an exercise's cases, and the few small cases that close them.
//!
//! Suspects are programs that pass every case: mutants of a right program, known-wrong examples, and hand-ins. New
//! inputs are drawn until they stop catching any, and the fewest that catch them all are shrunk and proposed.

mod clock;
mod common_slips;
mod cover;
mod findings;
mod hearing;
mod mutants;
mod novelty;
mod racket_slips;
pub mod report;
mod run;
mod search;
mod slips;
mod suspects;

pub use findings::{Dispute, Findings, Proposal, Survivor};
pub use run::{Request, strengthen};
