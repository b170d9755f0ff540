//! Those who wait to present, in the database. Whoever changes it has the turn.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, Row, params};

use crate::app::App;
use crate::db::{Json, Queries, Read, Time};
use crate::requests::claims::oldest_activity;

/// Until some have been timed.
const USUAL_MINUTES: f64 = 10.0;

/// A student, or a team as one.
pub struct Entry {
    id: i64,
    pub assignment: String,
    pub members: Vec<String>,
    pub joined: Timestamp,
    /// `None` while they wait, and again once the call is abandoned.
    pub call: Option<Call>,
}

pub struct Call {
    pub caller: String,
    pub place: String,
    pub time: Timestamp,
}

fn change(app: &App, sql: &'static str, values: impl Params) -> Result<()> {
    app.db().write(|db| db.run(sql, values).map(drop))
}

impl Entry {
    fn read(row: &Row) -> Read<Self> {
        let is_called =
            row.get::<_, Option<Time>>("active")?.is_some_and(|active| active.0 > oldest_activity().0);
        let call = || -> Read<_> {
            Ok(Call {
                caller: row.get("caller")?,
                place: row.get("place")?,
                time: row.get::<_, Time>("called")?.0,
            })
        };
        Ok(Self {
            id: row.get("id")?,
            assignment: row.get("assignment")?,
            members: row.get::<_, Json<_>>("members")?.0,
            joined: row.get::<_, Time>("joined")?.0,
            call: is_called.then(call).transpose()?,
        })
    }

    pub fn has_any_of(&self, keys: &[String]) -> bool {
        self.members.iter().any(|member| keys.contains(member))
    }

    pub fn is_called_by(&self, name: &str) -> bool {
        self.call.as_ref().is_some_and(|call| call.caller == name)
    }

    pub fn call(&self, app: &App, caller: &str, place: &str) -> Result<()> {
        let sql = "UPDATE presentations SET caller = ?1, place = ?2, called = ?3, active = ?3 WHERE id = ?4";
        change(app, sql, params![caller, place, Time::now(), self.id])
    }

    /// It has its old place again.
    pub fn put_back(&self, app: &App) -> Result<()> {
        change(app, "UPDATE presentations SET active = NULL WHERE id = ?", [self.id])
    }

    /// With none, it leaves the queue.
    pub fn set_members(&self, app: &App, members: &[String]) -> Result<()> {
        match members {
            [] => change(app, "DELETE FROM presentations WHERE id = ?", [self.id]),
            _ => change(app, "UPDATE presentations SET members = ? WHERE id = ?", (Json(members), self.id)),
        }
    }

    /// After a call that was answered.
    pub fn end(&self, app: &App) -> Result<()> {
        change(app, "UPDATE presentations SET ended = ? WHERE id = ?", params![Time::now(), self.id])
    }
}

/// In the order in which they came.
pub fn of_assignment(app: &App, assignment: &str) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM presentations WHERE ended IS NULL AND assignment = ? ORDER BY id";
    app.db().read(|db| db.all(sql, [assignment], Entry::read))
}

pub fn of_person(app: &App, key: &str) -> Result<Vec<Entry>> {
    let sql =
        "SELECT * FROM presentations WHERE ended IS NULL AND ? IN (SELECT value FROM json_each(members))";
    app.db().read(|db| db.all(sql, [key], Entry::read))
}

pub fn add(app: &App, assignment: &str, members: &[String]) -> Result<()> {
    let sql = "INSERT INTO presentations (assignment, members, joined) VALUES (?, ?, ?)";
    change(app, sql, params![assignment, Json(members), Time::now()])
}

/// Where they last called someone to.
pub fn last_place(app: &App, caller: &str) -> Result<String> {
    let sql = "SELECT place FROM presentations WHERE caller = ? ORDER BY called DESC LIMIT 1";
    Ok(app.db().read(|db| db.one(sql, [caller], |row| row.get(0)))?.unwrap_or_default())
}

/// The mean of the last ten.
pub fn minutes_for_each(app: &App, assignment: &str) -> Result<f64> {
    let sql = "SELECT avg(ended - called) / 60e9 FROM (
        SELECT ended, called FROM presentations WHERE ended > 0 AND assignment = ? ORDER BY ended DESC LIMIT 10)";
    let mean: Option<Option<f64>> = app.db().read(|db| db.one(sql, [assignment], |row| row.get(0)))?;
    Ok(mean.flatten().unwrap_or(USUAL_MINUTES))
}

/// The caller and the members of each that is being heard, or was lately.
pub fn lately_called(app: &App, assignment: &str) -> Result<Vec<(String, Vec<String>)>> {
    let sql = "SELECT caller, members FROM presentations
        WHERE assignment = ?1 AND (ended > ?2 OR (ended IS NULL AND active > ?2))";
    let read = |row: &Row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0));
    app.db().read(|db| db.all(sql, params![assignment, oldest_activity()], read))
}
