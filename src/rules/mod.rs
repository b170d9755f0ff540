//! The rules of an exercise: what the source must and must not hold, and how it treats memory.

mod reach;
mod source;
mod valgrind;

pub use reach::reason_to_skip;
pub use source::check as check_source;
pub use valgrind::check as check_memory;
