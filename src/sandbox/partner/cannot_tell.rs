//! `waiting` for a Unix that is not Linux.

use std::fs::Metadata;
use std::time::Duration;

use crate::other_user::OtherUser;
use crate::tree::Process;

pub fn can_be_told() -> bool {
    false
}

pub fn look(_: &[Process], _: &Metadata, _: Option<OtherUser>) -> (Option<Duration>, bool) {
    (None, true)
}
