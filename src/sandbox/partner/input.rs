//! A program's stdin, as its supervisor sees it.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::waiting;
use crate::other_user::OtherUser;
use crate::tree::Tree;

/// A call that gives up sooner than this is more likely waiting for a timer.
const LONG_PATIENCE: Duration = Duration::from_secs(2);
pub const MOST_PROCESSES_SEEN: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    No,
    /// It would take input, but it has other things to do.
    Perhaps,
    /// Nothing but input will move it.
    Yes,
}

pub struct Input {
    /// A copy of what the program reads from.
    file: File,
    identity: Metadata,
    user: Option<OtherUser>,
}

pub fn has_unread(source: BorrowedFd) -> bool {
    let mut polled = [PollFd::new(&source, PollFlags::IN)];
    poll(&mut polled, Some(&Timespec::default())).is_err() || polled[0].revents().contains(PollFlags::IN)
}

impl Input {
    pub fn new(source: BorrowedFd, user: Option<OtherUser>) -> io::Result<Self> {
        let file = File::from(source.try_clone_to_owned()?);
        Ok(Self { identity: file.metadata()?, file, user })
    }

    pub fn wait_of(&self, tree: &Tree) -> Wait {
        // In this order: a reader stays in its call for a moment after it has been sent something.
        if !waiting::can_be_told() || has_unread(self.file.as_fd()) {
            return Wait::No;
        }
        match waiting::look(&tree.members(MOST_PROCESSES_SEEN), &self.identity, self.user) {
            (None, _) => Wait::No,
            (Some(patience), false) if patience >= LONG_PATIENCE => Wait::Yes,
            (Some(_), _) => Wait::Perhaps,
        }
    }
}
