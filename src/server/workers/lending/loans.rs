//! Lending jobs from the queue, and taking them back from workers that leave or die.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;

use super::Workers;
use super::roll::{Loan, Stage};
use super::shipment::Shipment;
use crate::app::App;
use crate::course::Edition;
use crate::grading::{self, Due, End, Job, MOST_STARTS};
use crate::log;
use crate::submissions::store;
use crate::workers::link::Piece;
use crate::workers::wire::{self, Answer, Order, Says, Ticket, VERSION, Word};
use base::finding::Doubt;
use base::messages::Lang;
use gradebook::evidence::Digest;
use gradebook::received::{self, Receipt};

/// After the first, the job runs alone, so the others are its own doing.
const MOST_DEATHS: u32 = 3;

impl Workers {
    pub(super) fn answer(&self, app: &App, word: &[u8]) -> Result<Vec<u8>> {
        let Word { worker, says: IgnoredAny } = serde_json::from_slice(word)?;
        ensure!(wire::is_id(&worker.id), "a worker's id is letters and digits");
        let (id, name) = (worker.id.clone(), worker.name.clone());
        let is_fit = self.roll().hear(worker).is_fit();
        ensure!(is_fit, "the server is gabarito {VERSION}, and gives work to no other version");
        let mut answer = Answer::default();
        match serde_json::from_slice::<Word>(word)?.says {
            Says::Holds(tickets) => {
                let unknown = self.roll().compare(&id, &tickets);
                put_back(app, unknown);
                answer.ended = tickets.into_iter().filter(|ticket| !self.is_out(app, &id, ticket)).collect();
            }
            Says::HasRoom => answer.order = self.lend_next(app, &id),
            Says::Leaves => {
                log::note(format_args!("the worker {name} has left"));
                let mut roll = self.roll();
                let loans = roll.recall(|loan| loan.worker == id);
                roll.workers.remove(&id);
                drop(roll);
                put_back(app, loans);
            }
        }
        Ok(serde_json::to_vec(&answer)?)
    }

    /// One that an earlier start gave is taken over, if its job still waits under the same course.
    pub(super) fn is_out(&self, app: &App, worker: &str, ticket: &Ticket) -> bool {
        if ticket.start != self.start && self.roll().tickets_met.insert(ticket.clone()) {
            let edition = app.current().edition.clone();
            let is_its_job = |job: &Job| {
                job.id == ticket.submission && edition.digest_of(&job.assignment) == Some(&ticket.course)
            };
            app.queue.take(&is_its_job).and_then(|job| self.lend(app, job, worker, Some(ticket)));
        }
        self.roll().loans.get(ticket).is_some_and(|loan| loan.worker == worker)
    }

    fn lend_next(&self, app: &App, id: &str) -> Option<Order> {
        // It waits from before the queue is looked at, so that no job comes between the two untold.
        let accepts = self.roll().workers.get_mut(id).map(|worker| {
            worker.is_waiting = true;
            worker.test_of_jobs()
        })?;
        let next = || app.room.allows_grading().then(|| app.queue.take(&accepts)).flatten();
        let order = std::iter::from_fn(next).find_map(|job| self.lend(app, job, id, None))?;
        self.roll().workers.entry(id.into()).and_modify(|worker| worker.is_waiting = false);
        // More may wait, for another worker.
        app.queue.tell_of_change();
        Some(order)
    }

    /// The id of a waiting worker for which the queue has a job. It no longer counts as waiting.
    pub(super) fn next_to_nudge(&self, app: &App) -> Option<String> {
        let roll = self.roll();
        let waiting = roll.fit().filter(|worker| worker.is_waiting);
        let mut waiting =
            Vec::from_iter(waiting.map(|worker| (worker.about.id.clone(), worker.test_of_jobs())));
        waiting.sort_by_cached_key(|(id, _)| roll.loans.values().filter(|loan| loan.worker == *id).count());
        drop(roll);
        let (id, _) = waiting.into_iter().find(|(_, accepts)| app.queue.offers(accepts))?;
        self.roll().workers.get_mut(&id)?.is_waiting = false;
        Some(id)
    }

    /// With `None`, the queue has the job again, or it needed no grading.
    fn lend(&self, app: &App, job: Job, worker: &str, earlier: Option<&Ticket>) -> Option<Order> {
        let edition = app.current().edition.clone();
        let end = match grading::due(app, &edition, &job) {
            Ok(Due::Not(end)) => Ok(end),
            Ok(Due::Now { course, .. }) if earlier.is_some_and(|ticket| ticket.course != course) => {
                Ok(End::Outdated)
            }
            Ok(Due::Now { stored, course }) => {
                let ticket = earlier.cloned().unwrap_or_else(|| self.new_ticket(&job, course));
                let is_alone = stored.starts > 0;
                match loan_of(app, &job, stored.receipt, worker, edition) {
                    Ok(loan) => {
                        let (manifest, packed) = (loan.shipment.digest, loan.packed);
                        self.roll().loans.insert(ticket.clone(), loan);
                        return Some(Order { ticket, manifest, packed, is_alone });
                    }
                    Err(error) => Err(error),
                }
            }
            Err(error) => Err(error),
        };
        grading::conclude(app, job, end);
        None
    }

    fn new_ticket(&self, job: &Job, course: String) -> Ticket {
        let mut roll = self.roll();
        roll.tickets_given += 1;
        Ticket { submission: job.id.clone(), course, start: self.start.clone(), number: roll.tickets_given }
    }

    /// Only of the files of a job that is out.
    pub(super) fn give_piece(&self, app: &App, request: &[u8]) -> Result<Vec<u8>> {
        let piece: Piece = serde_json::from_slice(request)?;
        let mut roll = self.roll();
        let loan = roll.loans.get_mut(&piece.ticket).context("the job is no longer this worker's")?;
        if piece.digest == loan.shipment.digest {
            return Ok(piece.of_bytes(&loan.shipment.manifest));
        }
        if piece.digest == loan.packed && loan.stage == Stage::Ordered {
            loan.stage = Stage::Begun;
        }
        let path = match loan.shipment.paths.get(&piece.digest) {
            Some(inner) => loan.edition.source().join(inner),
            None if piece.digest == loan.packed => app.inbox.zip_of(&loan.receipt),
            None => bail!("the job has no such file"),
        };
        drop(roll);
        piece.of_file(&path)
    }

    /// Each time that the server hears its own call, which shows that the broker works.
    pub(super) fn beat(&self, app: &App) {
        let lost = self.roll().beat(app.current().edition.number);
        let (suspects, others): (Vec<_>, _) = lost.into_iter().partition(|loan| loan.stage == Stage::Begun);
        put_back(app, others);
        for loan in suspects {
            match count_death(app, &loan).transpose() {
                None => app.queue.put_back(Job { deaths: loan.job.deaths + 1, ..loan.job }),
                Some(end) => grading::conclude(app, loan.job, end),
            }
        }
    }

    /// When the broker has long been out of reach, which is no job's fault.
    pub(super) fn give_up_all(&self, app: &App) {
        let mut roll = self.roll();
        let loans = roll.recall(|_| true);
        roll.workers.clear();
        drop(roll);
        put_back(app, loans);
    }
}

fn loan_of(app: &App, job: &Job, receipt: Receipt, worker: &str, edition: Arc<Edition>) -> Result<Loan> {
    Ok(Loan {
        job: job.clone(),
        worker: worker.into(),
        shipment: Shipment::of(&edition, &receipt.assignment)?,
        packed: Digest::of(&app.inbox.packed(&receipt)?),
        receipt,
        edition,
        stage: Stage::Ordered,
        times_unlisted: 0,
    })
}

fn put_back(app: &App, loans: Vec<Loan>) {
    loans.into_iter().for_each(|loan| app.queue.put_back(loan.job));
}

/// `None` if the job is to be tried again.
fn count_death(app: &App, Loan { receipt, edition, .. }: &Loan) -> Result<Option<End>> {
    let id = &receipt.id;
    let deaths = app.db().read(|db| store::find(db, id))?.map_or(0, |stored| stored.starts) + 1;
    if deaths < MOST_DEATHS {
        return app.db().write_quickly(|db| store::set_starts(db, id, deaths)).map(|()| None);
    }
    log::note(format_args!("error: grading {id}: each worker that took it stopped, so its mark is held"));
    let reason = say!("workers.stops-reason");
    let mut record = received::unmarked(receipt, reason.words(Lang::En));
    record.doubt = Some(Doubt::too_low("stops-workers", say!("workers.stops"), reason).into());
    // Settling it then holds for these files alone.
    record.digest = Some(receipt.digest.clone());
    let course = edition.digest_of(&receipt.assignment).context("its exercise is gone")?;
    grading::save(app, receipt, course, &record, MOST_STARTS).map(Some)
}
