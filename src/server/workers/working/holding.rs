//! The jobs that a worker holds, from the order until the server says that each has ended.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::sync::OwnedSemaphorePermit;

use super::courses::Course;
use crate::workers::link::Piece;
use crate::workers::wire::{Order, Ticket};
use base::parallel::lock;
use gradebook::evidence::{Digest, Store};
use sandbox::Cancel;

/// A result that the server still awaits after this is sent again, and then after twice as long.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Holding {
    /// Each with its term.
    jobs: Mutex<HashMap<Ticket, (String, Stage)>>,
    line: Mutex<VecDeque<Task>>,
    has_task: Condvar,
}

pub struct Task {
    pub term: String,
    pub order: Order,
    pub permit: OwnedSemaphorePermit,
}

enum Stage {
    Ordered,
    Running(Cancel),
    Done { result: Arc<Finished>, sent: Instant, patience: Duration },
}

pub struct Finished {
    /// In JSON.
    pub notice: Vec<u8>,
    pub parcel: Option<Parcel>,
}

/// What the server may still ask for.
pub struct Parcel {
    /// A `Graded`, in JSON.
    pub graded: Vec<u8>,
    pub digest: Digest,
    pub evidence: Vec<Digest>,
    pub store: Store,
    /// It keeps the store on the disk.
    pub course: Arc<Course>,
}

impl Holding {
    pub fn add(&self, term: &str, ticket: &Ticket) {
        lock(&self.jobs).insert(ticket.clone(), (term.into(), Stage::Ordered));
    }

    pub fn line_up(&self, task: Task) {
        lock(&self.line).push_back(task);
        self.has_task.notify_one();
    }

    /// `None` if there is none within `patience`.
    pub fn next(&self, patience: Duration) -> Option<Task> {
        let waited = self.has_task.wait_timeout_while(lock(&self.line), patience, |line| line.is_empty());
        let (mut line, _) = waited.ok()?;
        line.pop_front()
    }

    /// Whether the job is still wanted. If it ends while it runs, `cancel` fires.
    pub fn begin(&self, ticket: &Ticket, cancel: &Cancel) -> bool {
        self.advance(ticket, Stage::Running(cancel.clone()))
    }

    /// Whether the job is still wanted.
    pub fn finish(&self, ticket: &Ticket, result: Finished) -> bool {
        let done = Stage::Done { result: result.into(), sent: Instant::now(), patience: FIRST_PATIENCE };
        self.advance(ticket, done)
    }

    fn advance(&self, ticket: &Ticket, next: Stage) -> bool {
        lock(&self.jobs).get_mut(ticket).map(|(_, stage)| *stage = next).is_some()
    }

    pub fn tickets_of(&self, term: &str) -> Vec<Ticket> {
        let jobs = lock(&self.jobs);
        jobs.iter().filter(|(_, (own, _))| own == term).map(|(ticket, _)| ticket.clone()).collect()
    }

    pub fn end(&self, tickets: &[Ticket]) {
        let mut jobs = lock(&self.jobs);
        for ticket in tickets {
            if let Some((_, Stage::Running(cancel))) = jobs.remove(ticket) {
                cancel.cancel();
            }
        }
    }

    pub fn end_all(&self) {
        let tickets = Vec::from_iter(lock(&self.jobs).keys().cloned());
        self.end(&tickets);
    }

    /// The notices that the broker may have lost. They count as sent again.
    pub fn unheeded(&self, term: &str) -> Vec<Vec<u8>> {
        let mut notices = Vec::new();
        for (_, stage) in lock(&self.jobs).values_mut().filter(|(own, _)| own == term) {
            if let Stage::Done { result, sent, patience } = stage
                && sent.elapsed() >= *patience
            {
                (*sent, *patience) = (Instant::now(), 2 * *patience);
                notices.push(result.notice.clone());
            }
        }
        notices
    }

    pub fn give_piece(&self, request: &[u8]) -> Result<Vec<u8>> {
        let piece: Piece = serde_json::from_slice(request)?;
        let result = match lock(&self.jobs).get(&piece.ticket) {
            Some((_, Stage::Done { result, .. })) => result.clone(),
            _ => bail!("the worker holds no such result"),
        };
        match result.parcel.as_ref().context("the job has no record")? {
            parcel if piece.digest == parcel.digest => Ok(piece.of_bytes(&parcel.graded)),
            parcel if parcel.evidence.contains(&piece.digest) => {
                piece.of_file(&parcel.store.path_of(piece.digest))
            }
            _ => bail!("the job has no such file"),
        }
    }
}
