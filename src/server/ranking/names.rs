//! The names that students choose. Each is for one assignment.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;

use crate::db::Queries;
use crate::http::Refusal;
use crate::marks::Enrolled;
use base::text;

pub const LONGEST: usize = 30;
/// A shorter id, such as 12, may be part of any name by chance.
const SHORTEST_ID: usize = 4;

pub struct Name {
    text: String,
    slug: String,
}

/// One student's.
pub struct Chosen {
    pub name: Option<String>,
    /// Staff removed one, and they have chosen none since.
    pub was_removed: bool,
}

impl Name {
    /// It may be their own real name, but no classmate's.
    pub fn typed_by(student: &Enrolled, typed: &str) -> Result<Self, Refusal> {
        let text = typed.split_whitespace().join(" ");
        let slug = text::slug(&text);
        if slug.is_empty() || text.chars().count() > LONGEST || text.chars().any(text::is_invisible) {
            return Err(Refusal::bad_request(say!("ranking.bad-name", limit = LONGEST)));
        }
        let holds = |real: &String| format!("-{slug}-").contains(&format!("-{}-", text::slug(real)));
        let mut others = student.current.students.values().filter(|other| other.key != student.person.key);
        if others.any(|other| {
            holds(&other.name) || other.ids.iter().any(|id| id.len() >= SHORTEST_ID && holds(id))
        }) {
            return Err(taken());
        }
        Ok(Self { text, slug })
    }

    /// It replaces the one that they had.
    pub fn save(&self, db: &Connection, assignment: &str, key: &str) -> Result<()> {
        withdraw(db, assignment, key)?;
        let sql = "INSERT OR IGNORE INTO ranking_names (assignment, account, name, slug) VALUES (?, ?, ?, ?)";
        match db.run(sql, [assignment, key, &self.text, &self.slug])? {
            0 => Err(taken().into_error()),
            _ => Ok(()),
        }
    }
}

/// One answer for every cause, so that it does not tell who is in the class.
fn taken() -> Refusal {
    Refusal::conflict(say!("ranking.taken"))
}

pub fn withdraw(db: &Connection, assignment: &str, key: &str) -> Result<()> {
    let sql = "DELETE FROM ranking_names WHERE assignment = ? AND account = ? AND NOT is_removed";
    db.run(sql, [assignment, key]).map(drop)
}

/// Only if it is still the `name` that staff saw.
pub fn remove(db: &Connection, assignment: &str, key: &str, name: &str) -> Result<()> {
    let sql = "UPDATE ranking_names SET is_removed = 1 WHERE assignment = ? AND account = ? AND name = ?";
    db.run(sql, [assignment, key, name]).map(drop)
}

pub fn of_student(db: &Connection, assignment: &str, key: &str) -> Result<Chosen> {
    let sql =
        "SELECT name, is_removed FROM ranking_names WHERE account = ? AND assignment = ? ORDER BY is_removed";
    Ok(match db.one(sql, [key, assignment], |row| <(String, bool)>::try_from(row))? {
        Some((name, false)) => Chosen { name: Some(name), was_removed: false },
        other => Chosen { name: None, was_removed: other.is_some() },
    })
}

/// By each student's key.
pub fn all_in(db: &Connection, assignment: &str) -> Result<HashMap<String, String>> {
    let sql = "SELECT account, name FROM ranking_names WHERE assignment = ? AND NOT is_removed";
    Ok(db.all(sql, [assignment], |row| <(String, String)>::try_from(row))?.into_iter().collect())
}
