//! GitHub Classroom's tests, from `autograding.json` or from a workflow.

mod json;
mod lines;
mod reading;
mod repository;
mod template;
mod workflow;

pub use reading::{file_in, repository_of};
pub use repository::import;
