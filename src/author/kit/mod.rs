//! What leaves the teacher's machine: the students' repository, Gradescope's autograder, and a
//! student's hand-in zip.

mod bundle;
mod gradescope;
mod install;
mod leaks;
mod materials;
mod pack;
mod public_settings;
mod repository;
mod scaffold;
mod strays;

pub use gradescope::autograder;
pub use install::Origin;
pub use materials::{materials, may_attach};
pub use pack::pack;
pub use repository::repository;
