//! The output folder of a class or a term: what is written there, and what a rerun reads back.
//!
//! Every file is replaced in one step, and `grades.csv` goes last: if it is new, so is all the rest.

mod assignment;
mod feedback_zip;
mod folder;
mod history;
mod moves;
mod remembered;
mod term;
mod worksheets;

pub use assignment::{Publication, Published};
pub use folder::{CACHE, FEEDBACK_ZIP, GRADES, HISTORY, INDEX, WORKSHEET};
pub use history::Move;
pub use remembered::Remembered;
pub use term::TermResults;
