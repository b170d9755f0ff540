//! Moodle's grading worksheet and Canvas's gradebook: what they say of each student, and the file that goes back.
//!
//! A [`Worksheet`] is one download. [`Written`] remembers what the grader has offered for upload, which tells its own
//! grades from the teacher's. Filling gives an [`Upload`], which holds only what must change.

mod canvas;
mod canvas_upload;
mod filling;
mod holds;
mod lines;
mod moodle;
mod moodle_upload;
mod packs;
mod written;

pub use canvas::Wanted;
pub use canvas_upload::CanvasTerm;
pub use filling::Upload;
pub use lines::Worksheet;
pub use packs::{DEFAULT_GROUP, USER_FIELDS};
pub use written::{Written, comment_digest, stored_grade, words_of};
