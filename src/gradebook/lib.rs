//! A whole class: from the download to the gradebook, for one assignment or for a term.
//!
//! Grading gives a [`Batch`], which holds no mark and can be split across machines. The [`Gradebook`] is worked out
//! from it and the [`Policy`] afresh on every run.

#[macro_use]
extern crate base;

mod batch;
mod clock;
mod copies;
mod doubts;
mod gradebook;
mod graded;
mod intake;
pub mod merging;
pub mod mistakes;
mod people;
mod person;
mod policy;
pub mod results;
pub mod review;
mod roster;
mod scoring;
mod shard;
mod sheet;
pub mod term;
mod version;
pub mod worksheet;

pub use batch::{Batch, Job};
pub use copies::{alike, alike_or_cached, given_code, teams_of};
pub use gradebook::{Gradebook, Inputs, Roll, Row, Setting};
pub use graded::Graded;
pub use intake::{Intake, Platform, course_texts, is_there, root_of};
pub use people::Register;
pub use policy::{Policy, PolicyFiles, marks, schemas};
pub use shard::Shard;
pub use sheet::{Change, Sheet, number_cell, number_in, safe_cell, to_csv};
pub use version::{Status, Version, is_prose};
