//! Who published each edition, when and why, and which marks that moved.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::Edition;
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

/// Who publishes, and why.
pub struct Signature {
    pub author: String,
    pub why: String,
}

pub(super) struct Entry<'e> {
    pub edition: &'e Edition,
    pub signature: &'e Signature,
    pub moved: &'e [Move],
    pub commit: &'e str,
    pub own_files: Option<&'e str>,
}

/// An edition that was made from the teacher's own files.
pub(super) struct FromShell {
    pub commit: String,
    /// Their digest.
    pub own_files: String,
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

/// [`Edition::digest_of`], for the latest edition. The server may not have taken that up yet.
pub fn latest_digest(db: &Connection, assignment: &str) -> Result<Option<String>> {
    let sql = "SELECT value FROM json_each((SELECT digests FROM editions ORDER BY number DESC LIMIT 1)) WHERE key = ?";
    db.one(sql, [assignment], |row| row.get(0))
}

pub(super) fn latest_commit(db: &Connection) -> Result<Option<String>> {
    db.one("SELECT git_commit FROM editions ORDER BY number DESC LIMIT 1", [], |row| row.get(0))
}

pub(super) fn last_from_shell(db: &Connection) -> Result<Option<FromShell>> {
    let sql =
        "SELECT git_commit, own_files FROM editions WHERE own_files IS NOT NULL ORDER BY number DESC LIMIT 1";
    db.one(sql, [], |row| Ok(FromShell { commit: row.get(0)?, own_files: row.get(1)? }))
}

impl Entry<'_> {
    pub fn add(&self, db: &Connection) -> Result<()> {
        let Self { edition, signature: Signature { author, why }, moved, commit, own_files } = self;
        let digests = Json(&edition.digests);
        let values =
            params![edition.number, Time::now(), author, why, Json(moved), digests, commit, own_files];
        db.run("INSERT INTO editions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}
