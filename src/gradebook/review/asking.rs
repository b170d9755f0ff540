//! What students ask of a person: a review, and the messages of an appeal. The journal's history is their record.

use itertools::Itertools;
use jiff::Timestamp;

use super::{LogEntry, Reviews, SubjectPath, Topic};
use crate::ruling::{Decision, Ruling};

/// A ruling, with who made it and when.
pub type Said<'r> = (&'r Ruling, &'r LogEntry);

/// A team's one request, from when it asks until a review is finished.
pub struct Request<'r> {
    /// When it first asked.
    pub since: Timestamp,
    /// Of the submission that it last named.
    pub receipt: &'r str,
    /// Each time that it asked, the oldest first. A note is a question.
    pub asked: Vec<Said<'r>>,
}

fn said(entry: &LogEntry) -> Option<Said<'_>> {
    Some((entry.ruling()?, entry))
}

impl Reviews {
    pub fn open_request(&self, team: &[String]) -> Option<Request<'_>> {
        let timelines = team.iter().map(|person| self.timeline(&[Topic::Request.of(person)]));
        let not_withdrawn = timelines.flat_map(|timeline| timeline.into_iter().rev().map_while(said));
        let mut asked = not_withdrawn.unique_by(|(_, entry)| &entry.action).collect_vec();
        if let Some(finish) = self.last_finish(team) {
            asked.retain(|(_, entry)| entry.time > finish.entry.time);
        }
        asked.sort_by_key(|(_, entry)| entry.time);
        let Decision::Requested(receipt) = &asked.last()?.0.decision else { return None };
        Some(Request { since: asked[0].1.time, receipt, asked })
    }

    /// Each time that any of the team asked for a review, whatever came of it.
    pub fn all_requests(&self, team: &[String]) -> Vec<Said<'_>> {
        let subjects = team.iter().map(|person| Topic::Request.of(person)).collect_vec();
        self.timeline(&subjects).into_iter().filter_map(said).collect()
    }

    /// That student's appeals and answers to comments, and the replies, the oldest first.
    pub fn conversation(&self, person: &str) -> Vec<Said<'_>> {
        self.timeline(&[Topic::Appeal.of(person)]).into_iter().filter_map(said).collect()
    }

    /// The keys of all who have an open request, a message with no reply, or a review that is reopened.
    pub fn people_who_wait(&self) -> Vec<String> {
        let subjects = self.subjects().filter(|subject| ["ruling", "score"].contains(&subject.kind()));
        let keys = subjects.flat_map(SubjectPath::people).unique().map(String::from);
        let waits = |key: &String| {
            let alone = std::slice::from_ref(key);
            self.open_request(alone).is_some()
                || self.open_appeal(alone).is_some()
                || self.reopening(alone).is_some()
        };
        keys.filter(waits).collect()
    }

    /// The time of the oldest message of the team's that has no reply.
    pub fn open_appeal(&self, team: &[String]) -> Option<Timestamp> {
        let latest_first = team.iter().map(|person| self.conversation(person).into_iter().rev());
        let unanswered = latest_first.flat_map(|all| all.take_while(|(ruling, _)| ruling.awaits_reply()));
        unanswered.map(|(_, entry)| entry.time).min()
    }
}
