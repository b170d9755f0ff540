//! Where reviewers' comments stand in the submission that counts.

use serde::Serialize;

use crate::review::{Item, Placement, SubjectPath};
use crate::ruling::{Decision, Ruling};
use crate::{Record, mistakes};
use base::text;

/// Of a comment, in the list of what moved a mark.
const WORDS_IN_A_SUM: usize = 80;

#[derive(Clone, Serialize)]
pub struct PlacedComment {
    pub text: String,
    /// Where it stands now or, if it is outdated, where it stood.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub code: Option<String>,
    /// It was written on an earlier submission, and what it is about is no longer there.
    pub outdated: bool,
    /// The points that it takes off, unless it is outdated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(skip)]
    pub rule: Option<String>,
    /// Whose words they are now.
    #[serde(skip)]
    pub author: String,
    #[serde(skip)]
    pub subject: SubjectPath,
    #[serde(skip)]
    pub placement: Placement,
    /// Its other placements at this same spot, which two copies of the folder may each have made.
    #[serde(skip)]
    pub twins: Vec<SubjectPath>,
}

impl PlacedComment {
    fn spot(&self) -> (&str, bool, Option<&String>, Option<usize>) {
        (&self.placement.comment, self.outdated, self.file.as_ref(), self.line)
    }

    /// `FILE:LINE: `, or nothing for one that is about the whole work.
    pub(super) fn prefix(&self) -> String {
        self.file.iter().zip(self.line).map(|(file, line)| format!("{file}:{line}: ")).collect()
    }

    fn as_item(&self) -> Option<Item> {
        let cost = self.cost?;
        let words = text::brief(self.text.replace('\n', " "), WORDS_IN_A_SUM);
        Some(Item { text: self.prefix() + &words, cost, rule: self.rule.clone() })
    }
}

/// The comments that carry points, each as an item of the rubric: those that stand in this submission, and the outdated.
pub fn as_items(record: &Record, rulings: &[Ruling]) -> [Vec<Item>; 2] {
    let has_points = |ruling: &&Ruling| matches!(&ruling.decision, Decision::Comment(_, _, comment) if comment.cost.is_some());
    let placed = placed_in(record, rulings.iter().filter(has_points));
    [false, true].map(|outdated| {
        placed.iter().filter(|own| own.outdated == outdated).filter_map(PlacedComment::as_item).collect()
    })
}

/// Those on the whole work first, then by file and line, then the outdated.
pub fn placed_in<'r>(record: &Record, rulings: impl IntoIterator<Item = &'r Ruling>) -> Vec<PlacedComment> {
    let mut comments: Vec<PlacedComment> = Vec::new();
    for comment in rulings.into_iter().filter_map(|ruling| place(ruling, record)) {
        match comments.iter_mut().find(|first| first.spot() == comment.spot()) {
            Some(first) => first.twins.push(comment.subject),
            None => comments.push(comment),
        }
    }
    comments.sort_by_key(|comment| (comment.outdated, comment.file.clone(), comment.line));
    comments
}

fn place(ruling: &Ruling, record: &Record) -> Option<PlacedComment> {
    let Decision::Comment(subject, placement, comment) = &ruling.decision else { return None };
    let found = placement.at.as_ref().and_then(|anchor| anchor.follow(&record.texts()));
    let then = placement.at.as_ref().map(|anchor| (&*anchor.file, anchor.line));
    let has_same_files = record.has_version(&placement.version);
    let still_makes = |key: &String| record.report.iter().flat_map(mistakes::of).any(|made| made.key == *key);
    let holds = match placement.at {
        Some(_) => found.is_some(),
        None => has_same_files || placement.mistake.as_ref().is_none_or(still_makes),
    };
    let (file, line) = found.or(then).map(|(file, line)| (file.to_owned(), line)).unzip();
    Some(PlacedComment {
        text: ruling.note.clone(),
        file,
        line,
        code: placement.at.as_ref().map(|anchor| anchor.text.clone()),
        outdated: !holds,
        cost: comment.cost,
        rule: comment.rule.clone(),
        twins: Vec::new(),
        author: ruling.author.clone(),
        subject: subject.clone(),
        placement: placement.clone(),
    })
}
