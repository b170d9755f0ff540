//! What happened to teams. No mark follows from it.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::db::{Json, Queries, Read, Time};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Formed,
    Left,
    Dissolved,
}

pub struct Change<'a> {
    pub kind: Kind,
    /// The name of whoever made it.
    pub author: &'a str,
    /// The team that was formed, left or dissolved.
    pub members: &'a [String],
    pub reason: &'a str,
}

pub struct Noted {
    pub time: Timestamp,
    pub kind: Kind,
    pub author: String,
    pub members: Vec<String>,
    pub reason: String,
}

pub fn note(db: &Connection, assignment: &str, change: &Change) -> Result<()> {
    let Change { kind, author, members, reason } = *change;
    let row = (assignment, Time::now(), Json(kind), author, Json(members), reason);
    db.run("INSERT INTO team_changes VALUES (?, ?, ?, ?, ?, ?)", row)?;
    for key in members {
        match kind {
            Kind::Formed => db.run("REPLACE INTO last_teams VALUES (?, ?)", (key, Json(members)))?,
            _ => db.run("DELETE FROM last_teams WHERE person = ? AND members = ?", (key, Json(members)))?,
        };
    }
    Ok(())
}

/// The newest first.
pub fn of(db: &Connection, assignment: &str) -> Result<Vec<Noted>> {
    let sql = "SELECT time, kind, author, members, reason FROM team_changes WHERE assignment = ? ORDER BY time DESC";
    db.all(sql, [assignment], noted)
}

fn noted(row: &Row) -> Read<Noted> {
    let (Time(time), Json(kind), author, Json(members), reason) = row.try_into()?;
    Ok(Noted { time, kind, author, members, reason })
}

/// Those of any team that this student was in.
pub fn about(db: &Connection, assignment: &str, key: &str) -> Result<Vec<Noted>> {
    let sql = "SELECT time, kind, author, members, reason FROM team_changes
        WHERE assignment = ? AND ? IN (SELECT value FROM json_each(members))";
    db.all(sql, [assignment, key], noted)
}

/// The one that they last formed, in any assignment, unless it broke up.
pub fn last_team(db: &Connection, key: &str) -> Result<Vec<String>> {
    let team = db.one("SELECT members FROM last_teams WHERE person = ?", [key], |row| row.get(0))?;
    Ok(team.map(|Json(team)| team).unwrap_or_default())
}
