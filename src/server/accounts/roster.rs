//! Students' accounts follow the roster, and none ever passes to another person.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use rusqlite::{Connection, params};

use super::account::{self, Entry};
use super::credentials::{self, Kind};
use super::finding::id_form;
use super::identities;
use crate::db::{Json, Queries};
use base::messages::Message;
use base::text;
use gradebook::{Person, enrolled, plain};

fn login_of(student: &Person) -> &str {
    student.shown_id.as_deref().unwrap_or(&student.key)
}

fn ids_of(student: &Person) -> Vec<String> {
    let others = student.ids.iter().map(String::as_str);
    [login_of(student)].into_iter().chain(others).map(id_form).unique().collect()
}

/// Why this roster is not published: someone could not sign in by it, or it leaves open whose an account is.
pub fn roster_problem(db: &Connection, students: &[Person]) -> Result<Option<Message>> {
    let all = account::all(db)?;
    Ok(shared_login(students, &all).or_else(|| lookalike(students, &all)))
}

fn label(name: &str, id: &str) -> String {
    text::visible(format!("{name} ({id})"))
}

fn shared_login(students: &[Person], all: &[Entry]) -> Option<Message> {
    let staff = all.iter().filter(|entry| entry.is_active && !entry.is_student());
    let mut owners: HashMap<_, _> =
        staff.map(|entry| (id_form(&entry.account.login), &entry.account.name)).collect();
    students.iter().find_map(|student| {
        let other = text::visible(owners.insert(id_form(login_of(student)), &student.name)?);
        Some(say!("access.shared-id", student = label(&student.name, login_of(student)), other = other))
    })
}

/// One row that goes and another like it that comes may be one student or two. Either guess could give someone a
/// classmate's work, or take away their own.
fn lookalike(students: &[Person], all: &[Entry]) -> Option<Message> {
    let staying: HashSet<_> = students.iter().map(|student| &student.key).collect();
    let known: HashSet<_> = all.iter().map(|entry| &entry.account.key).collect();
    let before = all.iter().filter(|entry| entry.is_active && entry.is_student());
    let (mut by_name, mut by_id) = (HashMap::new(), HashMap::new());
    for Entry { account, ids, .. } in before.filter(|entry| !staying.contains(&entry.account.key)) {
        by_name.insert(plain(&account.name), account);
        let addresses = ids.iter().filter(|id| id.contains('@'));
        by_id.extend(addresses.chain(ids.first()).map(|id| (id, account)));
    }
    students.iter().filter(|student| !known.contains(&student.key)).find_map(|new| {
        let ids = ids_of(new);
        let old = by_name.get(&plain(&new.name)).or_else(|| ids.iter().find_map(|id| by_id.get(id)))?;
        let former_id = (!ids.contains(&id_form(&old.login))).then_some(&old.login);
        let former_name = (plain(&old.name) != plain(&new.name)).then_some(&old.name);
        let former = text::visible(former_id.into_iter().chain(former_name).join("|"));
        let (old, new) = (label(&old.name, &old.login), label(&new.name, login_of(new)));
        Some(say!("access.lookalike", old = old, new = new, former = former))
    })
}

/// Someone who leaves the roster can no longer sign in, and has all as it was if they come back.
pub fn follow_roster(db: &Connection, students: &[Person]) -> Result<()> {
    let before = account::all(db)?.into_iter().filter(Entry::is_student);
    let mut before: HashMap<_, _> = before.map(|entry| (entry.account.key.clone(), entry)).collect();
    for student in students {
        match before.remove(&student.key) {
            Some(entry) if is_current(&entry, student) => continue,
            // Their key follows from the platform's id, whatever they call themselves there.
            Some(_) if student.key.starts_with(enrolled::KEY_PREFIX) => {}
            // The register gives no key to another person, but its file may have been lost or replaced.
            Some(entry) if !student.is_surely(&entry.account.name, &entry.ids) => {
                account::set_password(db, &student.key, None)?;
                credentials::remove_all(db, &Kind::ALL, &student.key)?;
                identities::remove_all(db, &student.key)?;
            }
            _ => {}
        }
        let Person { key, name, section, .. } = student;
        let sql = "INSERT INTO accounts (key, name, slug, login, ids, section, role)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, 'student')
            ON CONFLICT DO UPDATE SET name = ?2, slug = ?3, login = ?4, ids = ?5, section = ?6, is_active = 1";
        db.run(sql, params![key, name, text::slug(name), login_of(student), Json(ids_of(student)), section])?;
    }
    for (key, _) in before.iter().filter(|(_, entry)| entry.is_active) {
        db.run("UPDATE accounts SET is_active = 0 WHERE key = ?", [key])?;
    }
    Ok(())
}

fn is_current(entry: &Entry, student: &Person) -> bool {
    entry.is_active
        && entry.account.name == student.name
        && entry.account.login == login_of(student)
        && entry.section == student.section
        && entry.ids == ids_of(student)
}

/// Those that some student is in now.
pub fn sections(db: &Connection) -> Result<Vec<String>> {
    let sql =
        "SELECT DISTINCT section FROM accounts WHERE is_active AND section IS NOT NULL ORDER BY section";
    db.all(sql, [], |row| row.get(0))
}
