//! A test + what happened → a finding, or none.

mod calls;
mod checker;
mod compare;
mod diagnosis;
mod ending;
mod slips;
mod test;
mod verdict;

pub use test::{Oracle, Test};
pub use verdict::Judge;
