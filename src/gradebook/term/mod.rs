//! A term: its file, and the gradebook that joins its assignments.

mod book;
mod file;
mod habits;
mod student;

pub use book::{TermBook, TermRules};
pub use file::{Assignment, Term};
pub use student::{Cell, Counts, Student};
