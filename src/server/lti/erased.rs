//! Students who were erased while the platform still lists them. If they joined again, with no work, zeros would
//! replace their marks there.

use anyhow::Result;
use rusqlite::Connection;

use crate::db::Queries;
use crate::secret;

fn digest_of(issuer: &str, subject: &str) -> String {
    secret::digest(&format!("{:?}", ["erased", issuer, subject]))
}

/// Before the account's rows are erased.
pub fn remember(db: &Connection, account: &str) -> Result<()> {
    let sql = "SELECT issuer, subject FROM identities WHERE account = ? AND issuer IN (SELECT issuer FROM lti_courses)";
    let known: Vec<(String, String)> = db.all(sql, [account], |row| row.try_into())?;
    known.iter().try_for_each(|(issuer, subject)| {
        db.run("REPLACE INTO lti_erased VALUES (?)", [digest_of(issuer, subject)]).map(drop)
    })
}

pub fn has(db: &Connection, issuer: &str, subject: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM lti_erased WHERE digest = ?";
    Ok(db.one(sql, [digest_of(issuer, subject)], |_| Ok(()))?.is_some())
}

pub fn forget(db: &Connection, issuer: &str, subject: &str) -> Result<()> {
    db.run("DELETE FROM lti_erased WHERE digest = ?", [digest_of(issuer, subject)]).map(drop)
}
