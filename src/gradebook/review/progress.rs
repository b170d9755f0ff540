//! When a team's review was finished or reopened, and what it held at an earlier time.

use jiff::Timestamp;

use super::{LogEntry, Reviews, SubjectPath};
use crate::ruling::{Decision, Ruling};

/// The action that finished a review.
pub struct Finish<'r> {
    pub entry: &'r LogEntry,
    /// Of the submission that was read.
    pub version: &'r str,
}

pub(super) fn scores_of(team: &[String]) -> Vec<SubjectPath> {
    team.iter().map(|person| SubjectPath::score(person)).collect()
}

impl Reviews {
    /// Mending a review that stays finished is no finish.
    pub fn last_finish(&self, team: &[String]) -> Option<Finish<'_>> {
        let timeline = self.timeline(&scores_of(team));
        timeline.iter().rev().find_map(|entry| {
            let score = entry.score()?;
            let replaced = timeline.iter().filter(|earlier| entry.replaces.contains(&earlier.action));
            let was_finished = replaced
                .filter_map(|earlier| earlier.score())
                .any(|earlier| earlier.done == score.done && earlier.rules == score.rules);
            let version = score.done.as_deref().filter(|_| !was_finished)?;
            Some(Finish { entry, version })
        })
    }

    /// The action that reopened a finished review, unless that is finished again.
    pub fn reopening(&self, team: &[String]) -> Option<&LogEntry> {
        let finished = self.last_finish(team).filter(|_| self.assessment(team).done.is_empty())?.entry.time;
        let is_open = |entry: &LogEntry| entry.score().is_none_or(|score| score.done.is_none());
        self.timeline(&scores_of(team)).into_iter().find(|entry| entry.time > finished && is_open(entry))
    }

    /// Whether anyone has scored this team's work since then, or commented on it. A comment for all who made one
    /// mistake is no reading of their work.
    pub fn is_read_since(&self, team: &[String], time: Timestamp) -> bool {
        let own = self.placements(team).into_iter().filter(|(_, placement)| placement.mistake.is_none());
        let subjects = [scores_of(team), own.map(|(subject, _)| subject.clone()).collect()].concat();
        self.timeline(&subjects).last().is_some_and(|entry| entry.time > time)
    }

    /// [`Self::rulings`] as the last finished review left them. Later changes are a part of it up to the first of the
    /// `breaks`, from which on they may be a part of the next.
    pub fn finished_rulings(&self, team: &[String], breaks: &[Timestamp]) -> Vec<Ruling> {
        let Some(finish) = self.last_finish(team) else { return Vec::new() };
        let reopened = self.reopening(team).map(|entry| entry.time - jiff::SignedDuration::from_nanos(1));
        let first_break = breaks.iter().copied().chain(reopened).min();
        let end = first_break.unwrap_or(finish.entry.time).max(finish.entry.time);
        let placements = team.iter().flat_map(|key| self.subjects_under(&SubjectPath::placement(key, "")));
        let subjects = placements.cloned().chain(scores_of(team)).collect();
        let mut rulings = self.until(end, subjects).rulings(team);
        rulings.retain(|ruling| ruling.decision != Decision::Disagreement);
        rulings
    }
}
