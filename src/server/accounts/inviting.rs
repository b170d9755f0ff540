//! One-time links. A link sets a password, so for someone who has one it is a reset.

use anyhow::{Context, Result};
use jiff::SignedDuration;
use rusqlite::Connection;

use super::account::{self, Entry, Role};
use super::credentials::{self, Kind};
use super::finding;
use super::staff::{self, Duties};
use crate::db::Queries;
use crate::folder::Folder;
use gradebook::{safe_cell, to_csv};

const INVITATION_DAYS: i64 = 30;
const RESET_DAYS: i64 = 3;
/// The label of the link that a start prints.
const OF_A_START: &str = "start";

pub struct Links {
    /// It ends in `/`.
    url: String,
}

pub fn days_for(person: &Entry) -> i64 {
    if person.has_password { RESET_DAYS } else { INVITATION_DAYS }
}

impl Links {
    pub fn of(folder: &Folder) -> Result<Self> {
        let url = folder
            .db
            .setting("url")?
            .context("the server has no address yet; wait until `gabarito serve` has printed it")?;
        Ok(Self { url })
    }

    /// Their earlier links go on working, until one is used.
    pub fn create(&self, db: &Connection, person: &Entry) -> Result<String> {
        self.labelled(db, person, "")
    }

    fn labelled(&self, db: &Connection, person: &Entry, label: &str) -> Result<String> {
        let lifetime = SignedDuration::from_hours(24 * days_for(person));
        let secret = credentials::create(db, Kind::Invitation, &person.account.key, label, Some(lifetime))?;
        Ok(format!("{}invitations/{secret}", self.url))
    }

    /// As CSV, with a new link for each.
    pub fn table(&self, db: &Connection, people: &[Entry]) -> Result<String> {
        let mut rows = vec![["student", "id", "link"].map(String::from).to_vec()];
        for person in people {
            let account = &person.account;
            rows.push(vec![safe_cell(&account.name), safe_cell(&account.login), self.create(db, person)?]);
        }
        to_csv(rows)
    }
}

/// The students who cannot sign in yet.
pub fn awaited(db: &Connection) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM accounts WHERE is_active AND role = 'student' AND password IS NULL
        AND key NOT IN (SELECT account FROM identities) ORDER BY slug, key";
    db.all(sql, [], Entry::read)
}

/// `None` once some teacher can sign in. It ends the link of the start before, which may lie in a log.
pub fn first_link(folder: &Folder) -> Result<Option<String>> {
    let links = Links::of(folder)?;
    folder.db.write(|db| {
        credentials::remove_labelled(db, Kind::Invitation, OF_A_START)?;
        let mut teachers = staff::all(db)?;
        teachers.retain(|member| member.account.role == Role::Teacher);
        if teachers.iter().any(|teacher| teacher.has_password) {
            return Ok(None);
        }
        let first = teachers.iter().position(|teacher| teacher.account.login == "teacher").unwrap_or(0);
        let teacher = teachers.into_iter().nth(first).map_or_else(|| add_first_teacher(db), Ok)?;
        links.labelled(db, &teacher, OF_A_START).map(Some)
    })
}

fn add_first_teacher(db: &Connection) -> Result<Entry> {
    let (mut name, mut number) = ("teacher".to_owned(), 1);
    while finding::by_id(db, &name)?.is_some() {
        number += 1;
        name = format!("teacher-{number}");
    }
    staff::insert(db, &name, &Duties { role: Role::Teacher, sections: Vec::new() })
}

/// Sets the password, and uses the link up. `None` if it no longer works.
pub fn accept(db: &Connection, secret: &str, hash: &str) -> Result<Option<String>> {
    let Some(invited) = credentials::account_of(db, Kind::Invitation, secret)? else { return Ok(None) };
    let is_reset = account::password_of(db, &invited.key)?.is_some();
    credentials::remove_all(db, if is_reset { &Kind::ALL } else { &[Kind::Invitation] }, &invited.key)?;
    account::set_password(db, &invited.key, Some(hash))?;
    if invited.role == Role::Teacher {
        credentials::remove_labelled(db, Kind::Invitation, OF_A_START)?;
    }
    Ok(Some(invited.key))
}
