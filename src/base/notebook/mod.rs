//! A Jupyter notebook. Its code cells make a *script*: one Python text, with a marker line before each cell. The script
//! is what is run, checked, compared and commented on, so stored outputs count for nothing.

mod file;
mod magics;
mod script;

pub use file::{Cell, CellKind, Notebook, is_named_as_one, joined, may_be_one};
pub use magics::{as_python, is_translated};
pub use script::{CellLine, cell_at, is_marker, is_script, line_of};
