//! A test + what happened → a finding, or none.

mod advice;
mod calls;
mod checker;
mod compare;
mod conversation;
mod diagnosis;
mod ending;
mod interactor;
mod prompts;
mod protocol;
mod slips;
mod test;
mod values;
mod verdict;

pub use advice::advise;
pub use conversation::unread_input;
pub use test::{Oracle, Test};
pub use verdict::Judge;
