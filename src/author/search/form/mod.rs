//! The form of an exercise's inputs, learnt from its cases, and new inputs of that form.

mod bounds;
mod column;
mod document;
mod evidence;
mod filling;
mod graphs;
mod growing;
mod learning;
mod limits;
mod line;
mod outline;
mod relations;
mod repeats;
mod shrinking;
mod statement;
mod structure;
#[cfg(test)]
mod tests;
mod varying;
mod words;

pub use column::{Number, Reach};
pub use growing::Scale;
pub use learning::{Form, Hints};
pub use limits::Corner;
pub use statement::Statement;
