//! Grading what was taken. The [`Queue`] decides whose turn it is, and holds nothing that a start cannot find again.

mod ending;
mod queue;
mod worker;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::submissions::store::{self, Pending};
pub use ending::{Due, End, conclude, due, save};
use engine::course::Exercise;
use engine::grade::{Grader, Options};
use engine::program::{Machine, is_transient};
use gradebook::Record;
use gradebook::results::CACHE;
pub use queue::{Job, Place, Queue};
pub use worker::work;

/// After this, tools are looked for anew, so that an upgrade of the machine is noticed.
pub const LONGEST_RUN_OF_JOBS: Duration = Duration::from_secs(300);
/// A fault is shown to the student only once it has come this many times.
const QUIET_TRIES: u32 = 2;
/// If the machine is still short of something after about a minute, the result stands, and its mark is held.
pub const TRIES_IN_A_SHORTAGE: u32 = 8;
/// A server may be killed a few times for other reasons. After that, each start waits four times as long to try again.
const HARMLESS_STARTS: u32 = 3;
/// After this many, the submission waits for the next edition.
pub const MOST_STARTS: u32 = 8;
pub const STOPS_THE_SERVER: &str =
    "the server stopped each time that it graded this; publish to try it once more";

/// What was never graded is a student's own work. The rest is a regrade, and so is timing again what was unsteady.
pub fn queue_all_without_result(app: &App) -> Result<()> {
    let edition = app.current().edition.clone();
    for assignment in &edition.term.assignments {
        let Some(course) = edition.digest_of(&assignment.name) else { continue };
        let mut all = app.db().read(|db| store::unsteady(db, &assignment.name, course))?;
        all.extend(app.db().read(|db| store::without_result(db, &assignment.name, course))?);
        for Pending { id, sender, is_regrade, starts } in all {
            let assignment = assignment.name.clone();
            let job = Job { id, sender, assignment, is_regrade, faults: 0, deaths: 0, timings: 0 };
            match starts.checked_sub(HARMLESS_STARTS).filter(|_| starts < MOST_STARTS) {
                Some(more) => app.queue.add_later(job, Duration::from_secs(4u64.pow(more))),
                None => app.queue.add(job),
            }
        }
    }
    Ok(())
}

/// It has shown that the exercise can be passed here and now. `results` is the assignment's folder.
pub fn grader_of<'g>(machine: &'g Machine, exercise: &'g Exercise, results: &Path) -> Result<Grader<'g>> {
    let grader = Grader::new(machine, exercise)?.caching_in(&results.join(CACHE));
    gradebook::require_tools(&grader)?;
    grader.prove(Options { require_sources: true, ..Options::new(&Vec::from_iter(&exercise.cases), 1) })?;
    Ok(grader)
}

/// What the machine was short of while it made that record.
pub fn shortage_in(record: &Record) -> Option<String> {
    let mut doubts = record.report.iter().flat_map(|report| &report.doubts);
    doubts.find(|doubt| is_transient(Some(doubt))).map(|doubt| doubt.cause.to_string())
}
