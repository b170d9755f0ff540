//! The desk's pages, shaped for their templates, which fail on any value that is not given.

mod disputes;
mod files;
mod frame;
mod lists;
mod render;
mod rubric;
mod student;

pub use render::render;
