//! The bodies of requests and answers.
//!
//! A request's body is read whole before its handler starts. A large one waits on the disk meanwhile, so a slow sender
//! holds no memory that others need.

use std::io::{Read, Seek, Write};
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::{Stream, TryStreamExt, stream};
use hyper::body::{Frame, SizeHint};
use jiff::Timestamp;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};

use super::Refusal;
use super::shares::{Sender, Shares};
use crate::app::App;
use crate::clock::Moment;
use crate::limits::{LARGE_UPLOAD, LONGEST_SILENCE, MEMORY_FOR_UPLOADS, SLOWEST_UPLOAD};

/// When the last of a request came. It may then have waited, which must not make it late.
#[derive(Clone, Copy)]
pub struct Arrived(pub Timestamp);

/// Until it is dropped, the body counts against the memory for uploads, and the gradebook's time waits for it.
pub struct Held {
    pub moment: Moment,
    pub memory: Option<OwnedSemaphorePermit>,
}

/// Its chunks, for as long as they come fast enough.
fn paced(body: Body) -> impl Stream<Item = Result<Bytes, Refusal>> {
    let began = Instant::now();
    stream::try_unfold((body.into_data_stream(), 0), move |(mut chunks, received)| async move {
        let earned = began + Duration::from_secs(received / SLOWEST_UPLOAD);
        match timeout_at(earned.min(Instant::now()) + LONGEST_SILENCE, chunks.try_next()).await {
            Ok(Ok(Some(chunk))) => {
                let received = received + chunk.len() as u64;
                Ok(Some((chunk, (chunks, received))))
            }
            Ok(Ok(None)) => Ok(None),
            Ok(Err(_)) => Err(Refusal::bad_request(say!("taking.cut-short"))),
            Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, say!("http.too-slow"))),
        }
    })
}

/// For a handler that puts it on the disk itself.
pub fn passed_on(body: Body) -> Body {
    Body::from_stream(paced(body).map_err(Refusal::into_error))
}

/// `None` if it is longer than `largest`.
pub async fn read_whole(
    app: &App,
    shares: &Shares,
    sender: &Sender,
    body: Body,
    largest: u64,
) -> anyhow::Result<Option<(Body, Held)>> {
    let mut chunks = pin!(paced(body).map_err(Refusal::into_error));
    let mut kept = tempfile::spooled_tempfile_in(LARGE_UPLOAD as usize, app.folder.own(""));
    let (mut length, mut as_large) = (0, None);
    while let Some(chunk) = chunks.try_next().await? {
        length += chunk.len() as u64;
        if length > largest {
            return Ok(None);
        }
        if length > LARGE_UPLOAD {
            app.room.require(chunk.len() as u64).map_err(Refusal::into_error)?;
            if as_large.is_none() {
                as_large = Some(shares.begin_large_upload(sender).map_err(Refusal::into_error)?);
            }
        }
        kept.write_all(&chunk)?;
    }
    let moment = app.clock.hold();
    let memory = match as_large {
        Some(_) => {
            Some(shares.memory.clone().acquire_many_owned(length.min(MEMORY_FOR_UPLOADS) as u32).await?)
        }
        None => None,
    };
    let mut bytes = Vec::with_capacity(length as usize);
    kept.rewind()?;
    kept.read_to_end(&mut bytes)?;
    Ok(Some((bytes.into(), Held { moment, memory })))
}

/// `held` is dropped once the answer has been sent.
pub fn holding(response: Response, held: impl Send + Unpin + 'static) -> Response {
    response.map(|body| Body::new(Holding { body, _held: held }))
}

struct Holding<T> {
    body: Body,
    _held: T,
}

impl<T: Unpin> HttpBody for Holding<T> {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.body).poll_frame(task)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
