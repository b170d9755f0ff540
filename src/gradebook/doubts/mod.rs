//! What a person must settle before a mark is final.
//!
//! A doubt comes from a report, from what most of a class shares, or from matching hand-ins to people. Each row keeps
//! its own as a [`Hold`], and the teacher is asked one [`Question`] for each cause.

mod hold;
mod question;
pub(crate) mod shared;

pub use hold::Hold;
pub use question::{HeldStudent, Question, QuestionView};
