//! What the platforms last said of each person in a linked course.

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use crate::accounts::Role;
use crate::db::{Json, Queries, Read, Time};

#[derive(Clone)]
pub struct Member {
    /// The platform's own id, which never changes.
    pub subject: String,
    /// It may be empty.
    pub name: String,
    /// The university's.
    pub id: Option<String>,
    pub email: Option<String>,
    /// `None` for one who neither learns nor teaches there.
    pub role: Option<Role>,
    pub is_listed: bool,
}

/// One person, over all the linked courses of one issuer.
pub struct Known {
    pub member: Member,
    /// Of the course that gives them their role.
    pub section: Option<String>,
    /// Its key.
    pub account: Option<String>,
    /// The role for which they were given that account. `None` where a teacher said whose it is.
    pub granted: Option<Role>,
}

impl Member {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.id.iter().chain(&self.email)
    }

    /// For a platform that keeps names to itself too.
    pub fn shown_name(&self) -> String {
        let known = [&self.name].into_iter().chain(self.ids()).find(|text| !text.is_empty());
        known.cloned().unwrap_or_else(|| gradebook::safe_cell(&format!("user {}", self.subject)))
    }
}

impl Known {
    fn read(row: &Row) -> Read<Self> {
        let (subject, name, id, email, Json(role), is_listed, section, account, granted) = row.try_into()?;
        let granted = Option::map(granted, |Json(role)| role);
        Ok(Self { member: Member { subject, name, id, email, role, is_listed }, section, account, granted })
    }

    /// Someone who learns in one linked course and teaches in another is a student.
    fn precedence(&self) -> (bool, usize) {
        let roles = [Role::Student, Role::Assistant, Role::Teacher];
        let rank = roles.iter().position(|role| Some(*role) == self.member.role);
        (!self.member.is_listed, rank.unwrap_or(roles.len()))
    }
}

/// Everyone, or the one with that subject.
pub fn known(db: &Connection, issuer: &str, subject: Option<&str>) -> Result<Vec<Known>> {
    let sql = "SELECT m.subject, m.name, m.id, m.email, m.role, m.is_listed, c.section, i.account, g.role
        FROM lti_members m JOIN lti_courses c ON c.id = m.course
        LEFT JOIN identities i ON i.issuer = c.issuer AND i.subject = m.subject
        LEFT JOIN lti_grants g ON g.issuer = c.issuer AND g.subject = m.subject
        WHERE c.issuer = ?1 AND (?2 IS NULL OR m.subject = ?2) ORDER BY m.subject, c.id";
    let rows = db.all(sql, (issuer, subject), Known::read)?;
    let by_person = rows.into_iter().chunk_by(|row| row.member.subject.clone());
    Ok(by_person.into_iter().filter_map(|(_, rows)| rows.min_by_key(Known::precedence)).collect())
}

/// A launch and a list may each tell less than the other, so neither erases a detail.
pub fn note(db: &Connection, course: i64, member: &Member) -> Result<()> {
    let Member { subject, name, id, email, role, is_listed } = member;
    let sql = "INSERT INTO lti_members VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
        ON CONFLICT DO UPDATE SET name = iif(?3 = '', name, ?3), id = coalesce(?4, id), email = coalesce(?5, email),
            role = ?6, is_listed = ?7, seen = ?8";
    db.run(sql, params![course, subject, name, id, email, Json(role), is_listed, Time::now()]).map(drop)
}

/// Their role in that course, if it lists them.
pub fn role_in(db: &Connection, course: i64, subject: &str) -> Result<Option<Role>> {
    let sql = "SELECT role FROM lti_members WHERE course = ? AND subject = ? AND is_listed";
    Ok(db.one(sql, (course, subject), |row| row.get(0))?.and_then(|Json(role)| role))
}

/// Those of whom nothing was heard since a whole list was asked for. They keep their accounts.
pub fn note_unlisted(db: &Connection, course: i64, asked: Timestamp) -> Result<()> {
    db.run("UPDATE lti_members SET is_listed = 0 WHERE course = ? AND seen < ?", (course, Time(asked)))
        .map(drop)
}

pub fn set_grant(db: &Connection, issuer: &str, subject: &str, role: Option<Role>) -> Result<()> {
    match role {
        Some(role) => db.run("REPLACE INTO lti_grants VALUES (?, ?, ?)", (issuer, subject, Json(role))),
        None => db.run("DELETE FROM lti_grants WHERE issuer = ? AND subject = ?", [issuer, subject]),
    }
    .map(drop)
}
