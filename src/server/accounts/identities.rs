//! Who someone is elsewhere: an issuer, and the id that it knows them by. Each stands for one account.

use anyhow::Result;
use rusqlite::Connection;

use super::account::{self, Entry};
use crate::db::Queries;

/// The key of their account, which may have left the course or be yet to be made.
pub fn key_of(db: &Connection, issuer: &str, subject: &str) -> Result<Option<String>> {
    db.one("SELECT account FROM identities WHERE issuer = ? AND subject = ?", [issuer, subject], |row| {
        row.get(0)
    })
}

/// `None` unless they are in the course now.
pub fn account_of(db: &Connection, issuer: &str, subject: &str) -> Result<Option<Entry>> {
    key_of(db, issuer, subject)?.map_or(Ok(None), |key| account::active(db, &key))
}

/// The keys of the accounts that this issuer knows.
pub fn accounts_at(db: &Connection, issuer: &str) -> Result<Vec<String>> {
    db.all("SELECT account FROM identities WHERE issuer = ?", [issuer], |row| row.get(0))
}

pub fn has_any(db: &Connection, key: &str) -> Result<bool> {
    Ok(db.one("SELECT 1 FROM identities WHERE account = ?", [key], |_| Ok(()))?.is_some())
}

/// It replaces the account that they had.
pub fn bind(db: &Connection, issuer: &str, subject: &str, key: &str) -> Result<()> {
    db.run("REPLACE INTO identities (issuer, subject, account) VALUES (?, ?, ?)", [issuer, subject, key])
        .map(drop)
}

pub fn remove(db: &Connection, issuer: &str, subject: &str) -> Result<()> {
    db.run("DELETE FROM identities WHERE issuer = ? AND subject = ?", [issuer, subject]).map(drop)
}

pub fn remove_all(db: &Connection, key: &str) -> Result<()> {
    db.run("DELETE FROM identities WHERE account = ?", [key]).map(drop)
}
