//! A test + what happened → a finding, or none.

mod advice;
mod alternatives;
mod calls;
mod checker;
mod compare;
mod conversation;
mod diagnosis;
mod ending;
mod interactor;
mod misfit;
mod other_graders;
mod prompts;
mod protocol;
mod questions;
mod results;
mod slips;
mod suite;
mod suite_run;
mod suite_tools;
mod tampering;
mod test;
mod values;
mod verdict;
mod wording;

pub use advice::{advise, without_exit_status};
pub(crate) use calls::readable_calls;
pub(crate) use compare::edits;
pub use conversation::unread_input;
pub(crate) use interactor::whole_exchange;
pub use misfit::{doubt_of_misfit, misfit_at_run_time, misfit_in_build};
pub use other_graders::VplNumber;
pub use suite::{Findings, SuiteRunner};
pub use suite_run::unproven_suite;
pub use test::{Oracle, Test};
pub use verdict::Judge;
