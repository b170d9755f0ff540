//! GitHub Classroom's tests, from `autograding.json` or from a workflow.

mod lines;
mod reading;
mod repository;
mod template;

pub use reading::{file_in, repository_of};
pub use repository::import;
