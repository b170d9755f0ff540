//! Is the course sound?

mod cases;
mod examples;
mod exercise;
mod no_work;
mod problem;
mod report;
mod secrets;
mod suites;

pub use exercise::{audit, orphans};
pub(crate) use no_work::starter_passes;
pub use problem::{Audit, Problem};
pub use report::{describe, list_problems};
pub use secrets::require_secrets_kept;
