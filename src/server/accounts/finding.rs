//! Finding the one account that an id or a name stands for. A key is never looked up: it may be an id that has since
//! passed to someone else.

use anyhow::{Result, bail};
use itertools::Itertools;
use rusqlite::Connection;

use super::account::Entry;
use crate::db::Queries;
use base::text;
use gradebook::plain;

/// Case does not tell two ids apart, nor do leading zeros. Punctuation does, as it does in addresses.
pub fn id_form(id: &str) -> String {
    let id = id.trim();
    if !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()) { plain(id) } else { id.to_lowercase() }
}

/// An id that several have is only that of the one whose login it is.
fn owner_among<'e>(bearers: impl Iterator<Item = &'e Entry>, id: &str) -> Option<&'e Entry> {
    let bearers = bearers.collect_vec();
    let is_theirs = |entry: &&Entry| bearers.len() == 1 || entry.ids.first().is_some_and(|login| login == id);
    bearers.iter().copied().filter(is_theirs).exactly_one().ok()
}

/// Among those who are in the course now. It reads every row, whether or not one fits.
pub fn by_id(db: &Connection, typed: &str) -> Result<Option<Entry>> {
    let sql =
        "SELECT * FROM accounts WHERE is_active AND EXISTS (SELECT 1 FROM json_each(ids) WHERE value = ?)";
    let id = id_form(typed);
    Ok(owner_among(db.all(sql, [&id], Entry::read)?.iter(), &id).cloned())
}

/// By an id, else by a name, among those who are in the course now. It is an error if several go by it.
pub fn called<'e>(all: &'e [Entry], name: &str) -> Result<Option<&'e Entry>> {
    let (id, active) = (id_form(name), || all.iter().filter(|entry| entry.is_active));
    let bearers = || active().filter(|entry| entry.ids.contains(&id));
    if let Some(owner) = owner_among(bearers(), &id) {
        return Ok(Some(owner));
    }
    let namesakes = active().filter(|entry| plain(&entry.account.name) == plain(name));
    match bearers().chain(namesakes).unique_by(|entry| &entry.account.key).collect_vec()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => {
            let logins = text::listed(several.iter().map(|entry| &entry.account.login));
            bail!("several people go by `{}`; write one of their ids: {logins}", text::visible(name))
        }
    }
}

/// [`called`], for someone who must be there.
pub fn one_called<'e>(all: &'e [Entry], name: &str) -> Result<&'e Entry> {
    if let Some(found) = called(all, name)? {
        return Ok(found);
    }
    let shown = text::visible(name);
    let was_it =
        |entry: &Entry| entry.ids.contains(&id_form(name)) || plain(&entry.account.name) == plain(name);
    if all.iter().any(|entry| entry.is_student() && was_it(entry)) {
        bail!("`{shown}` is no longer in the roster; put them back, and run `gabarito publish`");
    }
    let active = all.iter().filter(|entry| entry.is_active);
    let known = active.flat_map(|entry| [&*entry.account.name, &*entry.account.login]);
    let mend = match text::suggestion(name, known) {
        none if none.is_empty() => {
            "; add a student to the roster and publish, or staff with `invite --role`".into()
        }
        nearest => nearest,
    };
    bail!("`{shown}` is nobody in this course{mend}")
}
