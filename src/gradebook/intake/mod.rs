//! Whose files are whose: in a folder, in a Moodle or Canvas download, or in one repository for each student.

mod canvas_names;
mod download;
mod entry;
mod git;
mod history;
mod home;
mod listing;
mod log;
mod lone_student;
mod names;
mod pattern;
mod places;
mod reading;
mod repository;
mod resent;
mod snapshot;
mod store;

pub use entry::Entry;
pub use history::{Commit, History};
pub use names::{Platform, Sender};
pub use reading::{Intake, is_there, root_of};
pub use repository::{GitCache, Reader, Repository, Version};
