//! The search for small inputs on which programs are wrong. `hunt` runs it with one suspect, and `strengthen` with many.
//!
//! [`Search`] draws new [inputs] for one [`Shape`] of case. A [`Comparison`] tries each on the reference, the right
//! examples and the suspects, and a [`Shrinker`] makes it small. The results never depend on the number of jobs.

mod answers;
mod comparison;
mod domain;
mod drawing;
mod form;
mod hints;
mod inputs;
mod new_case;
mod pool;
mod running;
mod shape;
mod shrinking;
mod variety;

pub use answers::{AnswerKey, goldens_of};
pub use comparison::{Comparison, Role, Suspect, Tried, Wanted, patience_for};
pub use domain::Domain;
pub use drawing::{Search, search_all};
pub use new_case::save;
pub use running::{Failure, Planned, Runnable};
pub use shape::Shape;
pub use shrinking::Shrinker;

/// What the inputs are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// One input to show to a student. It may take as long as a case may. It owes nothing to a hidden case, and
    /// never goes beyond the cases unless something vouches for it.
    FailingInput,
    /// Cases for the teacher to add. They must be new, and quick to run.
    NewCases,
}

/// Asked before each input is tried.
pub type HasTime<'a> = &'a (dyn Fn() -> bool + Sync);
