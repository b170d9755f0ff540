//! Uploads that came after `closes`. They go into the sender's repository, as a push would, so they share its limit, its
//! readers, its backup and its erasure.

use super::backend::{MOST_PACKS, Repository};
use super::course_branch;
use super::importing::Commit;
use crate::http::Refusal;
use crate::marks::Enrolled;
use engine::handin::File;

/// Only the server writes to this branch.
pub const AFTER_CLOSING: &str = "after-closing";

/// The caller has no team's turn, since a push takes that while it holds the repository.
pub fn keep_upload(student: &Enrolled, assignment: &str, packed: &[u8]) -> Result<(), Refusal> {
    let (app, key) = (&student.app, &student.person.key);
    let _slot = app.git.slots.of_person(key)?;
    let repository = Repository::at(course_branch::repository_of(&app.folder, key))?;
    let held = repository.hold()?;
    if held.usage.packs >= MOST_PACKS {
        repository.repack()?;
    }
    let message = format!("{assignment}, received at {}", student.now);
    let mut commit = Commit::on(AFTER_CLOSING, repository.tip(AFTER_CLOSING).as_deref(), &message);
    commit.add_file(&format!("{assignment}.zip"), &File { bytes: packed.into(), executable: false });
    Ok(commit.save(&repository, None)?)
}
