//! What comes before and after a grading, on whichever machine that runs.

use std::time::Duration;

use anyhow::Result;

use super::{Job, MOST_STARTS, QUIET_TRIES, STOPS_THE_SERVER, shortage_in};
use crate::app::App;
use crate::course::{self, Edition};
use crate::log;
use crate::submissions::store::{self, NewResult, Stored};
use gradebook::Record;
use gradebook::received::{self, Receipt};

const LONGEST_REST: Duration = Duration::from_secs(120);
/// About as long as the server takes to notice a new edition.
const WAIT_FOR_THE_EDITION: Duration = Duration::from_millis(200);
/// Before each further timing of what was unsteady. A rush may last for hours.
const MINUTES_BETWEEN_TIMINGS: [u64; 3] = [1, 10, 100];

pub enum End {
    Done,
    /// Its times did not settle.
    Unsteady,
    /// The course changed while it ran.
    Outdated,
}

pub enum Due {
    /// `course` is the digest of its exercise.
    Now {
        stored: Box<Stored>,
        course: String,
    },
    Not(End),
}

/// Whether it is to be graded under that edition.
pub fn due(app: &App, edition: &Edition, job: &Job) -> Result<Due> {
    let Some(stored) = app.db().read(|db| store::find(db, &job.id))? else { return Ok(Due::Not(End::Done)) };
    let name = &stored.receipt.assignment;
    let Some(course) = app.db().read(|db| course::latest_digest(db, name))? else {
        return Ok(Due::Not(End::Done));
    };
    let is_given_up = stored.starts >= MOST_STARTS;
    let is_tried_again = stored.is_failed || (stored.is_unsteady_under(&course) && job.faults <= QUIET_TRIES);
    if stored.course.as_ref() == Some(&course) && (!is_tried_again || is_given_up) {
        return Ok(Due::Not(End::Done));
    }
    if edition.digest_of(name) != Some(&course) {
        return Ok(Due::Not(End::Outdated));
    }
    if is_given_up {
        log::note(format_args!("error: grading {}: {STOPS_THE_SERVER}", job.id));
        return save_fault(app, &job.id, STOPS_THE_SERVER).map(|()| Due::Not(End::Done));
    }
    Ok(Due::Now { stored: stored.into(), course })
}

/// Tells the queue.
pub fn conclude(app: &App, job: Job, end: Result<End>) {
    if job.faults > 0 && matches!(end, Ok(End::Done | End::Unsteady)) {
        // What stopped it has probably stopped others.
        app.queue.retry_now();
    }
    match end {
        Ok(End::Done) => app.queue.finish(job, None),
        Ok(End::Unsteady) => {
            let minutes = MINUTES_BETWEEN_TIMINGS.get(job.timings as usize);
            let again = Job { is_regrade: true, faults: 0, timings: job.timings + 1, ..job };
            app.queue.finish(again, minutes.map(|minutes| Duration::from_secs(minutes * 60)));
        }
        Ok(End::Outdated) => app.queue.finish(job, Some(WAIT_FOR_THE_EDITION)),
        Err(error) => give_back(app, job, &error),
    }
}

/// After a fault of ours or of the course it is tried again, less and less often.
fn give_back(app: &App, job: Job, error: &anyhow::Error) {
    // If this cannot be written, the job only rests for longer after a restart.
    let _ = app.db().write_quickly(|db| store::set_starts(db, &job.id, job.deaths));
    if app.stopping.is_cancelled() {
        return app.queue.finish(job, None);
    }
    log::trouble(&format!("grading {}", job.id), error);
    app.metrics.faults.inc();
    if job.faults >= QUIET_TRIES
        && let Err(error) = save_fault(app, &job.id, &format!("{error:#}"))
    {
        log::trouble(&format!("saving the fault of {}", job.id), &error);
    }
    let rest = (Duration::from_millis(250) * 2u32.saturating_pow(job.faults.min(16))).min(LONGEST_REST);
    app.queue.finish(Job { faults: job.faults + 1, ..job }, Some(rest));
}

/// A sound result under an earlier course stays, and keeps its mark provisional.
fn save_fault(app: &App, id: &str, fault: &str) -> Result<()> {
    app.db().write_quickly(|db| {
        let Some(stored) = store::find(db, id)?.filter(|own| own.outcome.is_none() || own.is_failed) else {
            return Ok(());
        };
        let Some(course) = course::latest_digest(db, &stored.receipt.assignment)? else { return Ok(()) };
        NewResult::of(&received::unmarked(&stored.receipt, fault.into()))?.save(db, id, &course)
    })?;
    app.books.touch();
    Ok(())
}

/// It saves nothing if another course was published meanwhile, so that no result replaces a newer one.
pub fn save(app: &App, receipt: &Receipt, course: &str, record: &Record, starts: u32) -> Result<End> {
    let result = NewResult::of(record)?;
    let is_unsteady = record.report.as_ref().is_some_and(|report| report.is_unsteady());
    let is_settled = record.report.is_some() && !is_unsteady && shortage_in(record).is_none();
    let end = app.db().write_quickly(|db| {
        store::set_starts(db, &receipt.id, starts)?;
        if course::latest_digest(db, &receipt.assignment)?.as_deref() != Some(course) {
            return Ok(End::Outdated);
        }
        // The first times stand until some settle, even if another machine took them.
        if !is_settled && store::find(db, &receipt.id)?.is_some_and(|own| own.is_unsteady_under(course)) {
            return Ok(End::Unsteady);
        }
        result.save(db, &receipt.id, course)?;
        Ok(if is_unsteady { End::Unsteady } else { End::Done })
    })?;
    let took = app.queue.running_for(&receipt.id);
    app.metrics.graded(took);
    log::note(format_args!("graded {} in {:.2} s", receipt.id, took.as_secs_f64()));
    app.books.touch();
    Ok(end)
}
