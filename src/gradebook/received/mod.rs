//! Work that the server took. It is kept as plain files in the results folder, so `term` marks it with no server.
//!
//! An [`Inbox`] holds each submission's files and [`Receipt`]. Of a team's many submissions only the [`contenders`]
//! become its hand-in.

mod contenders;
mod grading;
mod inbox;
mod teams;

pub use contenders::{Outcome, Sent, contenders};
pub(crate) use grading::sender_of;
pub use grading::{Received, grade, hand_in, keep, unmarked, with_receipt};
pub(crate) use inbox::TEAMS;
pub use inbox::{FOLDER, FileKind, Inbox, Receipt, SentFile, Way, pack, unpack};
pub use teams::{teams_of, with_formed};
