//! An autograder for programming courses.
//!
//! The product is the `gabarito` command: its flags, exit codes and JSON are the stable interface.
//! The library offers [`main`] alone.

// Data flows down this list: a module imports only from those above it.
mod encoding;
mod parallel;
mod paths;
mod shell;
mod text;
#[macro_use]
mod messages;
mod fault;
mod files;

mod digest;
mod finding;
mod golden;
mod language;

mod exercises;

mod runner;

mod course;

mod handin;

mod program;

mod judge;

mod rules;

mod grade;

mod hunt;
mod similarity;

mod strengthen;

mod authoring;
mod class;
mod kit;

mod report;

mod results;

mod desk;

mod cli;

/// Runs the `gabarito` command with this process's arguments.
///
/// Call it first in `main`: the grader starts copies of its own executable to supervise programs.
pub fn main() -> std::process::ExitCode {
    runner::supervise_if_asked().unwrap_or_else(cli::main)
}
