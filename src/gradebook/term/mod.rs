//! A term: its file, and the gradebook that joins its assignments.

mod book;
mod file;
mod habits;
mod student;

pub use book::{Column, TermBook};
pub use file::{Assignment, Term};
pub use habits::Habit;
pub use student::{Cell, Counts, Student};
