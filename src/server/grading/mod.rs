//! Grading what was taken. The [`Queue`] decides whose turn it is, and holds nothing that a start cannot find again.

mod queue;
mod worker;

use anyhow::Result;

use crate::app::App;
use crate::submissions::store;
pub use queue::{Job, Place, Queue};
pub use worker::work;

/// What was never graded is a student's own work. The rest is a regrade.
pub fn queue_all_without_result(app: &App) -> Result<()> {
    let edition = app.current().edition.clone();
    for assignment in &edition.term.assignments {
        let Some(course) = edition.digest_of(&assignment.name) else { continue };
        for (id, sender, is_regrade) in
            app.db().read(|db| store::without_result(db, &assignment.name, course))?
        {
            let job = Job { id, sender, faults: 0 };
            if is_regrade { app.queue.add_regrade(job) } else { app.queue.add(job) }
        }
    }
    Ok(())
}
