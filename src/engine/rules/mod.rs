//! The rules of an exercise: what is handed in, what its source holds, and how it treats memory.

mod command;
mod editor_format;
mod handed_in;
mod mentions;
mod reach;
mod source;
mod valgrind;

pub use command::check as check_command;
pub use handed_in::{check as check_files, is_asked_for};
pub use reach::{UNCHECKED_RULE, skipped, unchecked};
pub use source::check as check_source;
pub use valgrind::{check as check_memory, talks_to_valgrind};
