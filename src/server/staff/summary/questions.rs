//! The doubts of one assignment, one entry for each cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use base::digest;
use base::messages::Message;
use gradebook::Row;
use gradebook::review::SubjectPath;

/// A cause that is settled for some and open for others is two of these.
pub struct Question {
    pub cause: String,
    pub is_settled: bool,
    pub words: Message,
    pub held: Vec<Held>,
    /// It changes whenever an answer for all would reach further.
    pub version: String,
}

pub struct Held {
    /// The place of their entry.
    pub entry: usize,
    pub reason: Message,
    /// Settles it for this student and these files.
    pub own: SubjectPath,
    /// They settle it for the class, and for whoever hands in later.
    pub shared: Vec<SubjectPath>,
}

impl Question {
    /// The one that holds the most comes first.
    pub(super) fn all_in(rows: &[Row]) -> Vec<Self> {
        let mut by_cause = BTreeMap::new();
        for (entry, row) in rows.iter().enumerate() {
            for hold in &row.holds {
                let (doubt, own, shared) = (&hold.doubt, hold.own.clone(), hold.shared.clone());
                let (_, held) =
                    by_cause.entry((&doubt.cause, hold.is_settled)).or_insert((&doubt.question, Vec::new()));
                held.push(Held { entry, reason: doubt.reason.clone(), own, shared });
            }
        }
        let questions = by_cause.into_iter().map(|((cause, is_settled), (words, held))| {
            let version = digest::of_value(&held.iter().flat_map(Held::widest).collect::<BTreeSet<_>>());
            Self { cause: cause.clone(), is_settled, words: words.clone(), held, version }
        });
        questions.sorted_by_key(|question| Reverse(question.held.len())).collect()
    }

    pub fn is_of_class(&self) -> bool {
        self.held.iter().any(|held| !held.shared.is_empty())
    }
}

impl Held {
    fn widest(&self) -> &[SubjectPath] {
        if self.shared.is_empty() { std::slice::from_ref(&self.own) } else { &self.shared }
    }
}
