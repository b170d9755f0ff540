//! Moodle's grading worksheet and Canvas's gradebook. Each platform matches columns by their exact header, so
//! the teacher's own file is filled in, and all else in it is kept.

mod canvas;
mod filling;
mod lines;
mod moodle;
mod written;

pub use canvas::Wanted;
pub use lines::Worksheet;
pub use written::{Written, words_of};
