//! What leaves the teacher's machine: the students' repository, what the server hands out, Gradescope's autograder, and a
//! student's hand-in zip.

mod bundle;
mod gradescope;
mod handout;
mod install;
mod leaks;
mod materials;
mod pack;
mod public_settings;
mod repository;
mod scaffold;
mod served;
mod strays;

pub use gradescope::autograder;
pub use handout::{Part, handout};
pub use install::Origin;
pub use materials::{materials, may_attach};
pub use pack::pack;
pub use repository::repository;
pub use served::{ASSIGNMENTS_FILE, SERVER_FILE, top_of_repository};
