//! The published course. Each publishing makes an [`Edition`]: a copy that nothing changes, so a half-made edit reaches
//! nobody.

mod edition;
mod preparing;

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use crate::app::App;
use crate::db::{Queries, Time};
use crate::folder::Folder;
pub(crate) use edition::Edition;
pub use preparing::Origin;
use sandbox::Runner;

pub(crate) fn latest_number(db: &Connection) -> Result<Option<i64>> {
    Ok(db.one("SELECT max(number) FROM editions", [], |row| row.get(0))?.flatten())
}

pub(crate) fn publish_first(
    folder: &Folder,
    origin: &Origin,
    runner: &Arc<Runner>,
    jobs: usize,
) -> Result<Edition> {
    let edition = preparing::prepare(folder, 1, origin, runner, jobs)?;
    folder.db.write(|db| db.run("INSERT INTO editions VALUES (1, ?, '')", [Time::now()]))?;
    Ok(edition)
}

/// What follows from an edition's coming into use, and from each start.
pub(crate) fn take_up(app: &App) -> Result<()> {
    let edition = app.current().edition.clone();
    edition.hide_from(&app.runner)?;
    for assignment in edition.term.assignments.iter().filter(|own| own.is_served()) {
        app.inbox.create(&assignment.name)?;
    }
    crate::grading::queue_all_without_result(app)
}
