//! A program joined to an interactor. Each has a supervisor and limits of its own.
//!
//! The program's supervisor passes the bytes both ways, so it knows their order and neither side can block the
//! other's writes. The interactor's supervisor tells it, on a third pipe, each time at which the interactor was waiting.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::input::{Input, Wait, has_unread};
use crate::other_user::OtherUser;
use crate::tree::Tree;

/// Another thread of either side may only be asleep, so a standstill must last.
const LONGEST_STANDSTILL: Duration = Duration::from_millis(500);
/// Past this, the interactor is left to wait until the program reads.
const MOST_HELD: usize = 64 << 20;

/// In nanoseconds, and the same for every process.
fn now() -> u64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// On the interactor's side.
pub struct InteractorWatch {
    input: Input,
    signals: OwnedFd,
}

impl InteractorWatch {
    pub fn new(stdin: BorrowedFd, signals: OwnedFd, user: Option<OtherUser>) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&signals, true)?;
        Ok(Self { input: Input::new(stdin, user)?, signals })
    }

    /// Whether the interactor waits for the program.
    pub fn look(&self, tree: &Tree) -> bool {
        let before = now();
        let waits = self.input.wait_of(tree) == Wait::Yes;
        if waits {
            // A lost signal is sent again at the next tick.
            let _ = rustix::io::write(&self.signals, &before.to_ne_bytes());
        }
        waits
    }
}

/// A pipe, and what did not fit into it yet.
struct Outlet {
    pipe: Option<OwnedFd>,
    held: VecDeque<u8>,
}

impl Outlet {
    fn new(pipe: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Self { pipe: Some(pipe), held: VecDeque::new() })
    }

    /// Whether anything moved.
    fn flush(&mut self) -> bool {
        let before = self.held.len();
        while let Some(pipe) = self.pipe.as_ref().filter(|_| !self.held.is_empty()) {
            match rustix::io::write(pipe, self.held.as_slices().0) {
                Ok(written) => drop(self.held.drain(..written)),
                Err(Errno::AGAIN | Errno::INTR) => break,
                Err(_) => self.pipe = None,
            }
        }
        if self.pipe.is_none() {
            self.held.clear();
        }
        self.held.len() != before
    }

    fn if_blocked(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        self.pipe.as_ref().filter(|_| !self.held.is_empty()).map(|pipe| (pipe.as_fd(), PollFlags::OUT))
    }
}

/// On the program's side.
pub struct Relay {
    input: Input,
    to_program: Outlet,
    to_interactor: Outlet,
    /// Each until it is closed.
    from_interactor: Option<OwnedFd>,
    signals: Option<OwnedFd>,
    last_traffic: u64,
    interactor_waited_at: u64,
    standstill_since: Option<Instant>,
}

impl Relay {
    /// Also returns the program's stdin.
    pub fn new(
        [incoming, outgoing, signals]: [OwnedFd; 3],
        user: Option<OtherUser>,
    ) -> io::Result<(Self, OwnedFd)> {
        let (stdin, to_program) = io::pipe()?;
        rustix::io::ioctl_fionbio(&incoming, true)?;
        rustix::io::ioctl_fionbio(&signals, true)?;
        let relay = Self {
            input: Input::new(stdin.as_fd(), user)?,
            to_program: Outlet::new(to_program.into())?,
            to_interactor: Outlet::new(outgoing)?,
            from_interactor: Some(incoming),
            signals: Some(signals),
            last_traffic: 0,
            interactor_waited_at: 0,
            standstill_since: None,
        };
        Ok((relay, stdin.into()))
    }

    pub fn sources(&self) -> Vec<(BorrowedFd<'_>, PollFlags)> {
        let incoming = self.from_interactor.iter().filter(|_| self.to_program.held.len() < MOST_HELD);
        let readable = incoming.chain(&self.signals).map(|pipe| (pipe.as_fd(), PollFlags::IN));
        readable.chain(self.to_program.if_blocked()).chain(self.to_interactor.if_blocked()).collect()
    }

    pub fn pass_on(&mut self, printed: &[u8]) {
        self.to_interactor.held.extend(printed);
        self.flush();
    }

    fn flush(&mut self) {
        if self.to_interactor.flush() | self.to_program.flush() {
            (self.last_traffic, self.standstill_since) = (now(), None);
        }
        if self.from_interactor.is_none() && self.to_program.held.is_empty() {
            self.to_program.pipe = None;
        }
    }

    /// Moves what can be moved, and returns what the interactor said.
    pub fn pump(&mut self) -> Vec<u8> {
        let signals = read_or_close(&mut self.signals);
        if let Some(latest) = signals.as_chunks().0.last() {
            self.interactor_waited_at = u64::from_ne_bytes(*latest);
        }
        let has_room = self.to_program.held.len() < MOST_HELD;
        let said = if has_room { read_or_close(&mut self.from_interactor) } else { Vec::new() };
        self.to_program.held.extend(&said);
        self.flush();
        said
    }

    /// Whether the interactor has read all that the program printed, and waits for more.
    pub fn interactor_waits(&self) -> bool {
        let has_spoken = self.from_interactor.as_ref().is_some_and(|pipe| has_unread(pipe.as_fd()));
        self.interactor_waited_at > self.last_traffic && self.has_delivered_all() && !has_spoken
    }

    pub fn has_delivered_all(&self) -> bool {
        self.to_interactor.held.is_empty()
    }

    pub fn interactor_has_ended(&self) -> bool {
        self.signals.is_none()
    }

    /// Whether it is the interactor that keeps the program waiting.
    pub fn look(&mut self, tree: &Tree, stdout: Option<BorrowedFd>) -> bool {
        let program_waits = self.input.wait_of(tree) == Wait::Yes && !stdout.is_some_and(has_unread);
        if program_waits && stdout.is_none() && self.has_delivered_all() {
            self.hang_up();
        }
        let both_wait = program_waits && self.interactor_waits();
        if both_wait {
            self.standstill_since.get_or_insert_with(Instant::now);
        }
        program_waits && !both_wait && !self.interactor_has_ended()
    }

    /// With `is_out_of_time`, a standstill need not last any longer.
    pub fn is_deadlocked(&self, tree: &Tree, is_out_of_time: bool) -> bool {
        self.standstill_since.is_some_and(|since| is_out_of_time || since.elapsed() >= LONGEST_STANDSTILL)
            && self.interactor_waits()
            && self.input.wait_of(tree) == Wait::Yes
    }

    /// What the interactor says from now on goes nowhere.
    pub fn forget_program(&mut self) {
        self.to_program.pipe = None;
        self.flush();
    }

    /// Ends the interactor's input.
    pub fn hang_up(&mut self) {
        self.to_interactor.pipe = None;
    }
}

fn read_or_close(pipe: &mut Option<OwnedFd>) -> Vec<u8> {
    let mut chunk = [std::mem::MaybeUninit::uninit(); 64 << 10];
    match pipe.as_ref().map(|pipe| rustix::io::read(pipe, &mut chunk)) {
        Some(Ok((bytes, _))) if !bytes.is_empty() => return bytes.to_vec(),
        Some(Err(Errno::AGAIN | Errno::INTR)) => {}
        _ => *pipe = None,
    }
    Vec::new()
}
