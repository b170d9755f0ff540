//! What the reviews say of one team's work.

use std::collections::BTreeSet;

use serde::Serialize;

use super::action::{Item, PairRuling, Placement, Score, Shares, Subject, Value};
use super::log::Reviews;
use crate::mistakes;
use crate::version::Version;
use engine::grade::Report;

#[derive(Default)]
pub struct Assessment<'a> {
    /// The ids of the items that were given. Where reviewers disagree, those that all of them gave.
    pub given: BTreeSet<String>,
    /// Of those, the ones that count.
    pub items: Vec<&'a Item>,
    /// The scores that say that the review is finished.
    pub done: Vec<&'a Score>,
    /// Reviewers disagree on the team's items, or on what one of them is.
    pub is_disputed: bool,
}

#[derive(Clone, Serialize)]
pub struct PlacedComment {
    pub text: String,
    /// Where it stands now or, if it is outdated, where it stood.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub code: Option<String>,
    /// It was written on an earlier hand-in, and what it is about is no longer there.
    pub outdated: bool,
    #[serde(skip)]
    pub subject: Subject,
    #[serde(skip)]
    pub placement: Placement,
}

impl Assessment<'_> {
    pub fn is_begun(&self) -> bool {
        !self.given.is_empty() || !self.done.is_empty() || self.is_disputed
    }

    pub fn is_done_for(&self, version: &Version) -> bool {
        let awaited = || version.report.iter().flat_map(Report::rules_for_a_person);
        let covers = |score: &&Score| {
            score.done == version.digest.clone().or(Some(String::new()))
                && awaited().all(|rule| score.rules.contains(&rule.name))
        };
        !self.is_disputed && self.done.iter().any(covers)
    }
}

impl Reviews {
    pub fn item(&self, id: &str) -> Option<&Item> {
        if let Value::Item(item) = self.settled(&Subject::item(id))? { Some(item) } else { None }
    }

    /// While reviewers disagree on its words, those that it had before.
    pub fn comment(&self, id: &str) -> Option<&str> {
        let subject = Subject::comment(id);
        if let Value::Comment(comment) = self.settled(&subject).or_else(|| self.last_agreed(&subject))? {
            Some(&comment.text)
        } else {
            None
        }
    }

    pub fn placement(&self, subject: &Subject) -> Option<&Placement> {
        if let Value::Placement(placement) = self.settled(subject)? { Some(placement) } else { None }
    }

    pub fn pair(&self, subject: &Subject) -> Option<PairRuling> {
        if let Value::Pair(ruling) = self.settled(subject)? { Some(*ruling) } else { None }
    }

    pub fn shares(&self) -> Option<&Shares> {
        if let Value::Shares(shares) = self.settled(&Subject::shares())? { Some(shares) } else { None }
    }

    /// `team` holds the key of each of its hand-ins.
    pub fn assessment(&self, team: &[String]) -> Assessment<'_> {
        let subjects: Vec<_> = team.iter().map(|person| Subject::score(person)).collect();
        let standing: Vec<_> = subjects.iter().flat_map(|subject| self.standing(subject)).collect();
        let scores = standing
            .iter()
            .map(|entry| if let Some(Value::Score(score)) = &entry.value { Some(score) } else { None });
        let given = scores.clone().map(|score| score.map(|score| score.items.clone()).unwrap_or_default());
        let given = given.reduce(|common, items| &common & &items).unwrap_or_default();
        let items: Vec<_> = given.iter().filter_map(|id| self.item(id)).collect();
        let is_disputed = self.sides(&subjects).len() > 1 || items.len() < given.len();
        Assessment {
            done: scores.flatten().filter(|score| score.done.is_some()).collect(),
            given,
            items,
            is_disputed,
        }
    }

    pub fn placements(&self, team: &[String]) -> Vec<(&Subject, &Placement)> {
        let subjects = team.iter().flat_map(|person| self.subjects_under(&Subject::placement(person, "")));
        subjects.filter_map(|subject| Some((subject, self.placement(subject)?))).collect()
    }

    /// Those on the whole work first, then by file and line, then the outdated.
    pub fn comments(&self, team: &[String], version: &Version) -> Vec<PlacedComment> {
        let placed = |(subject, placement): (&Subject, &Placement)| {
            let found = placement.at.as_ref().and_then(|anchor| anchor.follow(&version.files()));
            let then = placement.at.as_ref().map(|anchor| (&*anchor.file, anchor.line));
            let is_same_version = version.digest.as_deref().unwrap_or_default() == placement.version;
            let still_makes =
                |key: &String| version.report.iter().flat_map(mistakes::of).any(|made| made.key == *key);
            let holds = match placement.at {
                Some(_) => found.is_some(),
                None => is_same_version || placement.mistake.as_ref().is_some_and(still_makes),
            };
            let (file, line) = found.or(then).map(|(file, line)| (file.to_owned(), line)).unzip();
            Some(PlacedComment {
                text: self.comment(&placement.comment)?.into(),
                file,
                line,
                code: placement.at.as_ref().map(|anchor| anchor.text.clone()),
                outdated: !holds,
                subject: subject.clone(),
                placement: placement.clone(),
            })
        };
        let mut comments: Vec<_> = self.placements(team).into_iter().filter_map(placed).collect();
        comments.sort_by_key(|comment| (comment.outdated, comment.file.clone(), comment.line));
        comments
    }
}
