//! What staff and students decide about one person outside the desk: an extension, a typed mark, a presentation, a
//! declaration, or asking for a review. The journal holds at most one of each topic for each person.

use jiff::Timestamp;

use super::{LogEntry, Reviews, SubjectPath, Value};
use crate::ruling::{Decision, Ruling};

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Extension,
    Mark,
    Excuse,
    Presentation,
    Declaration,
    Request,
}

impl Topic {
    pub const ALL: [Self; 6] =
        [Self::Extension, Self::Mark, Self::Excuse, Self::Presentation, Self::Declaration, Self::Request];

    pub fn name(self) -> &'static str {
        match self {
            Self::Extension => "extension",
            Self::Mark => "mark",
            Self::Excuse => "excuse",
            Self::Presentation => "presentation",
            Self::Declaration => "declaration",
            Self::Request => "request",
        }
    }

    /// `person` is a key.
    pub fn of(self, person: &str) -> SubjectPath {
        SubjectPath(format!("ruling/{person}/{}", self.name()))
    }

    fn holds_for_the_team(self) -> bool {
        matches!(self, Self::Extension | Self::Request)
    }
}

impl Reviews {
    /// Where copies disagree, the later word stands.
    pub fn ruling(&self, person: &str, topic: Topic) -> Option<(Ruling, &LogEntry)> {
        let entry = self.in_force(&topic.of(person)).into_iter().max_by_key(|entry| entry.time)?;
        let Some(Value::Ruling(ruling)) = &entry.value else { return None };
        Some((Ruling { author: entry.author.clone(), ..*ruling.clone() }, entry))
    }

    /// Their own, and those of their `teammates` that hold for a team.
    pub(crate) fn personal_rulings(&self, person: &str, teammates: &[&str]) -> Vec<Ruling> {
        let own = Topic::ALL.into_iter().filter_map(|topic| self.ruling(person, topic));
        let shared = Topic::ALL.into_iter().filter(|topic| topic.holds_for_the_team());
        let shared = shared.flat_map(|topic| teammates.iter().filter_map(move |key| self.ruling(key, topic)));
        let without_note = |(ruling, _)| Ruling { note: String::new(), ..ruling };
        own.map(|(ruling, _)| ruling).chain(shared.map(without_note)).collect()
    }

    /// The receipt of the submission that this team last asked a person to read, if any.
    pub fn requested(&self, team: &[String]) -> Vec<String> {
        let requests = team.iter().filter_map(|person| self.ruling(person, Topic::Request));
        match requests.max_by_key(|(_, entry)| entry.time).map(|(ruling, _)| ruling.decision) {
            Some(Decision::Requested(receipt)) => vec![receipt],
            _ => Vec::new(),
        }
    }

    /// [`Self::rulings`], as the students may see them: none until a review is finished.
    pub(crate) fn finished_rulings(&self, team: &[String]) -> Vec<Ruling> {
        let rulings = self.rulings(team);
        let is_finished = rulings.iter().any(|ruling| matches!(ruling.decision, Decision::Reviewed(_)));
        if is_finished { rulings } else { Vec::new() }
    }

    /// Each time to which somebody's deadline was put off.
    pub(crate) fn extensions(&self) -> Vec<Timestamp> {
        let subjects = self.subjects_under(&SubjectPath("ruling/".into()));
        let entries = subjects.into_iter().flat_map(|subject| self.in_force(subject));
        let until = |entry: &LogEntry| match &entry.value {
            Some(Value::Ruling(ruling)) => ruling.extension(),
            _ => None,
        };
        entries.filter_map(until).collect()
    }
}
