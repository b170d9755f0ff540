//! What staff and students decide about one person outside the desk: an extension, a typed mark, a presentation, a
//! declaration, asking for a review, or an appeal. At most one of each topic stands for each person.

use jiff::Timestamp;

use super::{LogEntry, Reviews, SubjectPath};
use crate::ruling::{Decision, Ruling};

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Extension,
    Mark,
    Excuse,
    Presentation,
    Declaration,
    Request,
    Appeal,
}

impl Topic {
    pub const ALL: [Self; 7] = [
        Self::Extension,
        Self::Mark,
        Self::Excuse,
        Self::Presentation,
        Self::Declaration,
        Self::Request,
        Self::Appeal,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Extension => "extension",
            Self::Mark => "mark",
            Self::Excuse => "excuse",
            Self::Presentation => "presentation",
            Self::Declaration => "declaration",
            Self::Request => "request",
            Self::Appeal => "appeal",
        }
    }

    /// `person` is a key.
    pub fn of(self, person: &str) -> SubjectPath {
        SubjectPath(format!("ruling/{person}/{}", self.name()))
    }

    fn holds_for_the_team(self) -> bool {
        matches!(self, Self::Extension | Self::Request | Self::Appeal)
    }
}

impl Reviews {
    /// Where copies disagree, the later word stands.
    pub fn ruling(&self, person: &str, topic: Topic) -> Option<(Ruling, &LogEntry)> {
        let entry = self.in_force(&topic.of(person)).into_iter().max_by_key(|entry| entry.time)?;
        Some((Ruling { author: entry.author.clone(), ..entry.ruling()?.clone() }, entry))
    }

    /// Their own, and those of their `teammates` that hold for a team. A request stands until its review is finished.
    pub(crate) fn personal_rulings(&self, person: &str, teammates: &[&str]) -> Vec<Ruling> {
        let own = Topic::ALL.into_iter().filter_map(|topic| self.ruling(person, topic));
        let shared = Topic::ALL.into_iter().filter(|topic| topic.holds_for_the_team());
        let shared = shared.flat_map(|topic| teammates.iter().filter_map(move |key| self.ruling(key, topic)));
        let without_note = |(ruling, _)| Ruling { note: String::new(), ..ruling };
        let team: Vec<_> = teammates.iter().chain([&person]).map(|key| key.to_string()).collect();
        let stands = |ruling: &Ruling| {
            !matches!(ruling.decision, Decision::Requested(_)) || self.open_request(&team).is_some()
        };
        own.map(|(ruling, _)| ruling).chain(shared.map(without_note)).filter(stands).collect()
    }

    /// Each time to which somebody's deadline was put off.
    pub(crate) fn extensions(&self) -> Vec<Timestamp> {
        let subjects = self.subjects_under(&SubjectPath("ruling/".into()));
        let entries = subjects.into_iter().flat_map(|subject| self.in_force(subject));
        entries.filter_map(|entry| entry.ruling()?.extension()).collect()
    }
}
