//! New inputs, and searching among them for a small one on which a program is wrong.

mod attempt;
mod constants;
mod domain;
mod examples;
mod form;
mod inputs;
mod new_case;
mod referee;
mod search;
mod shape;

pub use attempt::{Failure, try_on};
pub use domain::Domain;
pub use examples::{Example, examples, right_programs};
pub use inputs::Inputs;
pub use new_case::NewCase;
pub use referee::{Question, Referee};
pub use search::{Found, Hunt};
pub use shape::Shape;
