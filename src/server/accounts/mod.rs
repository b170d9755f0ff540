//! People, and how each shows who they are.

mod account;
pub(crate) mod credentials;
pub(crate) mod signing_in;
pub(crate) mod teams;

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::db::Queries;
use crate::folder::Folder;
pub use account::Role;
pub(crate) use account::{Account, follow_roster};
use credentials::Kind;
use gradebook::plain;

pub(crate) const TEMPLATES: &[(&str, &str)] =
    &templates!("accounts/" from "templates/": "invitation.html", "team.html");

/// The one account that goes by this name, id or key.
fn called(folder: &Folder, name: &str) -> Result<Account> {
    let all = folder.db.read(account::all)?.into_iter();
    let is_it =
        |own: &Account| [&own.key, &own.login, &own.name].iter().any(|known| plain(known) == plain(name));
    let stranger = || format!("`{}` is not exactly one person of this course", base::text::visible(name));
    all.filter(is_it).exactly_one().ok().with_context(stranger)
}

/// For scripts.
pub fn new_token(folder: &Folder, person: &str) -> Result<String> {
    let account = called(folder, person)?;
    folder.db.write(|db| credentials::create(db, Kind::Token, &account.key, "gabarito token"))
}

/// A one-time link. A member of staff who is new gets an account.
pub fn invite(folder: &Folder, person: &str, role: Role) -> Result<String> {
    if role != Role::Student && called(folder, person).is_err() {
        folder.db.write(|db| account::add_staff(db, person, role))?;
    }
    let (account, url) = (called(folder, person)?, folder.db.setting("url")?.unwrap_or_default());
    let secret = folder.db.write(|db| credentials::create(db, Kind::Invitation, &account.key, ""))?;
    Ok(format!("{url}invitations/{secret}"))
}

/// As CSV.
pub fn invite_all(folder: &Folder, people: &[String], role: Option<Role>) -> Result<String> {
    let students = folder.db.read(account::all)?.into_iter().filter(|own| own.role == Role::Student);
    let people = if people.is_empty() { students.map(|own| own.key).collect() } else { people.to_vec() };
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["student", "id", "link"])?;
    for person in people {
        let link = invite(folder, &person, role.unwrap_or(Role::Student))?;
        let account = called(folder, &person)?;
        table.write_record([account.name, account.login, link])?;
    }
    Ok(String::from_utf8(table.into_inner()?)?)
}

pub(crate) fn first_link(folder: &Folder) -> Result<Option<String>> {
    let sql = "SELECT 1 FROM accounts WHERE role = 'teacher' AND password IS NOT NULL";
    let has_teacher = folder.db.read(|db| db.one(sql, [], |_| Ok(())))?.is_some();
    (!has_teacher).then(|| invite(folder, "teacher", Role::Teacher)).transpose()
}
