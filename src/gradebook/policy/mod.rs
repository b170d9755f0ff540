//! What the teacher has decided: who is in the class, when work is due, and what a reviewer has said.

mod flags;
mod keys;
pub mod marks_file;
mod rules;
mod source;

pub use flags::PolicyFiles;
pub use keys::{TermKeys, schemas};
pub use rules::Policy;
pub use source::Source;
