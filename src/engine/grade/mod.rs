//! Schedules the runs of one hand-in, scores them, and emits events. It never prints.

mod cache;
mod called;
mod code_builds;
mod crash_line;
mod detect;
mod driver;
mod for_student;
mod graded_files;
mod grader;
mod marking;
mod options;
mod proof;
mod reference;
mod result;
mod rulings;
mod score;
mod steps;
mod students_tests;
mod suite_builds;

pub use cache::Cache;
pub use detect::detect;
pub use for_student::StudentReport;
pub use graded_files::graded_files;
pub use grader::{Built, Grader, calls_file};
pub use options::{Event, Listener, Options};
pub use proof::Proof;
pub use reference::Reference;
pub use result::{CaseResult, Cost, GroupResult, Mistake, Report, RuleResult, SCHEMA, rounded, tidy};
pub use score::{ONLY_GROUP, gain_by_waiving};
pub use students_tests::handed_in as students_test_file;
