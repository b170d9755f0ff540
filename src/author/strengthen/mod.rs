//! Finding the holes in an exercise's cases, and the few small cases that close them.
//!
//! Suspects are programs that pass every case: mutants of a right program, known-wrong examples, and hand-ins. New
//! inputs are drawn until they stop catching any, and the fewest that catch them all are shrunk and proposed.

mod cases;
mod clock;
mod common_slips;
mod cover;
mod holes;
mod mutants;
mod racket_slips;
mod report;
mod run;
mod slips;

pub use holes::Holes;
pub use run::Strengthen;
