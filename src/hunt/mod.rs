//! New inputs, and searching among them for a small one on which a program is wrong.

mod domain;
mod form;
mod inputs;
mod new_case;
mod referee;
mod search;
mod shape;

pub use domain::Domain;
pub use inputs::Inputs;
pub use new_case::NewCase;
pub use referee::{Example, Failure, Question, Referee, examples, right_programs, try_on};
pub use search::{Found, Hunt};
pub use shape::Shape;
