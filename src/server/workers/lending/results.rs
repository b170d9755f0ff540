//! Taking a worker's result, if it is what this machine would have given.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::Workers;
use super::roll::{Roll, Stage};
use crate::app::App;
use crate::grading::{self, Job, TRIES_IN_A_SHORTAGE};
use crate::workers::link::{self, Link};
use crate::workers::wire::{self, Graded, Inability, Notice, Outcome};
use gradebook::evidence::{self, Digest, Store};
use gradebook::received;
use gradebook::results::{AssignmentFolder, CACHE};

/// Within an assignment's cache. Evidence waits there until its record is saved.
const FROM_WORKERS: &str = ".workers";
const REST_AFTER_A_FAULT: Duration = Duration::from_millis(250);
/// Installing takes a while.
const REST_AFTER_A_LACK: Duration = Duration::from_secs(30);
/// If so many lack a package, probably all do. The result then stands, and its mark is held.
const WORKERS_TRIED_FOR_A_PACKAGE: usize = 3;

/// Why the job goes back to the queue, and how long this worker is not offered it.
type Objection = (Inability, Duration);

impl Workers {
    /// One whose ticket is no longer out is dropped, so none counts twice and no late one counts.
    pub(super) fn take_result(&self, app: &App, link: &Link, notice: Notice) {
        let (worker, ticket) = (notice.worker.clone(), notice.ticket.clone());
        if !wire::is_id(&worker) || !self.is_out(app, &worker, &ticket) {
            return;
        }
        let mut roll = self.roll();
        let Some(loan) = roll.loans.get_mut(&ticket).filter(|loan| loan.stage != Stage::Returned) else {
            return;
        };
        loan.stage = Stage::Returned;
        let (job, receipt) = (loan.job.clone(), loan.receipt.clone());
        drop(roll);

        let folder = AssignmentFolder::in_term(&app.folder.out, &receipt.assignment).path;
        let store = Store::within(&folder.join(CACHE).join(FROM_WORKERS));
        let graded = bring(link, &store, notice).and_then(|graded| {
            self.roll().objection_to(&graded, &job, &worker, app.jobs > 0).map_or(Ok(graded), Err)
        });
        let end = graded.map(|graded| {
            let record = received::with_receipt(graded.record, &receipt);
            received::keep(&folder, &receipt, &record)?;
            grading::save(app, &receipt, &ticket.course, &record, 0)
        });

        let mut roll = self.roll();
        roll.loans.remove(&ticket);
        match end {
            Ok(end) => {
                roll.forget_declines(&worker, &job);
                drop(roll);
                grading::conclude(app, job, end);
            }
            Err((inability, rest)) => {
                roll.workers.entry(worker).and_modify(|worker| worker.decline(&job, inability, rest));
                drop(roll);
                app.queue.put_back(job);
            }
        }
    }
}

/// The record, with all its evidence in `store`.
fn bring(link: &Link, store: &Store, notice: Notice) -> Result<Graded, Objection> {
    let Notice { worker, ticket, outcome, attached } = notice;
    let digest = match outcome {
        Outcome::Graded(digest) => digest,
        Outcome::Unable(inability) => return Err((inability, REST_AFTER_A_FAULT)),
    };
    let attached: HashMap<_, _> = attached.into_iter().collect();
    let get = |digest: Digest| match attached.get(&digest) {
        Some(text) => Ok(BASE64_STANDARD.decode(text)?),
        None => link.fetch_unchecked(&wire::evidence(&worker), &ticket, digest),
    };
    let read = || {
        let mut graded: Graded = serde_json::from_slice(&link::checked(get(digest)?, digest)?)?;
        ensure!(graded.record.report.is_some() && graded.record.error.is_none(), "it has no report");
        for &lacking in graded.evidence.iter().filter(|digest| !store.has(**digest)) {
            store.put_packed(lacking, &get(lacking)?)?;
        }
        evidence::receive(store, &mut graded.record).map(|()| graded)
    };
    read()
        .context("its result did not arrive whole")
        .map_err(|error| (Inability::of_job(error), REST_AFTER_A_FAULT))
}

impl Roll {
    /// Points may have been lost only because it was `worker` that graded.
    fn objection_to(&self, graded: &Graded, job: &Job, worker: &str, grades_here: bool) -> Option<Objection> {
        let is_elsewhere = |tool: &&String| {
            which::which(tool).is_ok()
                || self.fit().any(|other| other.about.id != worker && other.about.tools.contains(tool))
        };
        if let Some(tool) = graded.missed_tools.iter().find(is_elsewhere) {
            let cause = format!("the program calls `{tool}`; install it");
            return Some((Inability::of_job(cause), REST_AFTER_A_LACK));
        }
        let declines = Vec::from_iter(self.fit().filter_map(|other| other.decline_of(job)));
        let tries: u32 = declines.iter().map(|decline| decline.times).sum();
        if let Some(shortage) = grading::shortage_in(&graded.record).filter(|_| tries < TRIES_IN_A_SHORTAGE) {
            return Some((Inability::of_job(shortage), REST_AFTER_A_FAULT));
        }
        let mut doubts = graded.record.report.iter().flat_map(|report| &report.doubts);
        let package = doubts.find_map(|doubt| doubt.cause.strip_prefix("missing-package:"))?;
        let has_other = self.fit().any(|other| other.about.id != worker && !other.has_declined(job));
        (grades_here || (has_other && declines.len() + 1 < WORKERS_TRIED_FOR_A_PACKAGE)).then(|| {
            (Inability::of_job(format!("the program needs the package {package}")), REST_AFTER_A_LACK)
        })
    }
}
