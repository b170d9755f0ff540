//! People, and how each shows who they are.

mod account;
pub(crate) mod credentials;
pub(crate) mod signing_in;

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::db::Queries;
use crate::folder::Folder;
pub use account::Role;
pub(crate) use account::{Account, follow_roster};
use credentials::Kind;
use gradebook::plain;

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

pub(crate) fn first_link(folder: &Folder) -> Result<Option<String>> {
    let sql = "SELECT 1 FROM accounts WHERE role = 'teacher' AND password IS NOT NULL";
    let has_teacher = folder.db.read(|db| db.one(sql, [], |_| Ok(())))?.is_some();
    (!has_teacher).then(|| invite(folder, "teacher", Role::Teacher)).transpose()
}
