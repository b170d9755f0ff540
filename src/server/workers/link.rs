//! Questions and answers through the broker, and files in pieces, since one message holds only so much.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use async_nats::connection::State;
use async_nats::{Client, Message, Request, Subscriber};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::broker::BETWEEN_TRIES;
use super::wire::Ticket;
use crate::limits::LARGEST_COURSE;
use gradebook::evidence::Digest;

const LONGEST_WAIT: Duration = Duration::from_secs(5);
const TRIES_FOR_A_PIECE: usize = 4;
const LARGEST_PIECE: usize = 256 << 10;
/// So many that a few slow ones keep no worker's sign of life waiting.
const ANSWERS_AT_ONCE: usize = 256;
/// An answer's last byte says which it is.
const GIVEN: u8 = b'+';
const REFUSED: u8 = b'-';

#[derive(Clone)]
pub struct Link {
    pub client: Client,
    runtime: Handle,
    stopping: CancellationToken,
}

/// A request for a part of one of a job's files.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub ticket: Ticket,
    pub digest: Digest,
    offset: usize,
    length: usize,
}

impl Piece {
    pub fn of_bytes(&self, whole: &[u8]) -> Vec<u8> {
        let rest = whole.get(self.offset..).unwrap_or_default();
        rest[..rest.len().min(self.length).min(LARGEST_PIECE)].to_vec()
    }

    pub fn of_file(&self, path: &Path) -> Result<Vec<u8>> {
        let read = || {
            let (mut file, mut piece) = (File::open(path)?, Vec::new());
            file.seek(SeekFrom::Start(self.offset as u64))?;
            file.take(self.length.min(LARGEST_PIECE) as u64).read_to_end(&mut piece).map(|_| piece)
        };
        read().with_context(|| format!("cannot read the file {}", self.digest))
    }
}

impl Link {
    /// It is made within the runtime that drives `client`.
    pub fn new(client: Client, stopping: CancellationToken) -> Self {
        Self { client, runtime: Handle::current(), stopping }
    }

    /// The client would keep what is sent meanwhile, and deliver it when it is long out of date.
    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// How many bytes one message may carry, with room to spare for base64.
    pub fn piece_size(&self) -> usize {
        (self.client.max_payload() / 2).clamp(1, LARGEST_PIECE)
    }

    pub async fn ask(&self, subject: String, question: &impl Serialize) -> Result<Vec<u8>> {
        ensure!(self.is_up(), "the broker is out of reach");
        let request =
            Request::new().payload(serde_json::to_vec(question)?.into()).timeout(Some(LONGEST_WAIT));
        let mut answer = Vec::from(self.client.send_request(subject, request).await?.payload);
        match answer.pop() {
            Some(GIVEN) => Ok(answer),
            _ => bail!("{}", String::from_utf8_lossy(&answer)),
        }
    }

    /// For as long as the subscription lasts. `respond` may block.
    pub async fn answer_all(
        &self,
        questions: Subscriber,
        respond: impl Fn(&[u8]) -> Result<Vec<u8>> + Clone + Send + 'static,
    ) {
        let answer_one = |Message { reply, payload, .. }| {
            let respond = respond.clone();
            async move {
                let Some(reply) = reply else { return };
                let answer = tokio::task::spawn_blocking(move || respond(&payload)).await;
                let (mut bytes, mark) = match answer.unwrap_or_else(|panic| Err(panic.into())) {
                    Ok(bytes) => (bytes, GIVEN),
                    Err(error) => (format!("{error:#}").into_bytes(), REFUSED),
                };
                bytes.push(mark);
                // Whoever gets no answer asks again.
                let _ = self.client.publish(reply, bytes.into()).await;
            }
        };
        questions.for_each_concurrent(ANSWERS_AT_ONCE, answer_one).await;
    }

    /// For a thread that may block.
    pub fn wait_for<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let ended = self.runtime.block_on(self.stopping.run_until_cancelled(work));
        ended.unwrap_or_else(|| Err(anyhow!("it is stopping")))
    }

    async fn ask_for(&self, subject: &str, piece: &Piece) -> Result<Vec<u8>> {
        for _ in 1..TRIES_FOR_A_PIECE {
            match self.ask(subject.into(), piece).await {
                Ok(bytes) => return Ok(bytes),
                Err(_) => tokio::time::sleep(BETWEEN_TRIES).await,
            }
        }
        self.ask(subject.into(), piece).await
    }

    /// It blocks. The caller checks what comes.
    pub fn fetch_unchecked(&self, subject: &str, ticket: &Ticket, digest: Digest) -> Result<Vec<u8>> {
        let mut piece = Piece { ticket: ticket.clone(), digest, offset: 0, length: self.piece_size() };
        let mut whole = Vec::new();
        loop {
            let bytes = self.wait_for(self.ask_for(subject, &piece));
            whole.extend(bytes.with_context(|| format!("cannot fetch the file {digest}"))?);
            if whole.len() < piece.offset + piece.length {
                return Ok(whole);
            }
            ensure!(whole.len() as u64 <= LARGEST_COURSE, "the file {digest} has no end");
            piece.offset = whole.len();
        }
    }

    pub fn fetch(&self, subject: &str, ticket: &Ticket, digest: Digest) -> Result<Vec<u8>> {
        checked(self.fetch_unchecked(subject, ticket, digest)?, digest)
    }
}

pub fn checked(bytes: Vec<u8>, digest: Digest) -> Result<Vec<u8>> {
    ensure!(Digest::of(&bytes) == digest, "the file {digest} came damaged");
    Ok(bytes)
}
