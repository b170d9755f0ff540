//! Who may change their team, and which teams may be formed.

use anyhow::Result;
use axum::http::StatusCode;

use crate::http::Refusal;
use crate::marks::{Enrolled, Given};
use crate::submissions::{store, used_attempts};
use base::messages::Message;

/// Why this student's team is not theirs to change now.
#[derive(Clone, Copy, PartialEq)]
pub enum Barred {
    NoTeams,
    ByRoster,
    Closed,
}

impl Barred {
    fn message(self) -> Message {
        match self {
            Self::NoTeams => say!("teaming.no-teams"),
            Self::ByRoster => say!("teaming.fixed"),
            Self::Closed => say!("teaming.closed"),
        }
    }
}

pub fn barred(
    Enrolled { app, current, person, now, .. }: &Enrolled,
    given: &Given,
) -> Result<Option<Barred>> {
    let theirs = current.edition.term.given_to(person.section.as_deref());
    let is_theirs = given.is_served() && theirs.iter().any(|own| own.name == given.name());
    let Some(live) = given.live.filter(|_| is_theirs) else { return Ok(Some(Barred::NoTeams)) };
    if app.teams.is_fixed(current, live, &person.key)? {
        return Ok(Some(Barred::ByRoster));
    }
    if !given.rules.serving.has_teams {
        return Ok(Some(Barred::NoTeams));
    }
    // Not the team's window, or one could hand in under a teammate's extension and then leave with that work.
    let window = app.journals.read(&live.folder, |reviews| Ok(live.own_window(person, reviews)))?;
    // After the deadline, joining would pass for handing in on time.
    Ok(window.deadline.is_some_and(|deadline| deadline < *now).then_some(Barred::Closed))
}

pub fn require_free(student: &Enrolled, given: &Given) -> Result<(), Refusal> {
    barred(student, given)?.map_or(Ok(()), |barred| Err(Refusal::forbidden(barred.message())))
}

/// Runs `check` on another student's place in the same assignment. `None` if they have none.
fn as_other<T>(
    student: &Enrolled,
    given: &Given,
    key: &str,
    check: impl FnOnce(&Enrolled, &Given) -> Result<T>,
) -> Result<Option<T>, Refusal> {
    let Ok(other) = Enrolled::new(&student.app, key) else { return Ok(None) };
    match other.given(given.name()) {
        Ok(theirs) if theirs.name() == given.name() => Ok(Some(check(&other, &theirs)?)),
        Err(refusal) if refusal.status != StatusCode::NOT_FOUND => Err(refusal),
        _ => Ok(None),
    }
}

/// Leaving moves the marks of those who stay, so the deadline must not have passed for any of them.
pub fn is_closed_for_a_teammate(student: &Enrolled, given: &Given) -> Result<bool, Refusal> {
    for key in given.team.iter().filter(|key| **key != student.person.key) {
        if as_other(student, given, key, barred)? == Some(Some(Barred::Closed)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `student`, and the others who have `agreed`, may be in `team`. Nothing is asked about those who have not
/// agreed, so no refusal tells of them.
pub fn require_fit(
    student: &Enrolled,
    given: &Given,
    agreed: &[String],
    team: &[String],
) -> Result<(), Refusal> {
    let is_within = |keys: &[String]| keys.iter().all(|key| team.contains(key));
    require_free(student, given)?;
    if !is_within(&given.team) {
        return Err(Refusal::conflict(say!("teaming.leave-first")));
    }
    let can_join = |other: &Enrolled, theirs: &Given| {
        Ok(barred(other, theirs)?.is_none()
            && is_within(&theirs.team)
            && team.len() <= theirs.rules.team_size)
    };
    for key in agreed {
        if as_other(student, given, key, can_join)? != Some(true) {
            return Err(Refusal::conflict(say!("teaming.no-longer")));
        }
    }
    let work = student.app.db().read(|db| store::of_team(db, given.name(), agreed))?;
    if let Some(shared) = work.iter().map(|own| &own.receipt.authors).find(|authors| !is_within(authors)) {
        return Err(Refusal::conflict(match shared.contains(&student.person.key) {
            true => say!("teaming.own-joint-work"),
            false => say!("teaming.others-joint-work"),
        }));
    }
    // Else members could each use all the attempts, and then pool them.
    match given.rules.serving.attempts.filter(|attempts| attempts.within.is_none()) {
        Some(attempts) if used_attempts(&work, attempts, student.now).len() > attempts.most => {
            Err(Refusal::conflict(say!("teaming.too-many-attempts", most = attempts.most)))
        }
        _ => Ok(()),
    }
}
