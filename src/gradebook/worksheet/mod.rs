//! Moodle's grading worksheet and Canvas's gradebook. Each platform matches columns by their exact header, so
//! the teacher's own file is filled in, and all else in it is kept.

mod canvas;
mod filling;
mod lines;
mod moodle;
mod reading;
mod written;

pub use canvas::Wanted;
pub use filling::{Filling, Outcome};
pub use lines::Worksheet;
pub use reading::read;
pub use written::Written;
