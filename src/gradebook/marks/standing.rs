//! Which word stands where both the teacher's files and the journal give an extension, a mark or an excuse.
//!
//! The later does. A row bears no time, so a ruling in the journal lists what the files said when it was made, and gives
//! way once they say anything else.

use base::messages::Message;

use crate::Policy;
use crate::review::{Reviews, Topic};
use crate::ruling::{Decision, Ruling};

#[derive(Clone, Copy, PartialEq)]
pub enum Matter {
    Deadline,
    /// The whole mark, or that there is none.
    Mark,
}

/// All that is said on one matter of one person.
pub struct Standing {
    pub in_files: Vec<Ruling>,
    pub in_journal: Option<Ruling>,
}

impl Matter {
    pub fn of(ruling: &Ruling) -> Option<Self> {
        match ruling.decision {
            Decision::Extension(_) => Some(Self::Deadline),
            Decision::Mark(_) | Decision::Excuse => Some(Self::Mark),
            _ => None,
        }
    }

    pub fn topics(self) -> &'static [Topic] {
        match self {
            Self::Deadline => &[Topic::Extension],
            Self::Mark => &[Topic::Mark, Topic::Excuse],
        }
    }
}

impl Standing {
    /// `in_files` are those that name the person with this `key`.
    pub(super) fn new(key: &str, matter: Matter, mut in_files: Vec<Ruling>, reviews: &Reviews) -> Self {
        let is_on_it = |ruling: &Ruling| Matter::of(ruling) == Some(matter);
        in_files.retain(is_on_it);
        let saved = matter.topics().iter().filter_map(|topic| reviews.ruling(key, *topic));
        let latest = saved.filter(|(ruling, _)| is_on_it(ruling)).max_by_key(|(_, entry)| entry.time);
        Self { in_files, in_journal: latest.map(|(ruling, _)| ruling) }
    }

    pub fn journal_stands(&self) -> bool {
        let saw_all = |ours: &Ruling| self.in_files.iter().all(|row| ours.overrules.contains(&row.decision));
        self.in_journal.as_ref().is_some_and(saw_all)
    }

    pub fn standing(&self) -> &[Ruling] {
        if self.journal_stands() { self.in_journal.as_slice() } else { &self.in_files }
    }

    /// For the teacher, where the two differ.
    pub(super) fn note(&self) -> Option<Message> {
        let differs = |ours: &&Ruling| self.in_files.iter().any(|row| row.decision != ours.decision);
        let author = base::text::visible(&self.in_journal.as_ref().filter(differs)?.author);
        Some(match self.journal_stands() {
            true => say!("standing.journal", author = author),
            false => say!("standing.files", author = author),
        })
    }
}

/// The reason for an extension or an excuse, as the student reads it. A mark's comes with the mark.
pub(super) fn remark_on(ruling: &Ruling, policy: &Policy) -> Option<Message> {
    let note = Some(&ruling.note).filter(|note| !note.is_empty())?;
    match ruling.decision {
        Decision::Extension(until) => Some(say!("standing.extended", time = policy.show(until), note = note)),
        Decision::Excuse => Some(note.clone().into()),
        _ => None,
    }
}
