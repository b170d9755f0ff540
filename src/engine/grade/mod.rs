//! Grades one hand-in: turns its cases and rules into trials, scores their answers, and emits events. It never prints.
//!
//! Start at [`Grader::grade`].

mod autograder;
mod autograder_rows;
mod cases;
mod choosing;
mod detect;
mod exercise_doubts;
mod for_student;
mod graded_files;
mod grader;
mod grading;
mod marking;
mod measure;
mod measuring;
mod options;
mod proof;
mod reference;
mod result;
mod rule_checks;
mod score;
mod students_tests;
mod teachers;

pub use detect::detect;
pub use for_student::StudentReport;
pub use graded_files::graded_files;
pub use grader::{Grader, calls_file};
pub use grading::Grading;
pub use measure::Measure;
pub use options::{Event, Listener, Options};
pub use proof::Proof;
pub use reference::Reference;
pub use result::{CaseResult, Cost, GroupResult, Mistake, Report, RuleResult, SCHEMA, rounded, tidy};
pub use score::{ONLY_GROUP, gain_by_waiving};
pub use students_tests::handed_in as students_test_file;
