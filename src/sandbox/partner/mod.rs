//! What is at the other end of a program's stdin, when that is no file.

mod input;
mod relay;
mod role;
mod terminal;
#[cfg_attr(not(target_os = "linux"), path = "cannot_tell.rs")]
mod waiting;

pub use role::{Connection, Partner};
