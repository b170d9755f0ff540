//! The output folder of a class or a term: what is written there, and what a rerun reads back. Start at [`Publisher`].
//!
//! All its files are replaced together, or none: see [`Staging`].

mod assignment;
mod class_files;
mod feedback_zip;
mod folder;
mod frozen;
mod history;
mod live;
pub(crate) mod migrations;
mod moves;
mod pages;
mod publisher;
pub mod records;
mod remembered;
mod settling;
mod staging;
mod stored;
mod term;

pub use assignment::{Publication, Published, alike_in};
pub use class_files::NamedPair;
pub(crate) use folder::term_of_reviews;
pub use folder::{
    APPLIED, AssignmentFolder, CACHE, COMMENTS_WORKSHEET, FEEDBACK_ZIP, GRADED, GRADES, HISTORY, INDEX,
    MOVED, RECORDS, RESULTS, REVIEWS, WORKSHEET, lock,
};
pub use frozen::freeze_term;
pub use history::{FINAL, Move, Regrade, history_in};
pub use live::{Latest, LiveAssignment, LiveTerm, OwnMark, OwnTerm};
pub use moves::between as moves_between;
pub use pages::{GENERATOR, PageWriter};
pub use publisher::{Publisher, refresh};
pub use remembered::Remembered;
pub use settling::{Settlement, open_questions};
pub(crate) use staging::Staging;
pub use stored::{Stored, assignments_in, has_whole_marks, require_no_other_handins, root_of};
pub use term::PublishedTerm;
