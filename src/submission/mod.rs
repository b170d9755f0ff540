//! From what a student hands in to a program that can be run: find, unpack, build.

pub mod archive;
mod build;
mod handin;
pub mod names;
mod neighbours;
mod outline;
mod plan;
mod recipe;
mod toolchain;

pub use build::{BuildFailure, Location, Machine, Program};
pub use handin::{Handin, MOST_BYTES, TEAM_FILE, is_clutter};
pub use outline::{Mention, Outline};
pub use plan::{Kind, Plan, Unit, is_header};
pub use recipe::Recipe;
pub use toolchain::Toolchain;

/// A fault of the hand-in, worded for the student. Every other error is the grader's or the course's.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(pub String);
