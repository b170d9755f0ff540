//! The server's connection to the broker. After any trouble it starts again from nothing, since the broker may have too.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use async_nats::Subscriber;
use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy};
use futures_util::StreamExt;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::{MissedTickBehavior, interval, sleep};

use super::Workers;
use crate::app::App;
use crate::log;
use crate::workers::broker::BETWEEN_TRIES;
use crate::workers::link::Link;
use crate::workers::wire::{self, BEAT, CALLS};

/// Without hearing its own call, the server connects anew.
const LONGEST_DEAFNESS: Duration = Duration::from_secs(5);
/// After this, the jobs that are out go back to the queue.
const LONGEST_OUTAGE: Duration = Duration::from_secs(30);
/// For a server that is away. After this, the submission is graded again.
const RESULTS_ARE_KEPT: Duration = Duration::from_secs(24 * 3600);
const RESULTS_AT_ONCE: usize = 8;

/// For as long as the server runs.
pub fn keep_in_touch(app: &App, workers: &Arc<Workers>) {
    let stay = async {
        let mut last_up = Instant::now();
        loop {
            let Err(error) = Connection::run(app, workers, &mut last_up).await;
            let trouble = format!("{error:#}");
            if workers.roll().trouble.replace(trouble.clone()).as_ref() != Some(&trouble) {
                log::note(format_args!("error: no worker can be reached: {trouble}"));
            }
            if last_up.elapsed() >= LONGEST_OUTAGE {
                workers.give_up_all(app);
            }
            sleep(BETWEEN_TRIES).await;
        }
    };
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => _ = runtime.block_on(app.stopping.run_until_cancelled(stay)),
        Err(error) => log::trouble("reaching the workers", &error.into()),
    }
}

#[derive(Clone)]
struct Connection {
    app: App,
    workers: Arc<Workers>,
    link: Link,
}

impl Connection {
    async fn run(app: &App, workers: &Arc<Workers>, last_up: &mut Instant) -> Result<Infallible> {
        let (client, term) = (workers.broker.connect().await?, &workers.term);
        let link = Link::new(client.clone(), app.stopping.clone());
        let this = Self { app: app.clone(), workers: workers.clone(), link };
        let results = this.open_results().await.with_context(|| {
            format!("{} keeps no stream; start it with JetStream (nats-server -js)", workers.broker)
        })?;
        let calls = client.subscribe(CALLS).await?;
        let (words, pieces) =
            (client.subscribe(wire::words(term)).await?, client.subscribe(wire::files(term)).await?);
        let (for_words, for_pieces) = (this.clone(), this.clone());
        let answer = move |word: &[u8]| for_words.workers.answer(&for_words.app, word);
        let give_piece = move |piece: &[u8]| for_pieces.workers.give_piece(&for_pieces.app, piece);
        tokio::select! {
            ended = this.call(calls, last_up) => ended,
            ended = this.nudge() => ended,
            ended = this.take_results(results) => ended,
            () = this.link.answer_all(words, answer) => bail!("the connection was closed"),
            () = this.link.answer_all(pieces, give_piece) => bail!("the connection was closed"),
        }
    }

    async fn open_results(&self) -> Result<pull::Stream> {
        let term = &self.workers.term;
        let stream = stream::Config {
            name: format!("gabarito-{term}"),
            subjects: vec![wire::results(term)],
            retention: RetentionPolicy::WorkQueue,
            max_age: RESULTS_ARE_KEPT,
            ..Default::default()
        };
        let consumer = pull::Config {
            durable_name: Some("server".into()),
            ack_policy: AckPolicy::Explicit,
            ..Default::default()
        };
        let stream =
            async_nats::jetstream::new(self.link.client.clone()).get_or_create_stream(stream).await?;
        let consumer = stream.get_or_create_consumer("server", consumer).await?;
        Ok(consumer.stream().max_messages_per_batch(4 * RESULTS_AT_ONCE).messages().await?)
    }

    /// Workers' silence is counted in the calls that come back. So none is given up while the fault is the broker's, or
    /// this machine's.
    async fn call(&self, mut calls: Subscriber, last_up: &mut Instant) -> Result<Infallible> {
        let (client, term, began) = (&self.link.client, &self.workers.term, Instant::now());
        let connections = || client.statistics().connects.load(std::sync::atomic::Ordering::Relaxed);
        let (mut beats, first_connection, mut is_awaited) = (interval(BEAT), connections(), false);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = beats.tick() => {
                    ensure!(self.link.is_up() && connections() == first_connection, "the connection was lost");
                    ensure!(began.max(*last_up).elapsed() < LONGEST_DEAFNESS, "the broker passes no message on");
                    client.publish(CALLS, term.clone().into()).await?;
                    is_awaited = true;
                }
                Some(call) = calls.next() => {
                    if call.payload == term.as_bytes() && std::mem::take(&mut is_awaited) {
                        *last_up = Instant::now();
                        self.hear_own_call();
                    }
                }
            }
        }
    }

    fn hear_own_call(&self) {
        if self.workers.roll().trouble.take().is_some() {
            log::note(format_args!("{} is reached", self.workers.broker));
        }
        let Self { app, workers, .. } = self.clone();
        spawn_blocking(move || workers.beat(&app));
    }

    /// A worker that waits also asks at each beat, so a lost nudge costs only that long.
    async fn nudge(&self) -> Result<Infallible> {
        loop {
            self.app.queue.changed().await;
            if let Some(worker) = self.workers.next_to_nudge(&self.app) {
                let subject = wire::nudges(&self.workers.term, &worker);
                self.link.client.publish(subject, Default::default()).await?;
            }
        }
    }

    async fn take_results(&self, mut results: pull::Stream) -> Result<Infallible> {
        let room = Arc::new(Semaphore::new(RESULTS_AT_ONCE));
        loop {
            let message = results.next().await.ok_or_else(|| anyhow!("the stream of results ended"))??;
            let (permit, Self { app, workers, link }) = (room.clone().acquire_owned().await?, self.clone());
            spawn_blocking(move || {
                match serde_json::from_slice(&message.payload) {
                    Ok(notice) => workers.take_result(&app, &link, notice),
                    Err(error) => log::trouble("reading a worker's result", &error.into()),
                }
                // Without this it comes again, and is then dropped.
                let _ = link.wait_for(async { message.ack().await.map_err(|error| anyhow!(error)) });
                drop(permit);
            });
        }
    }
}
