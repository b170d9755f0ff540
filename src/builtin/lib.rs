//! The references of the four bundled exercises, each with its graded domain, generator and shrinker, and Same's judge
//! and solver. Start at [`Builtin`], which is all that the engine knows of them. Nothing here reads or writes a file.

mod builtin;
mod input;
mod input_parts;
mod list;
mod minecraft;
mod recorte;
mod same;
mod sokoban;
pub mod solver;

pub use builtin::{Builtin, CheckAnswer, LARGEST_SIZE, SolveError};
pub use input_parts::chunks_to_remove;
pub use list::{ALL, find, names};
pub use same::{
    LABELLED_FOLDERS, Label, REPLAY_ABOUT, REPLAY_EXAMPLE, judge_alone as replay, label_of_folder,
};
