//! Adding, changing and removing teachers and assistants. Each error that a person can mend is a [`Refusal`].

use anyhow::{Context, Result};
use itertools::Itertools;
use rusqlite::{Connection, params};

use super::account::{self, Entry, Role};
use super::credentials::{self, Kind};
use super::finding::id_form;
use super::roster;
use crate::db::{Json, Queries};
use crate::http::Refusal;
use base::messages::Message;
use base::text;
use gradebook::plain;

pub const LONGEST_NAME: usize = 80;

/// What a member of staff may do.
pub struct Duties {
    pub role: Role,
    /// For an assistant. With none, they see every section.
    pub sections: Vec<String>,
}

fn refuse<T>(message: Message) -> Result<T> {
    Err(Refusal::bad_request(message).into_error())
}

pub fn all(db: &Connection) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM accounts WHERE role IN ('teacher', 'assistant') AND is_active ORDER BY role DESC, slug";
    db.all(sql, [], Entry::read)
}

pub fn add(db: &Connection, name: &str, duties: &Duties) -> Result<Entry> {
    let name = name.split_whitespace().join(" ");
    let is_plain_text = text::visible(&name) == name && name.chars().count() <= LONGEST_NAME;
    if !is_plain_text || !name.contains(char::is_alphabetic) {
        return refuse(say!("access.bad-name", most = LONGEST_NAME));
    }
    let everyone = account::all(db)?;
    for other in everyone.iter().filter(|other| other.is_active || other.is_student()) {
        require_unlike(&name, other)?;
    }
    insert(db, &name, duties)
}

/// It is for the caller to know that nobody goes by this name.
pub fn insert(db: &Connection, name: &str, duties: &Duties) -> Result<Entry> {
    let login = if name.contains('@') && !name.contains(' ') { id_form(name) } else { text::file_stem(name) };
    let ids = [id_form(&login), id_form(name)].into_iter().unique().collect_vec();
    // Someone who was removed keeps their key, so nothing of theirs passes to a namesake.
    let sql = "SELECT count(*) FROM accounts WHERE role != 'student' AND login = ?";
    let key = match db.one(sql, [&login], |row| row.get(0))?.unwrap_or(0) {
        0 => format!("@{login}"),
        earlier => format!("@{login}~{}", earlier + 1),
    };
    let sections = sections_of(db, duties, &[])?;
    db.run(
        "INSERT INTO accounts (key, name, slug, login, ids, role, sections) VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![key, name, text::slug(name), login, Json(ids), duties.role.name(), sections],
    )?;
    account::active(db, &key)?.context("the account was not made")
}

/// A slip in a name must not make a second account, least of all a student's with the staff's rights.
fn require_unlike(name: &str, other: &Entry) -> Result<()> {
    let (theirs, login) = (&other.account.name, &other.account.login);
    let mut known = other.ids.iter().chain([theirs]);
    let is_same = known.clone().any(|known| plain(known) == plain(name)) || *login == text::file_stem(name);
    match (is_same, other.is_student()) {
        (true, true) => refuse(say!("access.is-student", name = name)),
        (true, false) => refuse(say!("access.is-staff", name = name)),
        // Two people's addresses often differ by a letter or two.
        _ if name.contains('@') => Ok(()),
        _ if known.any(|known| text::is_slip_of(name, known)) => {
            refuse(say!("access.is-alike", name = name, other = text::visible(theirs)))
        }
        _ => Ok(()),
    }
}

/// As the roster spells them. One that they already `hold` may have no student now.
fn sections_of(db: &Connection, duties: &Duties, held: &[String]) -> Result<Option<Json<Vec<String>>>> {
    match duties.role {
        Role::Student => return refuse(say!("access.no-role")),
        _ if duties.sections.is_empty() => return Ok(None),
        Role::Teacher => return refuse(say!("access.teacher-sees-all")),
        Role::Assistant => {}
    }
    let known = roster::sections(db)?;
    let spelled = |wanted: &String| match known.iter().chain(held).find(|known| plain(known) == plain(wanted))
    {
        Some(section) => Ok(section.clone()),
        None if known.is_empty() => refuse(say!("access.no-sections")),
        None => {
            refuse(say!("access.no-such-section", name = text::visible(wanted), known = text::listed(&known)))
        }
    };
    let sections: Vec<_> = duties.sections.iter().map(spelled).try_collect()?;
    Ok(Some(Json(sections.into_iter().sorted().dedup().collect())))
}

pub fn change(db: &Connection, member: &Entry, duties: &Duties) -> Result<()> {
    require_staff(member)?;
    if duties.role != Role::Teacher {
        require_another_teacher(db, member)?;
    }
    let sections = sections_of(db, duties, member.account.sections.as_deref().unwrap_or_default())?;
    let sql = "UPDATE accounts SET role = ?, sections = ? WHERE key = ?";
    db.run(sql, (duties.role.name(), sections, &member.account.key)).map(drop)
}

/// What they decided stays, under their name.
pub fn remove(db: &Connection, member: &Entry) -> Result<()> {
    require_staff(member)?;
    require_another_teacher(db, member)?;
    db.run("UPDATE accounts SET is_active = 0, password = NULL WHERE key = ?", [&member.account.key])?;
    credentials::remove_all(db, &Kind::ALL, &member.account.key)
}

fn require_staff(member: &Entry) -> Result<()> {
    match member.is_student() {
        true => refuse(say!("access.is-student", name = text::visible(&member.account.name))),
        false => Ok(()),
    }
}

/// A teacher who has not yet accepted their invitation is no stand-in for one who has.
fn require_another_teacher(db: &Connection, leaving: &Entry) -> Result<()> {
    let stands_in = |other: &Entry| {
        let is_another = other.account.role == Role::Teacher && other.account.key != leaving.account.key;
        is_another && (other.has_password || !leaving.has_password)
    };
    if leaving.account.role == Role::Teacher && !all(db)?.iter().any(stands_in) {
        return refuse(say!("access.last-teacher", name = leaving.account.name));
    }
    Ok(())
}
