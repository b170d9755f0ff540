//! What a student handed in, read into memory. The original is never written to.

pub mod archive;
mod contents;
mod neighbours;
mod patch;
mod reading;
mod tidying;

pub use contents::{CLUTTER, File, Handin, LARGEST_SOURCE, TEAM_FILE, is_clutter};
pub use patch::is_example as is_patch;
pub use reading::{MOST_BYTES, Scope, gather, read, unpack};
pub use tidying::{folder_around, spelling};
