//! What the reviews say of one team's work.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::progress::scores_of;
use super::{Comment, Item, LogEntry, PairRuling, Placement, Reviews, Score, Shares, SubjectPath, Value};
use crate::ruling::{Decision, Ruling};

pub struct Assessment<'a> {
    /// The ids of the items that were given. Where reviewers disagree, those that all of them gave.
    pub given: BTreeSet<String>,
    /// The scores that say that the review is finished.
    pub done: Vec<&'a Score>,
    /// Reviewers disagree on the team's items, on what one of them is, or on the points of a comment.
    pub is_disputed: bool,
}

impl Reviews {
    pub fn item(&self, id: &str) -> Option<&Item> {
        if let Value::Item(item) = self.settled(&SubjectPath::item(id))? { Some(item) } else { None }
    }

    /// The ids of all that there have been, in the rubric's order.
    pub fn item_ids(&self) -> Vec<&str> {
        let subjects = self.subjects_under(&SubjectPath::item(""));
        let mut ids: Vec<_> = subjects.into_iter().map(SubjectPath::id).collect();
        if let Some(Value::Order(order)) = self.settled(&SubjectPath::item_order()) {
            ids.sort_by_key(|id| order.iter().position(|placed| placed == id).unwrap_or(usize::MAX));
        }
        ids
    }

    /// While reviewers disagree on it, as it was before.
    pub fn comment(&self, id: &str) -> Option<&Comment> {
        let subject = SubjectPath::comment(id);
        let value = self.settled(&subject).or_else(|| self.last_agreed(&subject))?;
        if let Value::Comment(comment) = value { Some(comment) } else { None }
    }

    pub fn placement(&self, subject: &SubjectPath) -> Option<&Placement> {
        if let Value::Placement(placement) = self.settled(subject)? { Some(placement) } else { None }
    }

    pub fn pair(&self, subject: &SubjectPath) -> Option<PairRuling> {
        if let Value::Pair(ruling) = self.settled(subject)? { Some(*ruling) } else { None }
    }

    pub fn shares(&self) -> Option<&Shares> {
        if let Value::Shares(shares) = self.settled(&SubjectPath::shares())? { Some(shares) } else { None }
    }

    /// The scores that give an item, or the placements of a comment, even those that are in dispute.
    pub fn uses_of(&self, used: &SubjectPath) -> impl Iterator<Item = (&SubjectPath, &LogEntry)> {
        let (kind, id) = (used.kind(), used.id());
        let users = self.subjects().filter(move |subject| {
            matches!((kind, subject.kind()), ("item", "score") | ("comment", "placement"))
        });
        let entries =
            users.flat_map(|subject| self.in_force(subject).into_iter().map(move |entry| (subject, entry)));
        entries.filter(move |(_, entry)| match &entry.value {
            Some(Value::Score(score)) => score.items.contains(id),
            Some(Value::Placement(placement)) => placement.comment == id,
            _ => false,
        })
    }

    /// The action since which the team's score has been such.
    pub fn scored_so(&self, team: &[String], is_so: impl Fn(&Score) -> bool) -> Option<&LogEntry> {
        let holds = |value: &Value| matches!(value, Value::Score(score) if is_so(score));
        team.iter().find_map(|person| self.origin(&SubjectPath::score(person), holds))
    }

    /// Who placed a comment, and who has changed it since, if someone else has.
    pub fn authors_of(&self, placement: &SubjectPath) -> Option<(&LogEntry, Option<&LogEntry>)> {
        let placed = *self.in_force(placement).first()?;
        let subject = SubjectPath::comment(&self.placement(placement)?.comment);
        let is_edit = |entry: &&LogEntry| {
            !entry.replaces.is_empty() && entry.time > placed.time && entry.author != placed.author
        };
        let edit = self.sides(&[subject]).into_iter().exactly_one().ok().filter(is_edit);
        Some((placed, edit))
    }

    fn are_points_disputed(&self, comment: &str) -> bool {
        let points = |entry: &LogEntry| match &entry.value {
            Some(Value::Comment(comment)) => (comment.cost, comment.rule.clone()),
            _ => (None, None),
        };
        !self.sides(&[SubjectPath::comment(comment)]).into_iter().map(points).all_equal()
    }

    /// `team` holds the key of each of its hand-ins.
    pub fn assessment(&self, team: &[String]) -> Assessment<'_> {
        let subjects = scores_of(team);
        let entries: Vec<_> = subjects.iter().flat_map(|subject| self.in_force(subject)).collect();
        let scores = entries.iter().map(|entry| entry.score());
        let given = scores.clone().map(|score| score.map(|score| score.items.clone()).unwrap_or_default());
        let given = given.reduce(|common, items| &common & &items).unwrap_or_default();
        let is_disputed = self.sides(&subjects).len() > 1
            || given.iter().any(|id| self.item(id).is_none())
            || self
                .placements(team)
                .iter()
                .any(|(_, placement)| self.are_points_disputed(&placement.comment));
        let done = scores.flatten().filter(|score| score.done.is_some()).collect();
        Assessment { given, done, is_disputed }
    }

    pub fn placements(&self, team: &[String]) -> Vec<(&SubjectPath, &Placement)> {
        let subjects =
            team.iter().flat_map(|person| self.subjects_under(&SubjectPath::placement(person, "")));
        subjects.filter_map(|subject| Some((subject, self.placement(subject)?))).collect()
    }

    /// The doubts that are settled for this person, or for the class.
    pub(crate) fn settlements(&self, person: &str) -> Vec<Ruling> {
        let prefixes = [SubjectPath::doubts_of(person), SubjectPath::doubts_of_class()];
        let subjects = prefixes.iter().flat_map(|prefix| self.subjects_under(prefix));
        let ruling = |subject: &SubjectPath| {
            self.settled(subject)?;
            Some(Ruling::by(&self.in_force(subject).first()?.author, Decision::Settled(subject.clone())))
        };
        subjects.filter_map(ruling).collect()
    }

    /// All that stands on the team's work.
    pub(crate) fn rulings(&self, team: &[String]) -> Vec<Ruling> {
        let by = |entry: Option<&LogEntry>, decision| {
            Ruling::by(entry.map_or("", |entry| &entry.author), decision)
        };
        let Assessment { given, done, is_disputed } = self.assessment(team);
        let item = |id: &String| {
            let item = Decision::Item(self.item(id)?.clone());
            Some(by(self.scored_so(team, |score| score.items.contains(id)), item))
        };
        let review = |score: &Score| {
            by(self.scored_so(team, |other| other.done == score.done), Decision::Reviewed(score.clone()))
        };
        let comment = |(subject, placement): (&SubjectPath, &Placement)| {
            let (comment, (placed, edit)) = (self.comment(&placement.comment)?, self.authors_of(subject)?);
            let decision = Decision::Comment(subject.clone(), placement.clone(), comment.clone());
            Some(Ruling { note: comment.text.clone(), ..by(edit.or(Some(placed)), decision) })
        };
        let mut rulings: Vec<_> = given.iter().filter_map(item).collect();
        rulings.extend(done.into_iter().map(review));
        rulings.extend(is_disputed.then(|| by(None, Decision::Disagreement)));
        rulings.extend(self.placements(team).into_iter().filter_map(comment));
        rulings
    }
}
