//! A trial is one question put to one program: does it build, does it pass this test, where does it crash?
//!
//! The program is a [`Subject`], and the question a [`Task`]. [`Subject::execute`] runs every trial, for students,
//! references, examples and mutants alike. Both hold all that the build and the run can see, and nothing in this
//! module can reach the rest of the course. So their hash is the cache key, and there is no list of inputs to forget.

mod appended_build;
mod autograder;
mod build_check;
mod cache;
mod called_build;
mod code_builds;
mod crash_line;
mod driver;
mod measuring;
mod of_rules;
mod precompiled;
mod run_test;
mod served;
mod setup;
mod start;
mod students_tests;
mod subject;
mod suite;
mod suite_builds;
mod timings;

pub(crate) use appended_build::EndsAtOwnExit;
pub(crate) use autograder::{Autograded, RunAutograder};
pub use build_check::{BuildCheck, BuildWhole, Built};
pub use cache::Cache;
pub(crate) use crash_line::{FindCrash, in_traceback};
pub(crate) use driver::{Driver, can_drive};
pub(crate) use measuring::{MeasureOutput, Rival, SHORTEST_TIMED, TimeTest};
pub(crate) use of_rules::{CheckMemory, RunLinter};
pub use run_test::{Judged, Ran, RunForOutput, RunTest, WatchTest};
pub(crate) use setup::{Given, Setup};
pub use start::Start;
pub(crate) use start::{CodeCases, SuiteTests};
pub(crate) use students_tests::{Caught, OnRightProgram, OnWrongProgram, Passing};
pub use subject::Subject;
pub use suite::Survey;
pub(crate) use suite::{RunSuite, SurveySuite};
pub(crate) use timings::Timing;
