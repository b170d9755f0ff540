//! Stopping a runner's work from another thread.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Result, ensure};
use base::parallel::lock;

/// Its clones share one state.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<Watched>>);

#[derive(Default)]
struct Watched {
    is_cancelled: bool,
    /// A supervisor that loses its socket kills what it is running, and ends.
    sockets: Vec<Weak<UnixStream>>,
}

impl Cancel {
    /// Ends the runs that are under way, and refuses any more.
    pub fn cancel(&self) {
        let mut watched = lock(&self.0);
        watched.is_cancelled = true;
        for socket in watched.sockets.iter().filter_map(Weak::upgrade) {
            let _ = socket.shutdown(Shutdown::Write);
        }
    }

    pub fn require_not_cancelled(&self) -> Result<()> {
        ensure!(!lock(&self.0).is_cancelled, "the grading was cancelled");
        Ok(())
    }

    pub(crate) fn watch(&self, socket: &Arc<UnixStream>) {
        lock(&self.0).sockets.push(Arc::downgrade(socket));
    }
}
