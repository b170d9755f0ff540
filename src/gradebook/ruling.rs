//! What a person decided. The desk's journal, the marks file and the policy are all read as rulings, so that a mark is
//! worked out from one list.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Awaited;
use crate::review::{Comment, Item, Placement, Score, SubjectPath};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub decision: Decision,
    /// The student reads it.
    pub note: String,
    /// A reviewer's name, or the file and line where the teacher wrote it.
    #[serde(skip)]
    pub author: String,
    /// In the journal: what the teacher's files said on the same matter when it was made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrules: Vec<Decision>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Points for a rule, in place of what the grader or the rubric gives.
    Score {
        item: String,
        points: f64,
    },
    /// A case or a rule counts as passed.
    Waiver {
        item: String,
    },
    /// The whole mark, which beats all else.
    Mark(f64),
    /// There is only the note.
    Note,
    Extension(Timestamp),
    /// The student need not do the work.
    Excuse,
    /// An item of the rubric is given.
    Item(Item),
    /// The note is about a line, a mistake or the whole hand-in.
    Comment(SubjectPath, Placement, Comment),
    /// The review of one submission is finished.
    Reviewed(Score),
    /// One person has presented the work, or declared it theirs.
    Done(Awaited),
    /// They will not, and get 0.
    Missed(Awaited),
    /// They were called to present and were not there, which decides nothing.
    Absent,
    /// The student agreed to these words for the files with these digests, and for no others.
    Declared {
        words: String,
        digests: Vec<String>,
    },
    /// The note is the student's appeal of the mark.
    Appealed,
    /// The note is the student's answer to a comment, which had these words.
    Answered {
        comment: String,
    },
    /// The note is the staff's reply to all that the student wrote before it.
    Replied,
    /// The student asked that a person read the submission with this receipt.
    Requested(String),
    /// A doubt no longer holds the mark.
    Settled(SubjectPath),
    /// Reviewers decided differently, and nobody has settled it.
    Disagreement,
}

/// A ruling in one of the teacher's files, where students go by any name.
#[derive(Serialize, Deserialize)]
pub struct NamedRuling {
    pub student: String,
    /// Tells namesakes apart.
    pub id: Option<String>,
    pub ruling: Ruling,
}

impl Ruling {
    pub fn by(author: &str, decision: Decision) -> Self {
        Self { decision, note: String::new(), author: author.into(), overrules: Vec::new() }
    }

    pub fn about(self, student: &str) -> NamedRuling {
        NamedRuling { student: student.into(), id: None, ruling: self }
    }

    /// The case or rule that it scores or waives.
    pub fn item(&self) -> Option<&str> {
        match &self.decision {
            Decision::Score { item, .. } | Decision::Waiver { item } => Some(item),
            _ => None,
        }
    }

    pub fn whole_mark(&self) -> Option<f64> {
        if let Decision::Mark(score) = self.decision { Some(score) } else { None }
    }

    pub fn awaits_reply(&self) -> bool {
        matches!(self.decision, Decision::Appealed | Decision::Answered { .. })
    }

    pub fn extension(&self) -> Option<Timestamp> {
        if let Decision::Extension(until) = self.decision { Some(until) } else { None }
    }
}
