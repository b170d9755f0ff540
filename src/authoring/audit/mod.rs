//! Is the course sound?

mod cases;
mod examples;
mod exercise;
mod problem;

pub use exercise::{audit, orphans};
pub use problem::{Audit, Problem};
