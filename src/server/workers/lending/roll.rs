//! The workers that are there, what each has turned down, and the jobs that are out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shipment::Shipment;
use crate::course::Edition;
use crate::grading::Job;
use crate::log;
use crate::workers::wire::{About, Inability, Ticket, VERSION};
use gradebook::evidence::Digest;
use gradebook::received::Receipt;

/// A worker that is silent for so many beats is given up. Beats count only while the broker is heard.
const MOST_SILENT_BEATS: u32 = 8;
/// An order that its worker has not listed so many times never reached it.
const MOST_TIMES_UNLISTED: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(120);
/// What was not turned down again for so long has been graded.
const LONGEST_MEMORY: Duration = Duration::from_secs(3600);
const MOST_SLOTS: usize = 4096;

#[derive(Default)]
pub struct Roll {
    /// By id.
    pub workers: BTreeMap<String, Worker>,
    pub loans: HashMap<Ticket, Loan>,
    pub tickets_given: u64,
    /// Those of earlier starts. Each is taken over only once.
    pub tickets_met: HashSet<Ticket>,
    /// Why the broker is out of reach.
    pub trouble: Option<String>,
    /// The number of the edition under which the workers declined.
    edition: i64,
}

#[derive(Default)]
pub struct Worker {
    pub about: About,
    /// It asked for a job, and got none.
    pub is_waiting: bool,
    pub declines: HashMap<Declined, Decline>,
    silent_beats: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Declined {
    Assignment(String),
    Submission(String),
}

pub struct Decline {
    pub cause: String,
    pub times: u32,
    /// After this it is offered again, since the machine may have been mended.
    until: Instant,
}

pub struct Loan {
    pub job: Job,
    pub receipt: Receipt,
    pub worker: String,
    /// It keeps the exercise's files on the disk.
    pub edition: Arc<Edition>,
    pub shipment: Arc<Shipment>,
    pub packed: Digest,
    pub stage: Stage,
    pub times_unlisted: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Nothing has run for it, so it is not to blame if the worker dies.
    Ordered,
    Begun,
    /// Its result is being saved, and only that ends the loan.
    Returned,
}

impl Declined {
    pub fn both_of(job: &Job) -> [Self; 2] {
        [Self::Assignment(job.assignment.clone()), Self::Submission(job.id.clone())]
    }
}

impl Worker {
    pub fn is_fit(&self) -> bool {
        self.about.version == VERSION
    }

    pub fn decline_of(&self, job: &Job) -> Option<&Decline> {
        Declined::both_of(job).iter().find_map(|what| self.declines.get(what))
    }

    pub fn has_declined(&self, job: &Job) -> bool {
        self.decline_of(job).is_some()
    }

    /// Whether a job may be offered to it now. The test borrows nothing, so it can be used with the queue.
    pub fn test_of_jobs(&self) -> impl Fn(&Job) -> bool + use<> {
        let now = Instant::now();
        let resting = self.declines.iter().filter(|(_, decline)| decline.until > now);
        let resting: HashSet<_> = resting.map(|(what, _)| what.clone()).collect();
        move |job| resting.is_empty() || !Declined::both_of(job).iter().any(|what| resting.contains(what))
    }

    /// Each time, it is left alone for twice as long as the last.
    pub fn decline(
        &mut self,
        job: &Job,
        Inability { is_of_exercise, cause }: Inability,
        first_rest: Duration,
    ) {
        let [of_assignment, of_submission] = Declined::both_of(job);
        if !is_of_exercise {
            self.declines.remove(&of_assignment);
        }
        let (what, name) =
            if is_of_exercise { (of_assignment, &job.assignment) } else { (of_submission, &job.id) };
        let times = self.declines.get(&what).map_or(0, |known| known.times);
        if times == 0 {
            log::note(format_args!("the worker {} cannot grade {name}: {cause}", self.about.name));
        }
        let rest = (first_rest * 2u32.pow(times.min(16))).min(LONGEST_REST);
        self.declines.insert(what, Decline { cause, times: times + 1, until: Instant::now() + rest });
    }
}

impl Roll {
    pub fn fit(&self) -> impl Iterator<Item = &Worker> {
        self.workers.values().filter(|worker| worker.is_fit())
    }

    pub fn hear(&mut self, about: About) -> &mut Worker {
        let worker = self.workers.entry(about.id.clone()).or_default();
        if worker.about.id.is_empty() {
            log::note(format_args!("the worker {} has come, with gabarito {}", about.name, about.version));
        }
        if worker.about.tools != about.tools {
            worker.declines.clear();
        }
        (worker.about, worker.silent_beats) = (About { slots: about.slots.min(MOST_SLOTS), ..about }, 0);
        worker
    }

    /// Ends those that match, unless their results have come.
    pub fn recall(&mut self, matches: impl Fn(&Loan) -> bool) -> Vec<Loan> {
        let recalled = self.loans.extract_if(|_, loan| loan.stage != Stage::Returned && matches(loan));
        recalled.map(|(_, loan)| loan).collect()
    }

    /// Returns the loans that `worker` does not know of.
    pub fn compare(&mut self, worker: &str, held: &[Ticket]) -> Vec<Loan> {
        for (ticket, loan) in self.loans.iter_mut().filter(|(_, loan)| loan.worker == worker) {
            loan.times_unlisted = if held.contains(ticket) { 0 } else { loan.times_unlisted + 1 };
        }
        self.recall(|loan| loan.times_unlisted >= MOST_TIMES_UNLISTED)
    }

    /// Returns the loans of the workers that it gives up.
    pub fn beat(&mut self, edition: i64) -> Vec<Loan> {
        let is_same_course = std::mem::replace(&mut self.edition, edition) == edition;
        self.workers.retain(|_, worker| {
            worker.declines.retain(|_, decline| is_same_course && decline.until.elapsed() < LONGEST_MEMORY);
            worker.silent_beats += 1;
            let is_lost = worker.silent_beats >= MOST_SILENT_BEATS;
            if is_lost {
                log::note(format_args!("error: the worker {} no longer answers", worker.about.name));
            }
            !is_lost
        });
        let present: HashSet<_> = self.workers.keys().cloned().collect();
        self.recall(|loan| !present.contains(&loan.worker))
    }

    /// After `worker` has graded it.
    pub fn forget_declines(&mut self, worker: &str, job: &Job) {
        let [of_assignment, of_submission] = Declined::both_of(job);
        for (id, other) in &mut self.workers {
            other.declines.remove(&of_submission);
            if id == worker {
                other.declines.remove(&of_assignment);
            }
        }
    }
}
