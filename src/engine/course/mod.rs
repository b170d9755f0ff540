//! A course is a folder: exercises, each with an `exercise.toml`, and their cases beside them.

mod case;
mod case_settings;
mod choices;
mod doubt_table;
mod exercise;
mod folder;
mod framework;
pub mod input_files;
mod layers;
mod layout;
mod program_settings;
mod rule;
pub mod schema;
mod settings;
mod suite;
mod suite_table;
mod test_points;
pub mod toml_file;
mod units;
mod validation;

pub use case::{Case, Golden, Invocation, Kind};
pub use case_settings::{Alternative, CaseSettings, Comparison};
pub use choices::{Compare, Delivery, Exit, Like, Lint, Prompts, Protocol, Scoring, Spaces, Tool};
pub use doubt_table::{DoubtTable, Holds};
pub use exercise::{Exercise, Selection};
pub use folder::Course;
pub use framework::{Framework, Results};
pub use layout::*;
pub use program_settings::ProgramSettings;
pub use rule::{Check, Rule};
pub use settings::{Commands, Function, LIMIT_KEYS, SHARED_KEYS};
pub use suite::Suite;
pub use test_points::{ReportedPoints, list_line};
pub use units::{Amount, Deduction, Globs, parse_duration};
