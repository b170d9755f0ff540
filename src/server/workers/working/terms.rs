//! A worker's dealings with each term's server: saying what it holds, and asking for a job whenever it has room.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt};
use tokio::task::AbortHandle;
use tokio::time::{interval, sleep, timeout};

use super::holding::Task;
use super::{Worker, tools};
use crate::log;
use crate::workers::wire::{self, Answer, BEAT, CALLS, Says, Word};
use base::parallel::lock;

/// A term that has not called for so long is forgotten, with its jobs.
const LONGEST_ABSENCE: Duration = Duration::from_secs(600);
/// Tools are looked for anew this often.
const BETWEEN_LOOKS: Duration = Duration::from_secs(10);
const TIME_TO_LEAVE: Duration = Duration::from_secs(2);

#[derive(Clone)]
struct Term {
    worker: Arc<Worker>,
    id: String,
}

/// Until the worker is stopping. The servers are then told, so that its jobs go to others at once.
pub async fn serve_all(worker: &Arc<Worker>) -> Result<()> {
    let (mut calls, mut looks) = (worker.link.client.subscribe(CALLS).await?, interval(BETWEEN_LOOKS));
    // With when each last called.
    let mut terms: HashMap<String, (AbortHandle, Instant)> = HashMap::new();
    loop {
        tokio::select! {
            Some(call) = calls.next() => {
                let id = String::from_utf8_lossy(&call.payload).into_owned();
                if wire::is_id(&id) {
                    let term = Term { worker: worker.clone(), id: id.clone() };
                    let begin = || (tokio::spawn(term.serve()).abort_handle(), Instant::now());
                    terms.entry(id).or_insert_with(begin).1 = Instant::now();
                }
            }
            _ = looks.tick() => {
                let about = tools::with_installed(lock(&worker.about).clone());
                *lock(&worker.about) = about;
                for (id, (task, _)) in terms.extract_if(|_, (_, called)| called.elapsed() >= LONGEST_ABSENCE) {
                    task.abort();
                    worker.holding.end(&worker.holding.tickets_of(&id));
                }
            }
            () = worker.stopping.cancelled() => break,
        }
    }
    log::note("stopping");
    terms.values().for_each(|(task, _)| task.abort());
    let terms = Vec::from_iter(terms.into_keys().map(|id| Term { worker: worker.clone(), id }));
    let _ = timeout(TIME_TO_LEAVE, join_all(terms.iter().map(|term| term.say(Says::Leaves)))).await;
    Ok(())
}

impl Term {
    async fn serve(self) {
        let (Err(error), ()) = tokio::join!(self.take_jobs(), self.show_life());
        log::trouble("asking for jobs", &error);
    }

    async fn say(&self, says: Says) -> Result<Answer> {
        let word = Word { worker: lock(&self.worker.about).clone(), says };
        Ok(serde_json::from_slice(&self.worker.link.ask(wire::words(&self.id), &word).await?)?)
    }

    /// It runs beside the jobs, so that a long one is not taken for a death.
    async fn show_life(&self) {
        let (Worker { holding, link, .. }, mut known) = (&*self.worker, None);
        loop {
            // An answer that was lost must not hold up the next sign.
            let answer = timeout(2 * BEAT, self.say(Says::Holds(holding.tickets_of(&self.id)))).await;
            let state = match answer.unwrap_or_else(|late| Err(late.into())) {
                Ok(answer) => {
                    holding.end(&answer.ended);
                    for notice in holding.unheeded(&self.id) {
                        let _ = link.client.publish(wire::results(&self.id), notice.into()).await;
                    }
                    format!("working for the term {}", self.id)
                }
                Err(error) => format!("error: no work comes from the term {}: {error}", self.id),
            };
            if known.replace(state.clone()).as_ref() != Some(&state) {
                log::note(state);
            }
            sleep(BEAT).await;
        }
    }

    async fn take_jobs(&self) -> Result<std::convert::Infallible> {
        let Worker { id, link, room, slots, holding, .. } = &*self.worker;
        let mut nudges = link.client.subscribe(wire::nudges(&self.id, id)).await?;
        loop {
            let mut permit = room.clone().acquire_owned().await?;
            while nudges.next().now_or_never().flatten().is_some() {}
            let Ok(Answer { order: Some(order), .. }) = self.say(Says::HasRoom).await else {
                drop(permit);
                let _ = timeout(BEAT, nudges.next()).await;
                continue;
            };
            holding.add(&self.id, &order.ticket);
            if order.is_alone {
                drop(permit);
                permit = room.clone().acquire_many_owned(*slots as u32).await?;
            }
            holding.line_up(Task { term: self.id.clone(), order, permit });
        }
    }
}
