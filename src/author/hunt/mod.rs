//! A small input on which one submission is wrong. Students read what it finds, so it uses no hidden case.

mod report;
mod run;

pub use report::FailingInput;
pub use run::{Hunt, Hunted};
