//! GitHub Classroom's tests, from `autograding.json` or from a workflow, and those of its successor, Classroom 50.

pub mod fifty;
mod fifty_tests;
mod json;
mod lines;
mod reading;
mod repository;
mod template;
mod workflow;

pub use reading::{file_in, repository_of};
pub use repository::import;
