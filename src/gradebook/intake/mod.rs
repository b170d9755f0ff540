//! Whose files are whose: in a folder, in a Moodle or Canvas download, or in one repository for each student.

mod download;
mod entry;
mod listing;
mod lone_student;
mod names;
mod pattern;
mod reading;
mod repository;
mod resent;

pub use entry::Entry;
pub use names::{Platform, Sender};
pub use reading::{Intake, is_there, root_of};
pub use repository::{Commit, History, Repository};
