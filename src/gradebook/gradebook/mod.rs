//! Graded hand-ins + policy → a mark for each person.

mod book;
mod decisions;
mod filling;
mod marking;
mod reviewing;
mod roll;
mod row;
mod timing;

pub use book::Gradebook;
pub use roll::{Inputs, Roll, Setting};
pub use row::{Row, label_namesakes};
