//! One of a worker's slots. What it learns of the tools and the courses serves for a run of jobs, and is then forgotten.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::courses::Course;
use super::holding::{Finished, Parcel, Task};
use super::{Worker, tools};
use crate::grading::{LONGEST_RUN_OF_JOBS, grader_of};
use crate::log;
use crate::workers::wire::{self, Graded, Inability, Notice, Outcome};
use base::fault::catching_panics;
use base::parallel::lock;
use engine::grade::{Grader, Options};
use engine::program::Machine;
use engine::submission::Submission;
use gradebook::evidence::{self, Digest};
use gradebook::{Record, received};
use sandbox::{Cancel, Runner};

const TICK: Duration = Duration::from_millis(250);
const MOST_COURSES_IN_A_RUN: usize = 16;
/// What JSON adds to each attachment.
const BYTES_AROUND: usize = 48;

struct Run<'r> {
    worker: &'r Worker,
    machine: &'r Machine,
    /// Each grader borrows the course at its own place.
    courses: &'r [OnceCell<Arc<Course>>],
    graders: Vec<Grader<'r>>,
}

/// For as long as the worker runs.
pub fn work(worker: &Worker) {
    while !worker.stopping.is_cancelled() {
        let Some(first) = worker.holding.next(TICK) else { continue };
        match Runner::within(&worker.runner, Cancel::default()) {
            Ok(runner) => {
                let (machine, courses) =
                    (Machine::new(runner, worker.slots), vec![OnceCell::new(); MOST_COURSES_IN_A_RUN]);
                Run { worker, machine: &machine, courses: &courses, graders: Vec::new() }.grade_from(first);
            }
            Err(error) => _ = hand_back(worker, first, Err(Inability::of_exercise(error))),
        }
    }
}

impl<'r> Run<'r> {
    fn grade_from(&mut self, first: Task) {
        let (worker, began, mut next) = (self.worker, Instant::now(), Some(first));
        loop {
            if let Some(task) =
                next.filter(|task| worker.holding.begin(&task.order.ticket, &self.machine.runner.cancel))
            {
                let attempt = catching_panics(|| Ok(self.grade(&task)));
                let parcel = attempt.unwrap_or_else(|bug| Err(Inability::of_job(bug)));
                let is_well = parcel.is_ok();
                let was_wanted = hand_back(worker, task, parcel);
                worker.courses.trim();
                if !(is_well && was_wanted) {
                    return;
                }
            }
            let is_fresh = began.elapsed() < LONGEST_RUN_OF_JOBS
                && self.graders.len() < self.courses.len()
                && self.courses.iter().flat_map(OnceCell::get).all(|course| worker.courses.keeps(course));
            if !is_fresh || worker.stopping.is_cancelled() {
                return;
            }
            next = worker.holding.next(TICK);
        }
    }

    fn grader_of(&mut self, course: &Arc<Course>) -> Result<&Grader<'r>> {
        let courses = self.courses;
        let known = courses.iter().flat_map(OnceCell::get).position(|own| Arc::ptr_eq(own, course));
        let place = known.unwrap_or(self.graders.len());
        if known.is_none() {
            let course = courses[place].get_or_init(|| course.clone());
            self.graders.push(grader_of(self.machine, &course.exercise, course.folder.path())?);
        }
        Ok(&self.graders[place])
    }

    fn grade(&mut self, task: &Task) -> Result<Parcel, Inability> {
        let (Worker { link, courses, room, slots, .. }, order) = (self.worker, &task.order);
        let course = courses.of(link, task).map_err(Inability::of_exercise)?;
        // From this request on, the server counts a death of the worker against the job.
        let packed =
            link.fetch(&wire::files(&task.term), &order.ticket, order.packed).map_err(Inability::of_job)?;
        let grader = self.grader_of(&course).map_err(Inability::of_exercise)?;
        let submission =
            received::unpack(&packed, grader.exercise).map(|handin| Some(Submission::new(handin, None)));
        // Alone, a submission has the whole machine.
        let busy = slots - room.available_permits() - task.permit.num_permits() + 1;
        let cases = Vec::from_iter(&grader.exercise.cases);
        let options = Options { require_sources: true, ..Options::new(&cases, slots / busy) };
        let record = Record::grade(grader, submission, options);
        if let Some(fault) = &record.error {
            return Err(Inability::of_job(fault));
        }
        parcel_of(record, grader, course).map_err(Inability::of_job)
    }
}

fn parcel_of(record: Record, grader: &Grader, course: Arc<Course>) -> Result<Parcel> {
    grader.machine.require_not_cancelled()?;
    let store = grader.store().expect("a worker's graders have caches");
    let evidence = evidence::digests(&store, &record)?;
    let missed_tools = tools::missed_by(&record, &store, &evidence, grader.machine);
    let graded = serde_json::to_vec(&Graded { record, evidence: evidence.clone(), missed_tools })?;
    Ok(Parcel { digest: Digest::of(&graded), graded, evidence, store, course })
}

/// The record and the evidence that is new to the server, within `room` bytes.
fn attachments_of(parcel: &Parcel, mut room: usize) -> Vec<(Digest, String)> {
    let mut fits = |bytes: usize| room.checked_sub(bytes + BYTES_AROUND).map(|left| room = left).is_some();
    let mut attached = Vec::new();
    attached
        .extend(fits(parcel.graded.len()).then(|| (parcel.digest, BASE64_STANDARD.encode(&parcel.graded))));
    for &digest in parcel.evidence.iter().filter(|digest| lock(&parcel.course.told).insert(**digest)) {
        if parcel.store.path_of(digest).metadata().is_ok_and(|file| fits(file.len() as usize)) {
            attached.extend(
                parcel.store.get_packed(digest).map(|packed| (digest, BASE64_STANDARD.encode(packed))),
            );
        }
    }
    attached
}

/// Returns whether the job was still wanted.
fn hand_back(worker: &Worker, Task { term, order, permit }: Task, ending: Result<Parcel, Inability>) -> bool {
    // The signal may have reached the programs too.
    if worker.stopping.is_cancelled() {
        return false;
    }
    let (outcome, parcel) = match ending {
        Ok(parcel) => (Outcome::Graded(parcel.digest), Some(parcel)),
        Err(inability) => {
            log::note(format_args!("error: grading {}: {}", order.ticket.submission, inability.cause));
            (Outcome::Unable(inability), None)
        }
    };
    let (link, ticket) = (&worker.link, order.ticket);
    let attached =
        parcel.as_ref().map(|parcel| attachments_of(parcel, link.piece_size())).unwrap_or_default();
    let notice = Notice { worker: worker.id.clone(), ticket: ticket.clone(), outcome, attached };
    let notice = serde_json::to_vec(&notice).expect("plain data");
    let is_wanted = worker.holding.finish(&ticket, Finished { notice: notice.clone(), parcel });
    if is_wanted && link.is_up() {
        // The stream takes it unasked. If it does not, it is sent again.
        let _ = link.wait_for(async { Ok(link.client.publish(wire::results(&term), notice.into()).await?) });
    }
    drop(permit);
    is_wanted
}
