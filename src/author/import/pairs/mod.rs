//! Inputs, each with its answer, and the Makefile or the tester that came with them.

mod cases;
mod judging;
mod programs;

pub use cases::{are_in, import, is_solution, read, separate_assignments, set_reference};
