//! What a teacher does to a course: start, import, record, bless and check.

pub mod addition;
pub mod audit;
pub mod bless;
pub mod draft;
pub mod import;
pub mod keys;
pub mod recording;
pub mod template;
