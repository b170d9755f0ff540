//! From a hand-in to a program that can be run: choose its files, lay the provided ones over them, build.

mod arrangement;
mod build;
mod built;
mod choice;
mod commands;
mod compiler;
mod edits;
mod environment;
mod layout;
mod linter;
mod machine;
mod members;
mod packages;
mod plan;
mod planner;
mod run;
mod screen;
mod teachers_tool;
mod template;
mod toolchain;
mod tools;
mod trial;
mod unlisted;

pub use build::{build, build_for_debugging};
pub use built::Program;
pub use linter::{Linter, files_named_by};
pub use machine::Machine;
pub use plan::{Author, Plan};
pub use planner::Planner;
pub use run::Run;
pub use teachers_tool::{TeachersTool, read_teachers};
pub use toolchain::{Toolchain, package_of};
pub use tools::required_tools;
pub use trial::{try_language, try_language_of};
