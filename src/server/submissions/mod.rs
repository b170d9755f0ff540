//! Taking work. A push, an upload and `submit` all end in [`take`].

pub mod api;
mod showing;
pub mod store;
mod taking;
mod upload;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use crate::folder::Folder;
use base::files;
use gradebook::received::{self, Inbox};
pub use showing::{Shown, State};
pub use taking::{Offer, Taken, Turns, next_attempt, stop_taking, take, used_attempts};
pub use upload::files_in;

/// Lists each receipt that a kill or a power cut kept out of the database.
pub fn recover(folder: &Folder, inbox: &Inbox) -> Result<()> {
    for assignment in inbox.assignments() {
        let listed: HashSet<_> = folder.db.read(|db| store::ids_in(db, &assignment))?.into_iter().collect();
        let unlisted = inbox.ids(&assignment)?.into_iter().filter(|id| !listed.contains(id));
        folder.db.write(|db| {
            for id in unlisted {
                let receipt = inbox.receipt(&assignment, &id)?;
                store::forget(db, &id)?;
                store::add(db, &receipt, inbox.size_of(&receipt))?;
            }
            Ok(())
        })?;
        remove_halves(&folder.out.join(received::FOLDER).join(&assignment), &listed);
    }
    Ok(())
}

/// Drafts, and files that never got their receipt. Nobody was told that they were taken.
fn remove_halves(folder: &Path, listed: &HashSet<String>) {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_unlisted = files::extension_of(&path) == "zip" && !listed.contains(&files::stem_of(&path));
        if files::name_of(&path).starts_with(".tmp") || (is_unlisted && !path.with_extension("json").exists())
        {
            let _ = std::fs::remove_file(path);
        }
    }
}
