//! The platforms' courses that this term is tied to, and the columns of their gradebooks.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use super::claims::{Launch, Services};
use super::services::{ITEMS, READ_ITEMS};
use crate::db::{Json, Queries, Read, Time};
use base::messages::Message;

/// It marks the line items that deep linking made.
pub const TAG: &str = "gabarito";

pub struct Course {
    pub id: i64,
    /// Its id.
    pub platform: String,
    pub issuer: String,
    pub context: String,
    pub title: String,
    pub section: Option<String>,
    pub services: Services,
    pub fetched: Option<Timestamp>,
    pub trouble: Option<Message>,
    pub rests_until: Timestamp,
}

pub struct Item {
    pub id: i64,
    pub course: i64,
    pub assignment: String,
    pub is_gone: bool,
}

impl Course {
    fn read(row: &Row) -> Read<Self> {
        Ok(Self {
            id: row.get("id")?,
            platform: row.get("platform")?,
            issuer: row.get("issuer")?,
            context: row.get("context")?,
            title: row.get("title")?,
            section: row.get("section")?,
            services: row.get::<_, Json<_>>("services")?.0,
            fetched: row.get::<_, Option<Time>>("fetched")?.map(|Time(time)| time),
            trouble: row.get::<_, Option<Json<_>>>("trouble")?.map(|Json(trouble)| trouble),
            rests_until: row.get::<_, Time>("rests_until")?.0,
        })
    }

    /// The least that lets us read its line items.
    pub fn scope_for_items(&self) -> Option<&'static str> {
        [READ_ITEMS, ITEMS].into_iter().find(|scope| self.services.scopes.iter().any(|own| own == scope))
    }
}

pub fn all(db: &Connection) -> Result<Vec<Course>> {
    db.all("SELECT * FROM lti_courses ORDER BY id", [], Course::read)
}

/// `None` unless its client, deployment and course are all those that a teacher linked.
pub fn of(db: &Connection, launch: &Launch) -> Result<Option<Course>> {
    let sql = "SELECT * FROM lti_courses WHERE platform = ? AND deployment = ? AND context = ?";
    db.one(sql, [&launch.platform, &launch.deployment, &launch.context], Course::read)
}

pub fn link(db: &Connection, launch: &Launch, section: Option<&str>) -> Result<()> {
    let Launch { platform, issuer, deployment, context, title, services, .. } = launch;
    let sql =
        "INSERT OR IGNORE INTO lti_courses (platform, issuer, deployment, context, title, section, services)
        VALUES (?, ?, ?, ?, ?, ?, ?)";
    db.run(sql, params![platform, issuer, deployment, context, title, section, Json(services)]).map(drop)
}

/// Its students stay in the class, and its marks in the platform.
pub fn unlink(db: &Connection, id: i64) -> Result<()> {
    db.run("DELETE FROM lti_courses WHERE id = ?", [id]).map(drop)
}

/// Keeps what a launch tells of its course. Returns whether there is something new to fetch or send.
pub fn learn(db: &Connection, course: &Course, launch: &Launch) -> Result<bool> {
    let services = course.services.with(&launch.services);
    let sql = "UPDATE lti_courses SET title = ?, services = ? WHERE id = ?";
    db.run(sql, (&launch.title, Json(&services), course.id))?;
    let super::claims::Purpose::Open { assignment: Some(assignment), line_item: Some(url) } = &launch.purpose
    else {
        return Ok(services != course.services);
    };
    Ok(note_item(db, course.id, url, assignment)? || services != course.services)
}

pub fn note_fetching(db: &Connection, id: i64, trouble: Option<&Message>) -> Result<()> {
    let sql = "UPDATE lti_courses SET trouble = ?1, fetched = iif(?1 IS NULL, ?2, fetched) WHERE id = ?3";
    db.run(sql, (trouble.map(Json), Time::now(), id)).map(drop)
}

/// For every course of that platform.
pub fn rest(db: &Connection, platform: &str, until: Timestamp) -> Result<()> {
    let sql = "UPDATE lti_courses SET rests_until = max(rests_until, ?) WHERE platform = ?";
    db.run(sql, (Time(until), platform)).map(drop)
}

pub fn items(db: &Connection) -> Result<Vec<Item>> {
    db.all("SELECT id, course, assignment, is_gone FROM lti_items ORDER BY course, id", [], |row| {
        let (id, course, assignment, is_gone) = row.try_into()?;
        Ok(Item { id, course, assignment, is_gone })
    })
}

/// Returns whether that is news.
pub fn note_item(db: &Connection, course: i64, url: &str, assignment: &str) -> Result<bool> {
    let sql = "INSERT INTO lti_items (course, url, assignment) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET assignment = ?3, is_gone = 0 WHERE assignment != ?3 OR is_gone";
    Ok(db.run(sql, (course, url, assignment))? > 0)
}

pub fn note_gone(db: &Connection, item: i64) -> Result<()> {
    db.run("UPDATE lti_items SET is_gone = 1 WHERE id = ?", [item]).map(drop)
}
