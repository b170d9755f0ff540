//! Where reviewers' comments stand in the submission that counts.

use serde::Serialize;

use crate::review::{Placement, SubjectPath};
use crate::ruling::{Decision, Ruling};
use crate::{Record, mistakes};

#[derive(Clone, Serialize)]
pub struct PlacedComment {
    pub text: String,
    /// Where it stands now or, if it is outdated, where it stood.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub code: Option<String>,
    /// It was written on an earlier submission, and what it is about is no longer there.
    pub outdated: bool,
    #[serde(skip)]
    pub author: String,
    #[serde(skip)]
    pub subject: SubjectPath,
    #[serde(skip)]
    pub placement: Placement,
}

/// Those on the whole work first, then by file and line, then the outdated.
pub fn placed_in(record: &Record, rulings: &[Ruling]) -> Vec<PlacedComment> {
    let mut comments: Vec<_> = rulings.iter().filter_map(|ruling| place(ruling, record)).collect();
    comments.sort_by_key(|comment| (comment.outdated, comment.file.clone(), comment.line));
    comments
}

fn place(ruling: &Ruling, record: &Record) -> Option<PlacedComment> {
    let Decision::Comment(subject, placement) = &ruling.decision else { return None };
    let found = placement.at.as_ref().and_then(|anchor| anchor.follow(&record.texts()));
    let then = placement.at.as_ref().map(|anchor| (&*anchor.file, anchor.line));
    let has_same_files = record.has_version(&placement.version);
    let still_makes = |key: &String| record.report.iter().flat_map(mistakes::of).any(|made| made.key == *key);
    let holds = match placement.at {
        Some(_) => found.is_some(),
        None => has_same_files || placement.mistake.as_ref().is_some_and(still_makes),
    };
    let (file, line) = found.or(then).map(|(file, line)| (file.to_owned(), line)).unzip();
    Some(PlacedComment {
        text: ruling.note.clone(),
        file,
        line,
        code: placement.at.as_ref().map(|anchor| anchor.text.clone()),
        outdated: !holds,
        author: ruling.author.clone(),
        subject: subject.clone(),
        placement: placement.clone(),
    })
}
