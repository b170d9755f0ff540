//! A Kattis problem package, in the legacy format or a later one.

mod data;
mod package;
mod programs;
mod scoring;

pub use package::{import, is_in};
