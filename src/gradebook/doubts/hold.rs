//! One doubt on one person's mark, and the rulings that would settle it.

use super::shared::SharedDoubt;
use crate::record::{Record, Status};
use crate::review::SubjectPath;
use crate::ruling::{Decision, Ruling};
use base::digest;
use base::finding::Doubt;

#[derive(Clone)]
pub struct Hold {
    pub doubt: Doubt,
    /// Settles it for this person and these files. Other files are a new question.
    pub own: SubjectPath,
    /// Together they settle it for the class, and for whoever hands in later. Empty unless the class shares it.
    pub shared: Vec<SubjectPath>,
    pub is_settled: bool,
}

impl Hold {
    pub(crate) fn new(doubt: &Doubt, person: &str, record: Option<&Record>) -> Self {
        let own =
            SubjectPath::own_doubt(person, &doubt.cause, &record.map(files_in_doubt).unwrap_or_default());
        Self { doubt: doubt.clone(), own, shared: Vec::new(), is_settled: false }
    }

    pub(crate) fn of_class(shared: &SharedDoubt, person: &str, record: &Record) -> Self {
        let subject = |part: &String| SubjectPath::shared_doubt(&shared.doubt.cause, part);
        let subjects = shared.parts.iter().map(subject).collect();
        Self { shared: subjects, ..Self::new(&shared.doubt, person, Some(record)) }
    }

    pub(crate) fn under(self, rulings: &[Ruling]) -> Self {
        let is_ruled = |subject: &SubjectPath| {
            rulings.iter().any(|ruling| matches!(&ruling.decision, Decision::Settled(own) if own == subject))
        };
        let is_settled = is_ruled(&self.own) || (!self.shared.is_empty() && self.shared.iter().all(is_ruled));
        Self { is_settled, ..self }
    }
}

/// With no program, any file may be the one that was meant.
fn files_in_doubt(record: &Record) -> String {
    match record.status {
        Status::Unusable => digest::of_value(&record.files),
        _ => record.digest.clone().unwrap_or_default(),
    }
}
