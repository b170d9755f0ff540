//! An index of `history.csv`, which is the truth.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Row, params};

use crate::db::{Json, Queries, Read, Time};
use crate::folder::Folder;
use crate::staff::Summary;
use gradebook::deadline_in;
use gradebook::results::{Move, history_in};

pub struct Moved {
    pub person: String,
    pub student: String,
    pub assignment: String,
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub why: String,
    /// Its cause lies between these two.
    pub since: Timestamp,
    pub time: Timestamp,
}

fn moved(row: &Row) -> Read<Moved> {
    let (person, student, assignment, from, to, why, Time(since), Time(time)) = row.try_into()?;
    Ok(Moved { person, student, assignment, from, to, why, since, time })
}

/// Of the students with these `keys`, or of anyone.
pub fn newest(db: &Connection, keys: Option<&[&String]>, skipped: usize, most: usize) -> Result<Vec<Moved>> {
    let (skipped, most) = (skipped as i64, most as i64);
    let Some(keys) = keys else {
        let sql = "SELECT person, student, assignment, before, after, why, since, time FROM moves
            ORDER BY place DESC LIMIT ? OFFSET ?";
        return db.all(sql, [most, skipped], moved);
    };
    let sql = "SELECT person, student, assignment, before, after, why, since, time FROM moves WHERE place IN (
            SELECT place FROM moves WHERE person IN (SELECT value FROM json_each(?)) ORDER BY place DESC LIMIT ? OFFSET ?
        ) ORDER BY place DESC";
    db.all(sql, params![Json(keys), most, skipped], moved)
}

/// How many of `all` are in the index. If someone has edited the file, none stays.
fn count_known(db: &Connection, all: &[(&str, &Move)]) -> Result<usize> {
    let sql = "SELECT place, student, assignment, after FROM moves ORDER BY place DESC";
    let last: Option<(u32, String, String, Option<f64>)> = db.one(sql, [], |row| row.try_into())?;
    let Some((place, student, assignment, to)) = last else { return Ok(0) };
    match all.get(place as usize) {
        Some((_, own)) if own.student == student && own.exercise == assignment && own.to == to => {
            Ok(place as usize + 1)
        }
        _ => db.run("DELETE FROM moves", []).map(|_| 0),
    }
}

/// After the same rows went from the file and from the index.
pub fn close_gaps(db: &Connection) -> Result<()> {
    let ranked = "UPDATE moves SET place = -ranks.rank
        FROM (SELECT place, row_number() OVER (ORDER BY place) AS rank FROM moves) AS ranks
        WHERE ranks.place = moves.place";
    db.run(ranked, [])?;
    db.run("UPDATE moves SET place = -place - 1", []).map(drop)
}

/// After each writing of the gradebook.
pub fn index_moves(folder: &Folder, summary: &Summary) -> Result<()> {
    let (regrades, now) = (history_in(&folder.out)?, Timestamp::now());
    let all = regrades.iter().flat_map(|run| run.moves.iter().map(|own| (&*run.time, own))).collect_vec();
    let students = summary.students.iter().map(|listed| &listed.term);
    let keys: HashMap<_, _> = students.map(|own| ((&own.student, &own.id), &own.person)).collect();
    folder.db.write_quickly(|db| {
        let since = db.one("SELECT began FROM last_writing", [], |row| row.get(0))?;
        let Time(since) = since.unwrap_or(Time(Timestamp::UNIX_EPOCH));
        for (place, (written, own)) in all.iter().enumerate().skip(count_known(db, &all)?) {
            // The file has whole seconds.
            let time = deadline_in(written, None).ok().filter(|time| *time < now);
            let time = time.map_or(now, |time| now.min(time + SignedDuration::from_millis(999)));
            let person = keys.get(&(&own.student, &own.id)).copied().unwrap_or(&own.id);
            let Move { student, exercise, from, to, why, .. } = own;
            let values = (place as i64, person, student, exercise, from, to, why, Time(since), Time(time));
            db.run("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        }
        db.run("REPLACE INTO last_writing VALUES (1, ?)", [Time(summary.time)]).map(drop)
    })
}
