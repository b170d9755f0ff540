//! For each student and line item: what the platform should hold, what it took, and when to try again.
//!
//! There is one row and no queue, so an old mark can never be sent after a newer one.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};

use super::wanted::{Score, Wanted};
use crate::backup;
use crate::db::{Json, Queries, Time};
use base::messages::Message;

/// Moodle compares whole seconds, and drops a score that is not later than the one it has.
pub const BETWEEN_SCORES: SignedDuration = SignedDuration::from_secs(1);

/// A cell of a platform's gradebook.
#[derive(Clone, Hash, PartialEq, Eq)]
pub struct Place {
    pub item: i64,
    pub subject: String,
}

pub struct Due {
    pub place: Place,
    /// Of the line item.
    pub url: String,
    pub wanted: Wanted,
    pub sent: Option<Score>,
    pub is_unsure: bool,
    pub stamp: Timestamp,
    pub failures: u32,
}

/// The key, course and subject of each student who is listed in a linked course.
pub fn students(db: &Connection) -> Result<Vec<(String, i64, String)>> {
    let sql = "SELECT i.account, m.course, m.subject FROM lti_members m JOIN lti_courses c ON c.id = m.course
        JOIN identities i ON i.issuer = c.issuer AND i.subject = m.subject
        WHERE m.is_listed AND m.role = '\"student\"'";
    db.all(sql, [], |row| row.try_into())
}

/// A mark is only ever withdrawn if one may have been sent, so what a teacher typed in the platform stays.
pub fn want(db: &Connection, Place { item, subject }: &Place, wanted: Wanted) -> Result<()> {
    let sql = "SELECT wanted, sent, is_unsure FROM lti_scores WHERE item = ? AND subject = ?";
    let row: Option<(Json<Wanted>, Option<Json<Score>>, bool)> =
        db.one(sql, (item, subject), |row| row.try_into())?;
    let is_met = match row {
        Some((Json(before), ..)) if before == wanted => return Ok(()),
        Some((_, sent, is_unsure)) => !is_unsure && wanted.is_met_by(sent.map(|Json(sent)| sent)),
        // What was sent to someone who joined after the backup is not known.
        None => wanted.is_met_by(None) && !backup::was_restored(db)?,
    };
    let sql = "INSERT INTO lti_scores (item, subject, wanted, due) SELECT id, ?2, ?3, ?4 FROM lti_items WHERE id = ?1
        ON CONFLICT DO UPDATE SET wanted = ?3, due = ?4, failures = 0, trouble = NULL";
    db.run(sql, params![item, subject, Json(wanted), (!is_met).then(Time::now)]).map(drop)
}

/// Of one course, the longest waiting first.
pub fn due(db: &Connection, course: i64, most: u32) -> Result<Vec<Due>> {
    let sql = "SELECT s.item, s.subject, url, wanted, sent, is_unsure, stamp, failures
        FROM lti_scores s INDEXED BY lti_scores_by_due CROSS JOIN lti_items t ON t.id = s.item
        JOIN lti_members m ON m.course = t.course AND m.subject = s.subject
        WHERE due <= ? AND t.course = ? AND NOT is_gone AND is_listed ORDER BY due LIMIT ?";
    db.all(sql, (Time::now(), course, most), |row| {
        let (item, subject, url, Json(wanted), sent, is_unsure, Time(stamp), failures) = row.try_into()?;
        let sent = Option::map(sent, |Json(sent)| sent);
        Ok(Due { place: Place { item, subject }, url, wanted, sent, is_unsure, stamp, failures })
    })
}

/// Before the request, so that a crash can neither forget it nor use its timestamp again.
pub fn begin(db: &Connection, Due { place, stamp, .. }: &Due) -> Result<()> {
    let sql = "UPDATE lti_scores SET is_unsure = 1, stamp = ? WHERE item = ? AND subject = ?";
    db.run(sql, (Time(*stamp), place.item, &place.subject)).map(drop)
}

pub fn taken(db: &Connection, Due { place, wanted, .. }: &Due) -> Result<()> {
    let sql = "UPDATE lti_scores SET sent = ?, is_unsure = 0, due = NULL, failures = 0, trouble = NULL
        WHERE item = ? AND subject = ?";
    db.run(sql, (wanted.score().map(Json), place.item, &place.subject)).map(drop)
}

/// The request of [`begin`] surely changed nothing.
pub fn not_taken(db: &Connection, Due { place, is_unsure, .. }: &Due) -> Result<()> {
    let sql = "UPDATE lti_scores SET is_unsure = ? WHERE item = ? AND subject = ?";
    db.run(sql, (is_unsure, place.item, &place.subject)).map(drop)
}

pub fn put_off(db: &Connection, Due { place, .. }: &Due, until: Timestamp, trouble: &Message) -> Result<()> {
    let sql =
        "UPDATE lti_scores SET due = ?, failures = failures + 1, trouble = ? WHERE item = ? AND subject = ?";
    db.run(sql, (Time(until), Json(trouble), place.item, &place.subject)).map(drop)
}

/// Of one line item or all, and one student or all.
pub fn send_again(
    db: &Connection,
    item: Option<i64>,
    subject: Option<&str>,
    only_failed: bool,
) -> Result<()> {
    let sql = "UPDATE lti_scores SET due = ?1, failures = 0, trouble = NULL
        WHERE (?2 IS NULL OR item = ?2) AND (?3 IS NULL OR subject = ?3) AND (NOT ?4 OR trouble IS NOT NULL)
        AND (due IS NOT NULL OR sent IS NOT NULL)";
    db.run(sql, (Time::now(), item, subject, only_failed)).map(drop)
}

/// For someone who turns out to be no student.
pub fn forget(db: &Connection, issuer: &str, subject: &str) -> Result<()> {
    let sql = "DELETE FROM lti_scores WHERE subject = ?2
        AND item IN (SELECT t.id FROM lti_items t JOIN lti_courses c ON c.id = t.course WHERE c.issuer = ?1)";
    db.run(sql, [issuer, subject]).map(drop)
}
