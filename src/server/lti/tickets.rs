//! One-time secrets by which a teacher lets something be done from inside a platform, where they have no session.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::platforms::Address;
use crate::db::{Json, Queries, Time};
use crate::secret;

#[derive(Serialize, Deserialize)]
pub enum Permit {
    /// A platform at these sites.
    Register(Vec<Address>),
    /// A course, whose new students are in that section.
    Link { section: Option<String> },
}

pub struct Ticket {
    /// Their key.
    pub teacher: String,
    pub permit: Permit,
}

pub fn create(db: &Connection, teacher: &str, permit: &Permit) -> Result<String> {
    let hours = match permit {
        // It may wait in the mailbox of the platform's administrator.
        Permit::Register(_) => 7 * 24,
        Permit::Link { .. } => 1,
    };
    let (secret, expires) = (secret::new()?, Timestamp::now() + SignedDuration::from_hours(hours));
    db.run("DELETE FROM lti_tickets WHERE expires < ?", [Time::now()])?;
    let values = (secret::digest(&secret), teacher, Json(permit), Time(expires));
    db.run("INSERT INTO lti_tickets VALUES (?, ?, ?, ?)", values).map(|_| secret)
}

/// It lapses if its maker is no longer a teacher.
pub fn find(db: &Connection, secret: &str) -> Result<Option<Ticket>> {
    let sql = "SELECT teacher, purpose FROM lti_tickets JOIN accounts ON key = teacher
        WHERE digest = ? AND expires > ? AND is_active AND role = 'teacher'";
    db.one(sql, (secret::digest(secret.trim()), Time::now()), |row| {
        let (teacher, Json(permit)) = row.try_into()?;
        Ok(Ticket { teacher, permit })
    })
}

/// Returns whether it was still unused.
pub fn use_up(db: &Connection, secret: &str) -> Result<bool> {
    Ok(db.run("DELETE FROM lti_tickets WHERE digest = ?", [secret::digest(secret.trim())])? > 0)
}
