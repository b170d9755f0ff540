//! Same: remove groups of blocks until the board is empty.
//!
//! The solver and the replay share the parsed numbers and no board logic, so that one bug cannot
//! fool both.

mod board;
mod domain;
mod exercise;
mod replay;

pub use exercise::{
    BUILTIN, LABELLED_FOLDERS, Label, REPLAY_ABOUT, REPLAY_EXAMPLE, judge_alone, label_of_folder,
};
