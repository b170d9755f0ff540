//! What the reviews say of one team's work.

use std::collections::BTreeSet;

use super::{Item, PairRuling, Placement, Reviews, Score, Shares, SubjectPath, Value};
use crate::ruling::{Decision, Ruling};

pub struct Assessment<'a> {
    /// The ids of the items that were given. Where reviewers disagree, those that all of them gave.
    pub given: BTreeSet<String>,
    /// The scores that say that the review is finished.
    pub done: Vec<&'a Score>,
    /// Reviewers disagree on the team's items, or on what one of them is.
    pub is_disputed: bool,
}

impl Reviews {
    pub fn item(&self, id: &str) -> Option<&Item> {
        if let Value::Item(item) = self.settled(&SubjectPath::item(id))? { Some(item) } else { None }
    }

    /// While reviewers disagree on its words, those that it had before.
    pub fn comment(&self, id: &str) -> Option<&str> {
        let subject = SubjectPath::comment(id);
        let value = self.settled(&subject).or_else(|| self.last_agreed(&subject))?;
        if let Value::Comment(comment) = value { Some(&comment.text) } else { None }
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

    /// `team` holds the key of each of its hand-ins.
    pub fn assessment(&self, team: &[String]) -> Assessment<'_> {
        let subjects: Vec<_> = team.iter().map(|person| SubjectPath::score(person)).collect();
        let entries: Vec<_> = subjects.iter().flat_map(|subject| self.in_force(subject)).collect();
        let values = entries.iter().map(|entry| &entry.value);
        let scores =
            values.map(|value| if let Some(Value::Score(score)) = value { Some(score) } else { None });
        let given = scores.clone().map(|score| score.map(|score| score.items.clone()).unwrap_or_default());
        let given = given.reduce(|common, items| &common & &items).unwrap_or_default();
        let is_disputed = self.sides(&subjects).len() > 1 || given.iter().any(|id| self.item(id).is_none());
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
        let author_of = |subject: &SubjectPath| self.in_force(subject).first().map(|entry| &*entry.author);
        let scorer =
            team.iter().find_map(|person| author_of(&SubjectPath::score(person))).unwrap_or_default();
        let Assessment { given, done, is_disputed } = self.assessment(team);
        let items = given.iter().filter_map(|id| self.item(id)).cloned().map(Decision::Item);
        let reviews = done.into_iter().cloned().map(Decision::Reviewed);
        let decisions = items.chain(reviews).chain(is_disputed.then_some(Decision::Disagreement));
        let comment = |(subject, placement): (&SubjectPath, &Placement)| {
            let ruling =
                Ruling::by(author_of(subject)?, Decision::Comment(subject.clone(), placement.clone()));
            Some(Ruling { note: self.comment(&placement.comment)?.into(), ..ruling })
        };
        let comments = self.placements(team).into_iter().filter_map(comment);
        decisions.map(|decision| Ruling::by(scorer, decision)).chain(comments).collect()
    }
}
