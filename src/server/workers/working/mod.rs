//! `gabarito worker`. It serves every term that calls on its broker, and leaves nothing on the disk when it ends.

mod courses;
mod grading;
mod holding;
mod terms;
mod tools;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::Broker;
use super::broker::{BETWEEN_TRIES, Failure};
use super::link::Link;
use super::wire::{self, About, VERSION};
use crate::start::confined_runner;
use crate::{log, secret};
use courses::Courses;
use holding::Holding;
use sandbox::Runner;

/// What all of a worker's threads share.
struct Worker {
    id: String,
    about: Mutex<About>,
    slots: usize,
    /// A permit for each slot. The terms get them in turn.
    room: Arc<Semaphore>,
    link: Link,
    runner: Arc<Runner>,
    courses: Courses,
    holding: Holding,
    stopping: CancellationToken,
}

/// Until a signal asks it to stop. `disk` bounds the bytes that it keeps. `tell_of_start` is called once it is connected.
pub fn work(
    broker: &Broker,
    slots: usize,
    disk: u64,
    tell_of_start: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let runner = Arc::new(confined_runner("a worker")?);
    broker.hide_from(&runner);
    let courses = Courses::new(&runner, disk)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let stopping = stop_at_a_signal()?;
        let Some(client) = stopping.run_until_cancelled(connect(broker)).await.transpose()? else {
            return Ok(());
        };
        let (id, name) = (secret::new_id()?, format!("{} ({})", super::host_name(), std::process::id()));
        let about =
            About { id: id.clone(), name: name.clone(), version: VERSION.into(), slots, ..About::default() };
        let worker = Arc::new(Worker {
            id,
            about: Mutex::new(tools::with_installed(about)),
            slots,
            room: Arc::new(Semaphore::new(slots)),
            link: Link::new(client, stopping.clone()),
            runner,
            courses,
            holding: Holding::default(),
            stopping,
        });
        tell_of_start(&name)?;
        worker.run().await
    })
}

fn stop_at_a_signal() -> Result<CancellationToken> {
    let stopping = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signals, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stopping.cancel();
        });
    }
    Ok(stopping)
}

/// It waits for a broker that is down.
async fn connect(broker: &Broker) -> Result<async_nats::Client> {
    let mut has_told = false;
    loop {
        match broker.connect().await {
            Err(error) if error.downcast_ref::<Failure>().is_some_and(|failure| !failure.is_lasting()) => {
                if !std::mem::replace(&mut has_told, true) {
                    log::note(format_args!("error: {error:#}; it is tried until it answers"));
                }
                tokio::time::sleep(BETWEEN_TRIES).await;
            }
            ended => return ended,
        }
    }
}

impl Worker {
    async fn run(self: Arc<Self>) -> Result<()> {
        let pieces = self.link.client.subscribe(wire::evidence(&self.id)).await?;
        let this = self.clone();
        let give_piece = move |piece: &[u8]| this.holding.give_piece(piece);
        let start_slot = |_| {
            let this = self.clone();
            spawn_blocking(move || grading::work(&this))
        };
        let slots: Vec<_> = (0..self.slots).map(start_slot).collect();
        let ended = tokio::select! {
            ended = terms::serve_all(&self) => ended,
            () = self.link.answer_all(pieces, give_piece) => Err(anyhow::anyhow!("the connection was closed")),
        };
        self.stopping.cancel();
        self.holding.end_all();
        for slot in slots {
            slot.await?;
        }
        ended
    }
}
