//! Who holds each ticket.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::tickets::{self, Ticket};
use crate::app::App;
use crate::db::{Queries, Time};
use crate::limits::LONGEST_IDLE_CLAIM;

pub struct Queued {
    pub ticket: Arc<Ticket>,
    pub holder: Option<String>,
}

struct Claim {
    /// `None` once it is given back.
    holder: Option<String>,
    taken: Timestamp,
}

/// What was last active before this is abandoned.
pub fn oldest_activity() -> Time {
    Time(Timestamp::now() - LONGEST_IDLE_CLAIM)
}

/// The oldest first.
pub fn queue(app: &App) -> Result<Vec<Queued>> {
    let sql = "SELECT assignment, person, holder, taken FROM claims WHERE active > ?";
    let claims = app.db().read(|db| {
        db.all(sql, [oldest_activity()], |row| {
            Ok(((row.get(0)?, row.get(1)?), Claim { holder: row.get(2)?, taken: row.get::<_, Time>(3)?.0 }))
        })
    })?;
    let claims = HashMap::from_iter(claims);
    Ok(tickets::all(app)?
        .into_iter()
        .map(|ticket| Queued { holder: holder_of(&ticket, &claims), ticket })
        .collect())
}

pub fn find(app: &App, assignment: &str, person: &str) -> Result<Option<Queued>> {
    Ok(queue(app)?.into_iter().find(|own| own.ticket.is_of(assignment, person)))
}

/// A claim from before the ticket was on an earlier one. Whoever reopens a review has it without a claim.
fn holder_of(ticket: &Ticket, claims: &HashMap<(String, String), Claim>) -> Option<String> {
    let theirs =
        ticket.team.iter().filter_map(|person| claims.get(&(ticket.assignment.clone(), person.clone())));
    match theirs.filter(|claim| claim.taken >= ticket.since).max_by_key(|claim| claim.taken) {
        Some(claim) => claim.holder.clone(),
        None => {
            ticket.reopened.clone().filter(|(_, time)| *time > oldest_activity().0).map(|(author, _)| author)
        }
    }
}

/// With no holder, it is given back. The caller has the turn. Each member has the claim, so one who leaves takes it along.
pub fn set(app: &App, ticket: &Ticket, holder: Option<&str>) -> Result<()> {
    let (sql, now) = ("REPLACE INTO claims VALUES (?1, ?2, ?3, ?4, ?5)", Timestamp::now());
    // A copy of the journal from another machine may have a later clock.
    let taken = now.max(ticket.since);
    app.db().write(|db| {
        let save = |person| {
            db.run(sql, params![ticket.assignment, person, holder, Time(taken), Time(now)]).map(drop)
        };
        ticket.team.iter().try_for_each(save)
    })
}

/// What they hold stays theirs for longer. What has returned to its queue does not come back.
pub fn note_activity(app: &App, holder: &str) -> Result<()> {
    let statements = [
        "UPDATE claims SET active = ?1 WHERE active > ?2 AND holder = ?3",
        "UPDATE presentations SET active = ?1 WHERE ended IS NULL AND active > ?2 AND caller = ?3",
    ];
    app.db().write_quickly(|db| {
        statements
            .into_iter()
            .try_for_each(|sql| db.run(sql, params![Time::now(), oldest_activity(), holder]).map(drop))
    })
}
