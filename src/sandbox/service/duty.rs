//! A supervisor's side of a service: it tells when the service is ready, and hears when it is no longer needed.

use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;
use rustix::termios::OutputModes;

use super::{Listening, Readiness, sockets};
use crate::pseudo_terminal::PseudoTerminal;

pub struct Duty {
    pub readiness: Readiness,
    pub listening: Listening,
    pub terminal: PathBuf,
    /// The grader closes it after the run.
    dismissal: Option<OwnedFd>,
    /// A byte here lets the run begin.
    ready: OwnedFd,
    /// The other end of the run's [`Delays`].
    delays: OwnedFd,
    /// How long it had waited for a CPU when it became ready.
    delay_at_start: Duration,
    of_earlier_services: Vec<SocketAddr>,
    /// The end of what it has printed, until that holds the words that are awaited.
    printed: Option<Vec<u8>>,
}

impl Duty {
    /// Also returns the service's end of a terminal, and the end from which its screen is read. As on its author's
    /// computer, its input then never ends, and it prints by the line, so nothing is lost when it is killed.
    pub fn open(readiness: &Readiness, pipes: [OwnedFd; 3]) -> io::Result<(Self, OwnedFd, OwnedFd)> {
        let [dismissal, ready, delays] = pipes;
        let PseudoTerminal { keyboard, terminal, path } =
            PseudoTerminal::open(|modes| modes.output_modes.remove(OutputModes::OPOST))?;
        rustix::io::ioctl_fionbio(&keyboard, true)?;
        rustix::io::ioctl_fionbio(&delays, true)?;
        let duty = Self {
            readiness: readiness.clone(),
            listening: Listening::default(),
            terminal: path,
            dismissal: Some(dismissal),
            ready,
            delays,
            delay_at_start: Duration::ZERO,
            of_earlier_services: sockets::listening(),
            printed: readiness.says.as_ref().map(|_| Vec::new()),
        };
        Ok((duty, terminal, keyboard))
    }

    /// Readable once the service is no longer needed.
    pub fn dismissal(&self) -> Option<BorrowedFd<'_>> {
        self.dismissal.as_ref().map(AsFd::as_fd)
    }

    pub fn dismiss(&mut self) {
        self.dismissal = None;
    }

    pub fn saw_output(&mut self, bytes: &[u8]) {
        let Some((printed, words)) = self.printed.as_mut().zip(self.readiness.says.as_ref()) else { return };
        printed.drain(..printed.len().saturating_sub(words.len()));
        printed.extend(bytes);
        self.printed.take_if(|printed| printed.contains_str(words));
    }

    /// Looks whether it is ready by now, and if so lets the run begin. `waited` is as for [`Self::tell_delay`].
    pub fn becomes_ready(&mut self, waited: Duration) -> bool {
        let mut addresses = sockets::listening();
        addresses.retain(|address| !self.of_earlier_services.contains(address));
        let listens = addresses.iter().any(|address| address.port() == self.readiness.port);
        let was_ready = listens && self.printed.is_none() && rustix::io::write(&self.ready, &[0]).is_ok();
        self.listening = Listening { was_ready, addresses, delay: Duration::ZERO };
        self.delay_at_start = waited;
        was_ready
    }

    /// `waited` is how long it has waited for a CPU in all.
    pub fn tell_delay(&mut self, waited: Duration) {
        let delay = waited.saturating_sub(self.delay_at_start);
        let more = delay.saturating_sub(self.listening.delay).as_nanos() as u64;
        if more > 0 && rustix::io::write(&self.delays, &more.to_ne_bytes()).is_ok() {
            self.listening.delay = delay;
        }
    }
}

/// On the run's side: for how long a busy machine has held its services up. That is no time of the run's.
pub struct Delays {
    pipe: OwnedFd,
    total: Duration,
}

impl Delays {
    pub fn new(pipe: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Self { pipe, total: Duration::ZERO })
    }

    pub fn total(&mut self) -> Duration {
        let mut told = [0; 512];
        while let Ok(length @ 1..) = rustix::io::read(&self.pipe, &mut told) {
            let nanoseconds = told[..length].as_chunks().0.iter().copied().map(u64::from_ne_bytes);
            self.total += Duration::from_nanos(nanoseconds.sum());
        }
        self.total
    }
}
