//! Making and keeping a course: new exercises, imported tests, goldens, and the audit.

pub mod audit;
pub mod bless;
mod draft;
pub mod import;

pub use draft::starter_exercise;
