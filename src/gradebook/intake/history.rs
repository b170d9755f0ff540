//! The versions of a hand-in that a repository holds, on all its branches, and when each stood.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::git::Node;
use engine::submission::{SubmissionTime, TimeSource};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// Those that changed anything in the hand-in's place, the latest first.
    pub commits: Vec<Commit>,
    /// The one whose files `HEAD` has.
    pub head: Option<String>,
    /// The one whose record is the hand-in's latest. `None` where that is of files that no commit has.
    pub latest: Option<String>,
    /// Some commits from before this are missing, as in a shallow clone.
    pub cut_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub id: String,
    /// No earlier than its parents'.
    pub time: Timestamp,
    /// The date that it bears, if that cannot be believed. Then `time` is only the earliest that it can have.
    pub claimed: Option<Timestamp>,
    /// When the last branch that had these files changed them. `None` if one still has them.
    pub until: Option<Timestamp>,
    /// `None` if it leads to `HEAD`.
    pub branch: Option<String>,
    pub(super) files: Node,
    /// Known once it is read: another commit with the same hand-in, whose record stands for both.
    pub twin: Option<String>,
    /// Known once it is read: a submodule whose files the repository lacks.
    pub absent_submodule: Option<String>,
}

impl Commit {
    pub fn short_id(&self) -> String {
        format!("{:.7}", self.id)
    }

    /// `None` where not even a parent tells when it was made.
    pub fn submitted(&self) -> Option<SubmissionTime> {
        let is_known = self.time > Timestamp::UNIX_EPOCH && !self.is_from_the_future();
        is_known.then_some(SubmissionTime { at: self.time, source: TimeSource::GitCommit })
    }

    pub fn is_from_the_future(&self) -> bool {
        self.claimed.is_some_and(|claimed| claimed > self.time)
    }
}

impl History {
    pub fn find(&self, id: Option<&str>) -> Option<&Commit> {
        self.commits.iter().find(|commit| Some(&*commit.id) == id)
    }
}
