//! The arithmetic of marks: pure functions of numbers.

mod final_mark;
mod formula;
mod lateness;
#[cfg(test)]
mod tests;

pub use final_mark::{Part, final_mark};
pub use formula::{Formula, Marks, variable};
pub use lateness::{Attempt, Scored, Terms, best};
