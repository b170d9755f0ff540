//! The output folder of a class or a term: what is written there, and what a rerun reads back.
//!
//! Every file is replaced in one step, and `grades.csv` goes last: if it is new, so is all the rest.

mod assignment;
pub mod class_files;
mod feedback_zip;
mod folder;
mod history;
mod moves;
mod pages;
mod refresh;
mod remembered;
mod stored;
mod term;
pub mod term_files;
mod worksheets;

pub use assignment::{Publication, Published, alike_in};
pub use folder::{APPLIED, CACHE, FEEDBACK_ZIP, GRADED, GRADES, HISTORY, INDEX, Place, WORKSHEET};
pub use history::Move;
pub use pages::{GENERATOR, PageWriter};
pub use refresh::refresh;
pub use remembered::Remembered;
pub use stored::{Stored, places_in, root_of};
pub use term::TermResults;
