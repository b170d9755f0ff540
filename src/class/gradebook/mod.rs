//! Graded hand-ins + policy → a mark for each person.

mod book;
mod decisions;
mod marking;
mod reviewing;
mod row;
mod timing;

pub use book::{Gradebook, Setting};
pub use row::{Row, label_namesakes};
