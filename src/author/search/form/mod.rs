//! The form of an exercise's inputs, learnt from its cases, and new inputs of that form.

pub mod bounds;
mod column;
mod document;
mod evidence;
mod growing;
mod learning;
mod line;
mod outline;
mod relations;
mod shrinking;
#[cfg(test)]
mod tests;
mod varying;

pub use column::{Number, Reach};
pub use growing::Scale;
pub use learning::{Form, Hints};
