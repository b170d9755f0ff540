//! The built-in references, each with its graded domain, generator and shrinker. No I/O.

mod builtin;
mod input;
mod input_parts;
mod list;
mod minecraft;
mod recorte;
mod same;
mod sokoban;

pub use builtin::{Builtin, Check, LARGEST_SIZE, SolveError};
pub use input_parts::chunks_to_remove;
pub use list::{ALL, find, names};
pub use same::{
    Label, REPLAY_ABOUT, REPLAY_EXAMPLE, judge_alone as replay, label_of_folder, labelled_folders,
};
