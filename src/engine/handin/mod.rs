//! What a student handed in, read into memory. The original is never written to.

pub mod archive;
mod contents;
mod handed_out;
mod neighbours;
mod patch;
mod reader;
mod reading;
mod tidying;

pub use contents::{CLUTTER, File, Handin, LARGEST_SOURCE, TEAM_FILE, Unread, is_clutter};
pub use handed_out::{COURSE_MAKEFILES, HandedOut};
pub use patch::is_example as is_patch;
pub use reader::{LARGEST_ARCHIVE, MOST_BYTES};
pub use reading::{Scope, gather, read, unpack};
pub use tidying::spelling;
