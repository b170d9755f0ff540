//! Submissions and their results in the database.

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::{Connection, Row, params};

use crate::db::{Json, Queries, Read, Time};
use crate::grading::MOST_STARTS;
use gradebook::Record;
use gradebook::received::{Inbox, Outcome, Receipt, Sent};

pub struct Stored {
    pub receipt: Receipt,
    /// The digest of the exercise that it was graded under.
    pub course: Option<String>,
    pub outcome: Option<Outcome>,
    pub is_failed: bool,
    /// How many times in a row its grading began and never ended.
    pub starts: u32,
}

/// One that is to be graded.
pub struct Pending {
    pub id: String,
    pub sender: String,
    /// It has a sound result, if only under another course.
    pub is_regrade: bool,
    pub starts: u32,
}

impl Stored {
    /// Its result is under that course, and is held for times that did not settle.
    pub fn is_unsteady_under(&self, course: &str) -> bool {
        self.course.as_deref() == Some(course) && self.outcome.as_ref().is_some_and(|own| own.is_unsteady)
    }
}

fn pending(row: &Row) -> Read<Pending> {
    let (id, sender, is_regrade, starts) = row.try_into()?;
    Ok(Pending { id, sender, is_regrade, starts })
}

fn stored(row: &Row) -> Read<Stored> {
    Ok(Stored {
        receipt: row.get::<_, Json<_>>("receipt")?.0,
        course: row.get("course")?,
        outcome: row.get::<_, Option<Json<_>>>("outcome")?.map(|Json(outcome)| outcome),
        is_failed: row.get("is_failed")?,
        starts: row.get("starts")?,
    })
}

pub fn add(db: &Connection, receipt: &Receipt, bytes: u64) -> Result<()> {
    let Receipt { id, assignment, sender, received, .. } = receipt;
    db.run(
        "INSERT INTO submissions (id, assignment, sender, received, bytes, receipt) VALUES (?, ?, ?, ?, ?, ?)",
        params![id, assignment, sender, Time(*received), bytes as i64, Json(receipt)],
    )?;
    add_authors(db, receipt)
}

fn add_authors(db: &Connection, Receipt { id, assignment, authors, .. }: &Receipt) -> Result<()> {
    for author in authors {
        db.run("INSERT INTO authors VALUES (?, ?, ?)", [assignment, author, id])?;
    }
    Ok(())
}

pub fn forget(db: &Connection, id: &str) -> Result<()> {
    db.run("DELETE FROM submissions WHERE id = ?", [id]).map(drop)
}

/// Lists that person's submissions as their receipts now are, and forgets those that have none.
pub fn follow_receipts(db: &Connection, inbox: &Inbox, person: &str) -> Result<()> {
    let sql = "SELECT submission, assignment FROM authors WHERE person = ?";
    for (id, assignment) in db.all(sql, [person], |row| <(String, String)>::try_from(row))? {
        if !inbox.has(&assignment, &id) {
            forget(db, &id)?;
            continue;
        }
        let receipt = inbox.receipt(&assignment, &id)?;
        db.run(
            "UPDATE submissions SET sender = ?, receipt = ? WHERE id = ?",
            (&receipt.sender, Json(&receipt), &id),
        )?;
        db.run("DELETE FROM authors WHERE submission = ?", [&id])?;
        add_authors(db, &receipt)?;
    }
    Ok(())
}

pub fn find(db: &Connection, id: &str) -> Result<Option<Stored>> {
    db.one("SELECT * FROM submissions WHERE id = ?", [id], stored)
}

/// Those that any of the `team` had a part in, the oldest first.
pub fn of_team(db: &Connection, assignment: &str, team: &[String]) -> Result<Vec<Stored>> {
    let sql = "SELECT * FROM submissions WHERE id IN (
            SELECT submission FROM authors WHERE assignment = ? AND person IN (SELECT value FROM json_each(?))
        ) ORDER BY received";
    db.all(sql, params![assignment, Json(team)], stored)
}

/// [`of_team`], for the gradebook. `course` is the digest of the exercise as it is now.
pub fn sent_by(db: &Connection, assignment: &str, team: &[String], course: &str) -> Result<Vec<Sent>> {
    let sent = |own: Stored| Sent {
        is_waiting: own.course.as_deref() != Some(course),
        id: own.receipt.id,
        time: own.receipt.received,
        outcome: own.outcome,
    };
    Ok(of_team(db, assignment, team)?.into_iter().map(sent).collect())
}

pub fn has_any(db: &Connection, assignment: &str, person: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM authors WHERE assignment = ? AND person = ?";
    Ok(db.one(sql, [assignment, person], |_| Ok(()))?.is_some())
}

pub fn authors_in(db: &Connection, assignment: &str) -> Result<Vec<String>> {
    db.all("SELECT DISTINCT person FROM authors WHERE assignment = ?", [assignment], |row| row.get(0))
}

pub fn ids_in(db: &Connection, assignment: &str) -> Result<Vec<String>> {
    db.all("SELECT id FROM submissions WHERE assignment = ?", [assignment], |row| row.get(0))
}

pub fn bytes_sent_by(db: &Connection, sender: &str) -> Result<u64> {
    let sql = "SELECT coalesce(sum(bytes), 0) FROM submissions WHERE sender = ?";
    Ok(db.one(sql, [sender], |row| row.get::<_, i64>(0))?.unwrap_or_default() as u64)
}

/// The oldest first.
pub fn without_result(db: &Connection, assignment: &str, course: &str) -> Result<Vec<Pending>> {
    let sql = "SELECT id, sender, course IS NOT NULL AND NOT is_failed, starts FROM submissions
        WHERE assignment = ? AND (course IS NOT ? OR is_failed) ORDER BY received";
    db.all(sql, [assignment, course], pending)
}

/// Those that are [`Stored::is_unsteady_under`] that course, the oldest first.
pub fn unsteady(db: &Connection, assignment: &str, course: &str) -> Result<Vec<Pending>> {
    let sql = "SELECT id, sender, TRUE, starts FROM submissions
        WHERE assignment = ? AND course = ? AND outcome ->> 'is_unsteady' ORDER BY received";
    db.all(sql, [assignment, course], pending)
}

pub fn set_starts(db: &Connection, id: &str, starts: u32) -> Result<()> {
    db.run("UPDATE submissions SET starts = ? WHERE id = ?", params![starts, id]).map(drop)
}

/// For those that were given up on.
pub fn allow_another_start(db: &Connection) -> Result<()> {
    db.run("UPDATE submissions SET starts = ?1 - 1 WHERE starts >= ?1", [MOST_STARTS]).map(drop)
}

/// A record, made ready to be stored while the database is free for others.
pub struct NewResult {
    outcome: Outcome,
    json: Vec<u8>,
}

impl NewResult {
    pub fn of(record: &Record) -> Result<Self> {
        let mut json = DeflateEncoder::new(Vec::new(), Compression::fast());
        std::io::Write::write_all(&mut json, &serde_json::to_vec(record)?)?;
        Ok(Self { outcome: Outcome::of(record), json: json.finish()? })
    }

    /// It replaces the one that the submission had.
    pub fn save(&self, db: &Connection, id: &str, course: &str) -> Result<()> {
        let sql = "UPDATE submissions SET course = ?, outcome = ?, is_failed = ? WHERE id = ?";
        db.run(sql, params![course, Json(&self.outcome), self.outcome.score.is_none(), id])?;
        db.run("REPLACE INTO records VALUES (?, ?)", params![id, self.json]).map(drop)
    }
}

pub fn record(db: &Connection, id: &str) -> Result<Record> {
    let packed: Option<Vec<u8>> =
        db.one("SELECT json FROM records WHERE submission = ?", [id], |row| row.get(0))?;
    let packed = packed.with_context(|| format!("the submission {id} has no result"))?;
    Ok(serde_json::from_slice(&base::files::read_stream(DeflateDecoder::new(&packed[..]), 0)?)?)
}
