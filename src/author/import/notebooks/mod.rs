//! Assignments of Otter and nbgrader. Each becomes a starter with no solution in it, a reference, and two suites of the
//! framework `notebook`, so that the hidden tests have a file of their own.

mod assignment;
mod exercise;
mod finding;
mod literal;
mod markers;
mod nbgrader;
mod otter_master;
mod otter_released;
mod otter_tests;

pub use exercise::import;
pub use finding::{holds_copies, paths_in};
