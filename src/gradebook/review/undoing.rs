//! What one reviewer may undo, or do again.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{Changes, LogEntry, Reviews, SubjectPath, Value};

/// Extensions, typed marks and answers to doubts are not made at the desk, so it does not take them back.
const NOT_OF_THE_DESK: [&str; 2] = ["ruling", "doubt"];

/// An action, without its values.
pub struct Step {
    pub id: String,
    pub subjects: Vec<SubjectPath>,
    pub(super) time: Timestamp,
    pub(super) undoes: Option<String>,
    pub(super) redoes: Option<String>,
}

impl Reviews {
    /// The latest first.
    fn steps_of(&self, author: &str) -> impl Iterator<Item = &Step> {
        let steps = self.steps.get(author).into_iter().flatten().rev();
        steps.filter(|step| step.subjects.iter().all(|subject| !NOT_OF_THE_DESK.contains(&subject.kind())))
    }

    /// The author's latest action that is not undone.
    pub fn to_undo(&self, author: &str) -> Option<&Step> {
        self.steps_of(author).find(|step| step.undoes.is_none() && !self.is_undone(&step.id))
    }

    /// What the author undid last, if they have done nothing new since, and it would overwrite nobody.
    pub fn to_redo(&self, author: &str) -> Option<&Step> {
        let recent =
            || self.steps_of(author).take_while(|step| step.undoes.is_some() || step.redoes.is_some());
        let redone: HashSet<_> = recent().filter_map(|step| step.redoes.as_ref()).collect();
        let undone = recent().filter_map(|step| step.undoes.as_ref()).filter(|id| !redone.contains(id));
        let mut steps = undone.filter_map(|id| self.steps_of(author).find(|step| step.id == *id));
        steps.find(|step| self.can_redo(step))
    }

    fn can_redo(&self, step: &Step) -> bool {
        let is_as_before = |(subject, entry): (&SubjectPath, &LogEntry)| {
            let (now, before) = (values(self.in_force(subject)), values(self.replaced_by(subject, entry)));
            now.iter().all(|value| before.contains(value)) && before.iter().all(|value| now.contains(value))
        };
        let mut lacking = self
            .entries_of(step)
            .filter(|(subject, entry)| !self.stands(subject, entry.value.as_ref()))
            .peekable();
        lacking.peek().is_some() && lacking.all(is_as_before)
    }

    pub fn entries_of<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = (&'a SubjectPath, &'a LogEntry)> {
        let entry = |subject| self.history(subject).iter().find(|entry| entry.action == step.id);
        step.subjects.iter().filter_map(move |subject| Some((subject, entry(subject)?)))
    }

    /// The items and comments that `step` made, and that others have since given to someone. An undo leaves them.
    pub fn made_by_and_in_use(&self, step: &Step) -> Changes {
        let is_used = |subject: &SubjectPath| self.uses_of(subject).any(|(_, entry)| entry.action != step.id);
        let is_made = |(subject, entry): &(&SubjectPath, &LogEntry)| {
            entry.replaces.is_empty() && self.stands(subject, entry.value.as_ref())
        };
        let kept = self.entries_of(step).filter(is_made).filter(|(subject, _)| is_used(subject));
        kept.map(|(subject, entry)| (subject.clone(), entry.value.clone())).collect()
    }
}

fn values(entries: Vec<&LogEntry>) -> Vec<&Value> {
    entries.into_iter().filter_map(|entry| entry.value.as_ref()).collect()
}
