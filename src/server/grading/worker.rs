//! One thread that grades. What it learns of the tools and the course serves for a run of jobs, and is then forgotten.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Job, MOST_STARTS, STOPS_THE_SERVER, grader_of, shortage_in};
use crate::app::App;
use crate::course::{self, Edition};
use crate::log;
use crate::submissions::store::{self, NewResult};
use engine::grade::{Grader, Options};
use engine::program::Machine;
use gradebook::Record;
use gradebook::received::{self, Receipt};
use gradebook::results::AssignmentFolder;
use sandbox::Runner;

const TICK: Duration = Duration::from_millis(500);
/// After this, tools are looked for anew, so that an upgrade of the machine is noticed.
const LONGEST_RUN_OF_JOBS: Duration = Duration::from_secs(300);
/// A fault is shown to the student only once it has come this many times.
const QUIET_TRIES: u32 = 2;
/// If the machine is still short of something after about a minute, the result stands, and its mark is held.
const TRIES_IN_A_SHORTAGE: u32 = 8;
const LONGEST_REST: Duration = Duration::from_secs(120);
/// About as long as the server takes to notice a new edition.
const WAIT_FOR_THE_EDITION: Duration = Duration::from_millis(200);

/// The graders that are ready, by assignment.
struct Run<'r> {
    app: &'r App,
    edition: &'r Edition,
    machine: &'r Machine,
    graders: HashMap<String, Grader<'r>>,
}

enum End {
    Done,
    /// The course changed while it ran.
    Outdated,
}

/// For as long as the server runs.
pub fn work(app: &App) {
    let mut next = None;
    while !app.stopping.is_cancelled() {
        let Some(job) = next.take().or_else(|| next_job(app)) else { continue };
        match Runner::within(&app.runner, app.runner.cancel.clone()) {
            Ok(runner) => next = run_jobs(app, &Machine::new(runner, app.jobs), job),
            Err(error) => give_back(app, job, &error),
        }
    }
}

/// `None` after a short wait.
fn next_job(app: &App) -> Option<Job> {
    if !app.room.allows_grading() {
        std::thread::sleep(TICK);
        return None;
    }
    app.queue.next(TICK)
}

/// Returns the job that it took and left for the next run.
fn run_jobs(app: &App, machine: &Machine, first: Job) -> Option<Job> {
    let (edition, began) = (app.current().edition.clone(), Instant::now());
    let mut run = Run { app, edition: &edition, machine, graders: HashMap::new() };
    let mut next = Some(first);
    while began.elapsed() < LONGEST_RUN_OF_JOBS && !app.stopping.is_cancelled() {
        let job = next.take().or_else(|| next_job(app));
        if !Arc::ptr_eq(&edition, &app.current().edition) {
            return job;
        }
        let Some(job) = job else { continue };
        let attempt = catch_unwind(AssertUnwindSafe(|| run.grade(&job)));
        match attempt.unwrap_or_else(|_| Err(anyhow!("this is a bug in gabarito; please report it"))) {
            Ok(End::Done) if job.faults > 0 => {
                // What stopped it has probably stopped others.
                app.queue.retry_now();
                app.queue.finish(job, None);
            }
            Ok(End::Done) => app.queue.finish(job, None),
            Ok(End::Outdated) => app.queue.finish(job, Some(WAIT_FOR_THE_EDITION)),
            Err(error) => {
                give_back(app, job, &error);
                return None;
            }
        }
    }
    next
}

/// After a fault of ours or of the course it is tried again, less and less often.
fn give_back(app: &App, job: Job, error: &anyhow::Error) {
    // If this cannot be written, the job only rests for longer after a restart.
    let _ = app.db().write_quickly(|db| store::set_starts(db, &job.id, 0));
    if app.stopping.is_cancelled() {
        return app.queue.finish(job, None);
    }
    log::trouble(&format!("grading {}", job.id), error);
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
fn save(app: &App, receipt: &Receipt, course: &str, record: &Record) -> Result<End> {
    let result = NewResult::of(record)?;
    let end = app.db().write_quickly(|db| {
        store::set_starts(db, &receipt.id, 0)?;
        if course::latest_digest(db, &receipt.assignment)?.as_deref() != Some(course) {
            return Ok(End::Outdated);
        }
        result.save(db, &receipt.id, course).map(|()| End::Done)
    })?;
    app.books.touch();
    Ok(end)
}

impl Run<'_> {
    fn grade(&mut self, job: &Job) -> Result<End> {
        let (app, edition) = (self.app, self.edition);
        let Some(stored) = app.db().read(|db| store::find(db, &job.id))? else { return Ok(End::Done) };
        let name = &stored.receipt.assignment;
        let Some(course) = app.db().read(|db| course::latest_digest(db, name))? else { return Ok(End::Done) };
        if stored.course.as_ref() == Some(&course) && !stored.is_failed {
            return Ok(End::Done);
        }
        if edition.digest_of(name) != Some(&course) {
            return Ok(End::Outdated);
        }
        if stored.starts >= MOST_STARTS {
            log::note(format_args!("error: grading {}: {STOPS_THE_SERVER}", job.id));
            return save_fault(app, &job.id, STOPS_THE_SERVER).map(|()| End::Done);
        }
        app.db().write_quickly(|db| store::set_starts(db, &job.id, stored.starts + 1))?;
        let record = self.record_of(&stored.receipt)?;
        if let Some(fault) = record.error {
            return Err(anyhow!(fault));
        }
        app.runner.cancel.require_not_cancelled()?;
        if let Some(shortage) = shortage_in(&record) {
            ensure!(job.faults >= TRIES_IN_A_SHORTAGE, "{shortage}");
        }
        save(app, &stored.receipt, &course, &record)
    }

    fn record_of(&mut self, receipt: &Receipt) -> Result<Record> {
        let (app, name) = (self.app, &receipt.assignment);
        let exercise = self.edition.exercise_of(name).context("its exercise is gone")?;
        let (folder, cases) =
            (AssignmentFolder::in_term(&app.folder.out, name), Vec::from_iter(&exercise.cases));
        // Alone, a submission has the whole machine.
        let jobs = (app.jobs / app.queue.load().max(1)).max(1);
        let options = Options { require_sources: true, ..Options::new(&cases, jobs) };
        let grader = match self.graders.entry(name.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(grader_of(self.machine, exercise, &folder.path)?),
        };
        let record = received::grade(grader, &app.inbox, receipt, options);
        if record.error.is_none() {
            received::keep(&folder.path, receipt, &record)?;
        }
        Ok(record)
    }
}
