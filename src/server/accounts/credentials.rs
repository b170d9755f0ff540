//! Secrets that stand for an account: sessions, personal tokens and invitations.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};

use super::Account;
use crate::db::{Queries, Time};
use crate::secret;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Session,
    Token,
    Invitation,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Token => "token",
            Self::Invitation => "invitation",
        }
    }

    pub fn lifetime(self) -> Option<SignedDuration> {
        (self != Self::Token).then_some(SignedDuration::from_hours(30 * 24))
    }
}

/// Returns the secret, which is not kept.
pub fn create(db: &Connection, kind: Kind, account: &str, label: &str) -> Result<String> {
    let (secret, now) = (secret::new()?, Timestamp::now());
    let expires = kind.lifetime().map(|lifetime| Time(now + lifetime));
    db.run(
        "INSERT INTO credentials (digest, kind, account, id, label, created, expires) VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![secret::digest(&secret), kind.name(), account, secret::new_id()?, label, Time(now), expires],
    )?;
    Ok(secret)
}

pub fn account_of(db: &Connection, kind: Kind, secret: &str) -> Result<Option<Account>> {
    let sql = "SELECT accounts.* FROM credentials JOIN accounts ON key = account
        WHERE digest = ? AND kind = ? AND is_active AND (expires IS NULL OR expires > ?)";
    db.one(sql, params![secret::digest(secret), kind.name(), Time::now()], Account::read)
}

/// Returns whether there was one.
pub fn remove(db: &Connection, secret: &str) -> Result<bool> {
    Ok(db.run("DELETE FROM credentials WHERE digest = ?", [secret::digest(secret)])? > 0)
}
