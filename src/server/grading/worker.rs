//! One thread that grades. What it learns of the tools and the course serves for a run of jobs, and is then forgotten.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Due, End, Job, LONGEST_RUN_OF_JOBS, TRIES_IN_A_SHORTAGE, conclude, due, grader_of, save, shortage_in,
};
use crate::app::App;
use crate::course::Edition;
use crate::submissions::store;
use base::fault::catching_panics;
use engine::grade::{Grader, Options};
use engine::program::Machine;
use gradebook::Record;
use gradebook::received::{self, Receipt};
use gradebook::results::AssignmentFolder;
use sandbox::Runner;

const TICK: Duration = Duration::from_millis(500);

/// The graders that are ready, by assignment.
struct Run<'r> {
    app: &'r App,
    edition: &'r Edition,
    machine: &'r Machine,
    graders: HashMap<String, Grader<'r>>,
}

/// For as long as the server runs.
pub fn work(app: &App) {
    let mut next = None;
    while !app.stopping.is_cancelled() {
        let Some(job) = next.take().or_else(|| next_job(app)) else { continue };
        match Runner::within(&app.runner, app.runner.cancel.clone()) {
            Ok(runner) => next = run_jobs(app, &Machine::new(runner, app.jobs), job),
            Err(error) => conclude(app, job, Err(error)),
        }
    }
}

/// `None` after a short wait.
fn next_job(app: &App) -> Option<Job> {
    if !app.room.allows_grading() {
        std::thread::sleep(TICK);
        return None;
    }
    // One that failed here, or may stop the server, is left to a worker that could take it.
    let is_for_workers = |job: &Job| {
        job.faults + job.deaths > 0 && app.workers.as_ref().is_some_and(|workers| workers.could_take(job))
    };
    app.queue.next(TICK, &|job| !is_for_workers(job))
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
        let end = catching_panics(|| run.grade(&job));
        let has_failed = end.is_err();
        conclude(app, job, end);
        if has_failed {
            return None;
        }
    }
    next
}

impl Run<'_> {
    fn grade(&mut self, job: &Job) -> Result<End> {
        let app = self.app;
        let (stored, course) = match due(app, self.edition, job)? {
            Due::Now { stored, course } => (stored, course),
            Due::Not(end) => return Ok(end),
        };
        app.db().write_quickly(|db| store::set_starts(db, &job.id, stored.starts + 1))?;
        let record = self.record_of(&stored.receipt)?;
        if let Some(fault) = record.error {
            return Err(anyhow!(fault));
        }
        app.runner.cancel.require_not_cancelled()?;
        if let Some(shortage) = shortage_in(&record) {
            ensure!(job.faults >= TRIES_IN_A_SHORTAGE, "{shortage}");
        }
        save(app, &stored.receipt, &course, &record, 0)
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
