//! GitHub Classroom's tests, from `autograding.json` or from a workflow.

mod reading;
mod repository;

pub use reading::{file_in, repository_of};
pub use repository::import;
