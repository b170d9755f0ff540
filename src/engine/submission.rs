//! Someone's files for one assignment, with their time. A download, a commit and an upload all become one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::handin::Handin;
use base::digest;

/// It never changes: whoever hands in again makes another.
#[derive(Clone)]
pub struct Submission {
    handin: Handin,
    time: Option<SubmissionTime>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SubmissionTime {
    pub at: Timestamp,
    pub source: TimeSource,
}

/// A file's own date is none of these, since copying changes it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeSource {
    Roster,
    MoodleWorksheet,
    /// A student can forge it.
    GitCommit,
    /// When the server took it.
    Server,
}

impl Submission {
    /// `time` is `None` where the files came without one, as in a plain folder.
    pub fn new(handin: Handin, time: Option<SubmissionTime>) -> Self {
        Self { handin, time }
    }

    pub fn handin(&self) -> &Handin {
        &self.handin
    }

    pub fn time(&self) -> Option<SubmissionTime> {
        self.time
    }

    /// Of every file's path and bytes, so the same files are one submission however they were packed or sent.
    pub fn digest(&self) -> String {
        digest::of_parts(self.handin.files.iter().flat_map(|(path, file)| [path.as_bytes(), &file.bytes]))
    }
}
