//! Who published each edition, when and why, and which marks that moved.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::Serialize;

use crate::db::{Json, Queries, Time};
use gradebook::results::Move;

#[derive(Serialize)]
pub struct Publishing {
    pub number: i64,
    pub time: Timestamp,
    /// A teacher's name, or the user who ran the command.
    pub author: String,
    /// It may be empty.
    pub why: String,
}

/// The newest first.
pub fn history(db: &Connection) -> Result<Vec<Publishing>> {
    db.all("SELECT number, published, author, why FROM editions ORDER BY number DESC", [], |row| {
        let (number, Time(time), author, why) = row.try_into()?;
        Ok(Publishing { number, time, author, why })
    })
}

/// The marks that an edition moved, as its preview told them.
pub fn moved_by(db: &Connection, number: i64) -> Result<Vec<Move>> {
    let moved = db.one("SELECT moved FROM editions WHERE number = ?", [number], |row| row.get(0))?;
    Ok(moved.map(|Json(moved)| moved).unwrap_or_default())
}

pub fn latest_number(db: &Connection) -> Result<Option<i64>> {
    Ok(db.one("SELECT max(number) FROM editions", [], |row| row.get(0))?.flatten())
}

pub(super) fn add(db: &Connection, number: i64, author: &str, why: &str, moved: &[Move]) -> Result<()> {
    let values = params![number, Time::now(), author, why, Json(moved)];
    db.run("INSERT INTO editions VALUES (?, ?, ?, ?, ?)", values).map(drop)
}
