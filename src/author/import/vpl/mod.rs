//! Moodle VPL's `vpl_evaluate.cases`.

mod activity;
mod cases;
mod file;
mod scripts;

pub use activity::{activity_of, import};
