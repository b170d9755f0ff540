//! The desk's pages, shaped for their templates, which fail on any value that is not given.

mod cases;
mod changes;
mod comments;
mod diff;
mod disputes;
mod files;
mod findings;
mod frame;
mod lines;
mod lists;
mod locations;
mod notebook;
mod open_work;
mod render;
mod rubric;
mod student;

pub use changes::locate;
pub use comments::suggestions;
pub use files::raw_file;
pub use lines::blocks_of_lines;
pub use open_work::OpenWork;
pub use render::{answer, templates_in};
