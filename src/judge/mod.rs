//! A test + what happened → a finding, or none.

mod advice;
mod calls;
mod checker;
mod compare;
mod diagnosis;
mod ending;
mod slips;
mod test;
mod values;
mod verdict;

pub use advice::advise;
pub use test::{Oracle, Test};
pub use verdict::Judge;
