//! The work that waits for a person, as the journals have it. A team has one ticket for each assignment.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, Weak};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::app::{App, Current};
use base::parallel::lock;
use gradebook::results::LiveAssignment;
use gradebook::review::Reviews;
use gradebook::{Awaited, Pending, ReviewState};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Requested,
    /// Other files count than those that were reviewed.
    Changed,
    /// Its reviews disagree, as when two who had been reviewed form a team.
    Disputed,
    Reopened,
    /// An appeal, or an answer to a comment, has no reply.
    Message,
}

pub struct Ticket {
    pub assignment: String,
    /// Their keys.
    pub team: Vec<String>,
    /// The time of the oldest of its reasons.
    pub since: Timestamp,
    pub reasons: Vec<Reason>,
    /// Who reopened its review, and when.
    pub reopened: Option<(String, Timestamp)>,
}

/// By assignment, so that a student's place costs no look at the whole class.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<String, Known>>);

struct Known {
    current: Weak<Current>,
    /// How many the journal had.
    actions: usize,
    tickets: Vec<Arc<Ticket>>,
}

impl Ticket {
    pub fn is_of(&self, assignment: &str, person: &str) -> bool {
        self.assignment == assignment && self.team.iter().any(|member| member == person)
    }

    pub fn needs_the_desk(&self) -> bool {
        self.reasons.iter().any(|reason| *reason != Reason::Message)
    }
}

/// The oldest first.
pub fn all(app: &App) -> Result<Vec<Arc<Ticket>>> {
    let (mut cache, current, mut all) = (lock(&app.requests.tickets.0), app.current(), Vec::new());
    for live in &current.live.assignments {
        let (name, actions) =
            (&live.folder.name, app.journals.read(&live.folder, |reviews| Ok(reviews.count()))?);
        let is_fresh =
            |known: &Known| known.actions == actions && known.current.as_ptr() == Arc::as_ptr(&current);
        if !cache.get(name).is_some_and(is_fresh) {
            let tickets = read(app, &current, live)?;
            cache.insert(name.clone(), Known { current: Arc::downgrade(&current), actions, tickets });
        }
        all.extend_from_slice(&cache[name].tickets);
    }
    all.sort_by_key(|ticket| ticket.since);
    Ok(all)
}

fn read(app: &App, current: &Current, live: &LiveAssignment) -> Result<Vec<Arc<Ticket>>> {
    let is_outdated = |own: &&Pending| {
        own.awaits.contains(&Awaited::Review)
            && matches!(own.review_state, ReviewState::Changed | ReviewState::Disputed)
    };
    let outdated = live.pending.iter().filter(is_outdated).filter(|_| live.policy.is_served);
    let outdated: HashMap<_, _> = outdated.map(|own| (&own.person, own)).collect();
    let waiting = app.journals.read(&live.folder, |reviews| Ok(reviews.people_who_wait()))?;
    let people = waiting.iter().chain(outdated.keys().copied()).filter(|key| live.has(key));
    let teams: BTreeSet<_> = people.map(|key| app.teams.of(current, live, key)).collect::<Result<_>>()?;
    app.journals.read(&live.folder, |reviews| {
        let ticket = |team: Vec<String>| {
            let pending = team.iter().find_map(|key| outdated.get(key).copied());
            ticket_of(live, team, pending, reviews).map(Arc::new)
        };
        Ok(teams.into_iter().filter_map(ticket).collect())
    })
}

fn ticket_of(
    live: &LiveAssignment,
    team: Vec<String>,
    pending: Option<&Pending>,
    reviews: &Reviews,
) -> Option<Ticket> {
    let reopening = reviews.reopening(&team).filter(|_| live.policy.is_served);
    let reasons = [
        reviews.open_request(&team).map(|request| (Reason::Requested, request.since)),
        pending.and_then(|pending| still_outdated(pending, &team, reviews)),
        reopening.map(|entry| (Reason::Reopened, entry.time)),
        reviews.open_appeal(&team).map(|since| (Reason::Message, since)),
    ];
    let (reasons, times): (Vec<_>, Vec<_>) = reasons.into_iter().flatten().unzip();
    let (since, reopened) =
        (times.into_iter().min()?, reopening.map(|entry| (entry.author.clone(), entry.time)));
    Some(Ticket { assignment: live.folder.name.clone(), team, since, reasons, reopened })
}

/// `pending` is as old as the results folder, and the desk may have seen to it since.
fn still_outdated(pending: &Pending, team: &[String], reviews: &Reviews) -> Option<(Reason, Timestamp)> {
    let (reason, stands) = match pending.review_state {
        ReviewState::Disputed => (Reason::Disputed, reviews.assessment(team).is_disputed),
        _ => (
            Reason::Changed,
            reviews.last_finish(team).map(|finish| finish.version) != pending.version.as_deref(),
        ),
    };
    stands.then_some((reason, pending.submitted?))
}
