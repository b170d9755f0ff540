//! A term: its file, and the gradebook that joins its assignments.

mod adding;
mod book;
mod column;
mod file;
mod gathering;
mod habits;
mod scheme;
mod student;

pub use book::{TermBook, TermRules};
pub use column::Column;
pub use file::{Assignment, Term, Work};
pub use gathering::{Gathered, Gathering};
pub use student::{Cell, Counts, Student};
