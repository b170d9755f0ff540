//! The letters that wait, and those that were sent or given up.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::accounts::account::Entry;
use crate::db::{Json, Queries, Read, Time};
use base::messages::Lang;

const BETWEEN_RESETS: SignedDuration = SignedDuration::from_mins(5);
const RESETS_IN_A_DAY: u32 = 5;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Invitation,
    Forgotten,
    Review,
}

pub struct Letter {
    pub id: i64,
    pub account: String,
    pub kind: Kind,
    pub assignment: String,
    pub lang: Option<Lang>,
    pub created: Timestamp,
    pub is_due: bool,
    pub failures: u32,
    pub trouble: Option<String>,
}

fn read(row: &Row) -> Read<Letter> {
    Ok(Letter {
        id: row.get("id")?,
        account: row.get("account")?,
        kind: row.get::<_, Json<_>>("kind")?.0,
        assignment: row.get::<_, Option<String>>("assignment")?.unwrap_or_default(),
        lang: row.get::<_, Option<Json<_>>>("lang")?.map(|Json(lang)| lang),
        created: row.get::<_, Time>("created")?.0,
        is_due: row.get::<_, Option<Time>>("due")?.is_some(),
        failures: row.get("failures")?,
        trouble: row.get("trouble")?,
    })
}

/// It takes the place of one to them that is not sent yet.
pub fn invite(db: &Connection, person: &Entry) -> Result<()> {
    let (key, kind) = (&person.account.key, Json(Kind::Invitation));
    let sql =
        "DELETE FROM letters WHERE account = ? AND kind = ? AND (due IS NOT NULL OR trouble IS NOT NULL)";
    db.run(sql, (key, &kind))?;
    let sql = "INSERT INTO letters (account, kind, created, due) VALUES (?1, ?2, ?3, ?3)";
    db.run(sql, (key, &kind, Time::now())).map(drop)
}

/// The keys of those whose invitation was sent, or waits to be.
pub fn invited(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT account FROM letters WHERE kind = ? AND (due IS NOT NULL OR trouble IS NULL)";
    db.all(sql, [Json(Kind::Invitation)], |row| row.get(0))
}

/// With no `key`, or past the limits, it adds a letter to nobody. So it takes as long whoever is asked for.
pub fn reset(db: &Connection, key: Option<&str>, lang: Lang) -> Result<()> {
    let (key, kind, now) = (key.unwrap_or_default(), Json(Kind::Forgotten), Timestamp::now());
    let count_within = |time: SignedDuration| {
        let sql = "SELECT count(*) FROM letters WHERE account = ? AND kind = ? AND created > ?";
        db.one(sql, (key, &kind, Time(now - time)), |row| row.get::<_, u32>(0)).map(Option::unwrap_or_default)
    };
    let (lately, today) = (count_within(BETWEEN_RESETS)?, count_within(SignedDuration::from_hours(24))?);
    let key = if lately == 0 && today < RESETS_IN_A_DAY { key } else { "" };
    let sql = "INSERT INTO letters (account, kind, lang, created, due) VALUES (?1, ?2, ?3, ?4, ?4)";
    db.run(sql, (key, &kind, Json(lang), Time(now))).map(drop)
}

/// Unless they have had one for that version.
pub fn review(db: &Connection, key: &str, assignment: &str, version: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO letters (account, kind, assignment, version, created, due)
        VALUES (?1, ?2, ?3, ?4, ?5, ?5)";
    db.run(sql, (key, Json(Kind::Review), assignment, version, Time::now())).map(drop)
}

/// Someone is waiting for a reset, so that goes first.
pub fn next(db: &Connection) -> Result<Option<Letter>> {
    let sql = "SELECT * FROM letters WHERE due <= ? ORDER BY kind != ?, due LIMIT 1";
    db.one(sql, (Time::now(), Json(Kind::Forgotten)), read)
}

/// With no time `due` it is done with: sent, or given up for its `trouble`.
pub fn settle(db: &Connection, id: i64, due: Option<Timestamp>, trouble: Option<&str>) -> Result<()> {
    let sql = "UPDATE letters SET due = ?1, trouble = ?2, failures = iif(?2 IS NULL, 0, failures + 1) WHERE id = ?3";
    db.run(sql, (due.map(Time), trouble, id)).map(drop)
}

pub fn remove(db: &Connection, id: i64) -> Result<()> {
    db.run("DELETE FROM letters WHERE id = ?", [id]).map(drop)
}

/// Those that wait are due now.
pub fn hasten(db: &Connection) -> Result<()> {
    db.run("UPDATE letters SET due = ?1 WHERE due > ?1", [Time::now()]).map(drop)
}

/// A reset is not among them, since its owner may no longer expect it.
pub fn retry_failed(db: &Connection) -> Result<()> {
    let sql = "UPDATE letters SET due = ?, failures = 0 WHERE trouble IS NOT NULL AND kind != ?";
    db.run(sql, (Time::now(), Json(Kind::Forgotten))).map(drop)
}

/// The latest first.
pub fn failed(db: &Connection) -> Result<Vec<Letter>> {
    db.all("SELECT * FROM letters WHERE trouble IS NOT NULL ORDER BY id DESC", [], read)
}

/// How many were sent, and how many wait.
pub fn counts(db: &Connection) -> Result<(u32, u32)> {
    let sql = "SELECT count(*) FILTER (WHERE due IS NULL AND trouble IS NULL), count(due) FROM letters
        WHERE account != ''";
    Ok(db.one(sql, [], |row| row.try_into())?.unwrap_or_default())
}
