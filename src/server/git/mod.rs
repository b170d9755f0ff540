//! Each student's repository, and handing in from a terminal.
//!
//! Publishing makes each assignment's folder, in `handouts.rs`. A fetch brings the branch `course` up to date with those
//! that are open. A push goes from `routes.rs` through the [`backend`] to `push.rs`, which decides what it hands in.

mod after_closing;
pub mod backend;
mod course_branch;
mod handouts;
mod importing;
mod material;
mod push;
mod pushed_folder;
mod routes;
mod telling;

use crate::app::App;
use crate::pages::address;
pub use after_closing::{AFTER_CLOSING, keep_upload};
pub use course_branch::{STUDENTS, repository_of};
pub use handouts::{HandedOut, prepare as prepare_handout};
pub use material::Material;
pub use routes::routes;

/// What that student's repository takes of their room on the disk.
pub fn bytes_kept_for(app: &App, key: &str) -> u64 {
    let packs =
        base::files::children(&repository_of(&app.folder, key).join("objects/pack")).unwrap_or_default();
    packs.iter().filter_map(|pack| pack.metadata().ok()).map(|about| about.len()).sum()
}

/// The address of that student's repository.
pub fn clone_url(app: &App, key: &str) -> String {
    let current = app.current();
    let id = current.students.get(key).and_then(|person| person.shown_id.as_deref()).unwrap_or(key);
    app.link(&(address("/git", &[id]) + ".git"))
}
