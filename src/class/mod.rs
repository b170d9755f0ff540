//! A whole class: from the download to the gradebook.
//!
//! Grading gives a [`Batch`], which depends on no policy and can be split across machines. The
//! [`Gradebook`] is worked out from it afresh on every run.

mod batch;
mod clock;
mod copies;
mod doubts;
mod download;
mod gradebook;
mod graded;
mod intake;
mod marks;
mod people;
mod policy;
mod roster;
mod shared_files;
mod sheet;
mod worksheet;

pub use batch::{Batch, Job, Shard};
pub use copies::{alike, given_code, teams_of};
pub use gradebook::{Gradebook, Row};
pub use graded::{Graded, Status};
pub use intake::Intake;
pub use policy::{Policy, PolicyFiles};
pub use shared_files::course_texts;
pub use sheet::{safe_cell, to_csv};
