//! What the teacher has decided: who is in the class, when work is due, and what a reviewer has said.

mod audience;
mod flags;
mod keys;
pub mod marks_file;
mod rules;
mod serving;
mod source;
mod typed_sheet;

pub use audience::Audience;
pub use flags::PolicyFiles;
pub use keys::{AssignmentKeys, ReviewMode, TermKeys, schemas};
pub use rules::Policy;
pub use serving::{Attempts, Counting, HiddenResults, Serving, Window};
pub use source::{Level, Source};
pub use typed_sheet::{TypedLine, typed_lines};
