//! The form of an exercise's inputs, learnt from its cases, and new inputs of that form.

mod column;
mod document;
mod learning;
mod line;
mod outline;
mod relations;
mod shrinking;
#[cfg(test)]
mod tests;
mod varying;

pub use column::{Number, Reach};
pub use learning::Form;
