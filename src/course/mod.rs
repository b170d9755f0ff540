//! A course is a folder: exercises, each with an `exercise.toml`, and their cases beside them.

mod case;
mod case_settings;
mod exercise;
mod folder;
mod input_files;
mod layers;
mod layout;
mod program_settings;
mod rule;
mod settings;
pub mod toml_file;
mod units;
mod validation;

pub use case::{Case, Golden, Invocation};
pub use case_settings::{CaseSettings, Comparison};
pub use exercise::{Exercise, Selection};
pub use folder::Course;
pub use layout::*;
pub use program_settings::ProgramSettings;
pub use rule::{Check, Rule};
pub use settings::{Commands, Compare, Delivery, Exit, Function, Lint, Prompts, Protocol, Scoring, Tool};
pub use units::{Globs, parse_duration};
