//! Proposals in the database. One names ids as they were typed, whether or not anyone has them.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;

use crate::db::{Json, Queries};
use crate::secret;

/// It never changes but for who has agreed, so its id says what one agrees to.
pub struct Proposal {
    pub id: String,
    pub proposer: String,
    /// The whole team that it would make.
    pub members: Vec<Member>,
}

pub struct Member {
    pub typed: String,
    /// `None` if the id reaches nobody.
    pub key: Option<String>,
    pub has_agreed: bool,
}

/// Someone who said no to a proposer, and the id by which they had been asked.
pub struct Decline {
    pub key: String,
    pub typed: String,
}

impl Proposal {
    /// In order.
    pub fn keys(&self) -> Vec<String> {
        self.members.iter().filter_map(|member| member.key.clone()).sorted().dedup().collect()
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.key.as_deref() == Some(key))
    }

    pub fn save(db: &Connection, assignment: &str, proposer: &str, members: &[Member]) -> Result<()> {
        let id = secret::new_id()?;
        db.run("INSERT INTO proposals VALUES (?, ?, ?)", [&*id, assignment, proposer])?;
        for Member { typed, key, has_agreed } in members {
            db.run("INSERT INTO proposed VALUES (?, ?, ?, ?)", (&id, typed, key, has_agreed))?;
        }
        Ok(())
    }

    pub fn agree(&self, db: &Connection, key: &str) -> Result<()> {
        db.run("UPDATE proposed SET has_agreed = 1 WHERE proposal = ? AND person = ?", [&self.id, key])
            .map(drop)
    }

    pub fn remove(&self, db: &Connection) -> Result<()> {
        db.run("DELETE FROM proposals WHERE id = ?", [&self.id]).map(drop)
    }

    pub fn decline(&self, db: &Connection, assignment: &str, key: &str) -> Result<()> {
        let typed = self.member(key).map_or(key, |member| &member.typed);
        db.run("REPLACE INTO declines VALUES (?, ?, ?, ?)", [assignment, &self.proposer, key, typed])?;
        self.remove(db)
    }
}

/// Those that this student made or is asked to join, the oldest first.
pub fn with(db: &Connection, assignment: &str, key: &str) -> Result<Vec<Proposal>> {
    let sql = "SELECT id, proposer FROM proposals JOIN accounts ON key = proposer
        WHERE id IN (SELECT proposal FROM proposed WHERE person = ?) AND +assignment = ? AND is_active
        ORDER BY proposals.rowid";
    let with_members = |(id, proposer): (String, String)| {
        let sql = "SELECT typed, person, has_agreed FROM proposed WHERE proposal = ? ORDER BY rowid";
        let members = db.all(sql, [&id], |row| {
            Ok(Member { typed: row.get(0)?, key: row.get(1)?, has_agreed: row.get(2)? })
        })?;
        Ok(Proposal { id, proposer, members })
    };
    db.all(sql, [key, assignment], |row| row.try_into())?.into_iter().map(with_members).collect()
}

pub fn declines(db: &Connection, assignment: &str, proposer: &str) -> Result<Vec<Decline>> {
    let sql = "SELECT person, typed FROM declines WHERE assignment = ? AND proposer = ?";
    db.all(sql, [assignment, proposer], |row| Ok(Decline { key: row.get(0)?, typed: row.get(1)? }))
}

/// The team of these students has changed, so what they agreed to before is void. A proposal that they never answered
/// stays, or its end would tell its proposer of them.
pub fn forget_agreed(db: &Connection, assignment: &str, keys: &[String]) -> Result<()> {
    let sql = "DELETE FROM proposals WHERE assignment = ?1 AND id IN (
        SELECT proposal FROM proposed WHERE has_agreed AND person IN (SELECT value FROM json_each(?2)))";
    db.run(sql, (assignment, Json(keys)))?;
    let sql = "DELETE FROM declines WHERE assignment = ?1
        AND proposer IN (SELECT value FROM json_each(?2)) AND person IN (SELECT value FROM json_each(?2))";
    db.run(sql, (assignment, Json(keys))).map(drop)
}
