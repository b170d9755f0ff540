//! All that a case gives a program, and all that the program gave back, for a reviewer. Unlike a finding's evidence it
//! is neither small nor safe to print, and no student may see it.
//!
//! It is kept only where trials are cached, in a [`Store`] within the cache, so an answer from there has it too.

mod content;
mod posed;
mod run;
mod store;

pub use content::{Content, Gap};
pub use posed::{Form, Posed};
pub use run::Transcript;
pub use store::{Digest, Store};
