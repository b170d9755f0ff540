//! Students' accounts follow the roster, and none ever passes to another person.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use itertools::Itertools;
use rusqlite::{Connection, params};

use super::account::{self, Entry};
use super::credentials::{self, Kind};
use super::finding::id_form;
use super::identities;
use crate::db::{Json, Queries};
use crate::folder::Folder;
use base::text;
use gradebook::term::Term;
use gradebook::{Person, Register, enrolled, plain};

fn login_of(student: &Person) -> &str {
    student.shown_id.as_deref().unwrap_or(&student.key)
}

fn ids_of(student: &Person) -> Vec<String> {
    let others = student.ids.iter().map(String::as_str);
    [login_of(student)].into_iter().chain(others).map(id_form).unique().collect()
}

/// Refuses a roster by which someone could not sign in, or that leaves it open whose an account is.
pub fn check_roster(folder: &Folder, term: &Term) -> Result<()> {
    let students = term.students(&mut Register::load(&folder.out)?, &folder.out)?;
    let all = folder.db.read(account::all)?;
    require_own_logins(&students, &all)?;
    require_no_lookalikes(&students, &all)
}

fn require_own_logins(students: &[Person], all: &[Entry]) -> Result<()> {
    let staff = all.iter().filter(|entry| entry.is_active && !entry.is_student());
    let mut owners: HashMap<_, _> =
        staff.map(|entry| (id_form(&entry.account.login), &entry.account.name)).collect();
    for student in students {
        if let Some(other) = owners.insert(id_form(login_of(student)), &student.name) {
            let [name, id, other] = [&student.name, login_of(student), other].map(text::visible);
            bail!(
                "the roster gives {name} the id `{id}`, which {other} has too; people sign in by it, so give each their own"
            );
        }
    }
    Ok(())
}

/// One row that goes and another like it that comes may be one student or two. Either guess could give someone a
/// classmate's work, or take away their own.
fn require_no_lookalikes(students: &[Person], all: &[Entry]) -> Result<()> {
    let staying: HashSet<_> = students.iter().map(|student| &student.key).collect();
    let known: HashSet<_> = all.iter().map(|entry| &entry.account.key).collect();
    let leaving = all.iter().filter(|entry| entry.is_active && entry.is_student());
    let (mut by_name, mut by_login) = (HashMap::new(), HashMap::new());
    for Entry { account, .. } in leaving.filter(|entry| !staying.contains(&entry.account.key)) {
        by_name.insert(plain(&account.name), account);
        by_login.insert(id_form(&account.login), account);
    }
    for new in students.iter().filter(|student| !known.contains(&student.key)) {
        let namesake = by_name.get(&plain(&new.name)).map(|old| (old, "id", &old.login));
        let with_id =
            || ids_of(new).iter().find_map(|id| by_login.get(id)).map(|old| (old, "name", &old.name));
        let Some((old, what, former)) = namesake.or_else(with_id) else { continue };
        let [name, id, old_name, old_id, former] =
            [&new.name, login_of(new), &old.name, &old.login, former].map(text::visible);
        bail!(
            "the roster had {old_name} ({old_id}), and now has {name} ({id}). If they are one student, put the former \
            {what} `{former}` in a column `aliases` of the new row. If they are two, publish once with neither row"
        );
    }
    Ok(())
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
