//! Secrets that stand for an account. Each is random, and only its digest is kept.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};

use super::Account;
use crate::db::{Db, Queries, Time};
use crate::secret;

/// A token's last use is known to within this, so that most requests write nothing.
const GRAIN_OF_USE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Session,
    /// It opens nothing. It shows that a browser has signed in before, so others' guesses do not hold it up.
    Browser,
    Token,
    Invitation,
}

/// One as its owner sees it.
pub struct Listed {
    pub id: String,
    pub label: String,
    pub created: Timestamp,
    pub used: Option<Timestamp>,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Session, Self::Browser, Self::Token, Self::Invitation];

    fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Browser => "browser",
            Self::Token => "token",
            Self::Invitation => "invitation",
        }
    }
}

/// Returns the secret, which is not kept.
pub fn create(
    db: &Connection,
    kind: Kind,
    account: &str,
    label: &str,
    lifetime: Option<SignedDuration>,
) -> Result<String> {
    let (secret, now) = (secret::new()?, Timestamp::now());
    let expires = lifetime.map(|lifetime| Time(now + lifetime));
    db.run("DELETE FROM credentials WHERE account = ? AND expires < ?", (account, Time(now)))?;
    db.run(
        "INSERT INTO credentials (digest, kind, account, id, label, created, expires) VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![secret::digest(&secret), kind.name(), account, secret::new_id()?, label, Time(now), expires],
    )?;
    Ok(secret)
}

pub fn account_of(db: &Connection, kind: Kind, secret: &str) -> Result<Option<Account>> {
    Ok(with_last_use(db, kind, secret)?.map(|(account, _)| account))
}

fn with_last_use(db: &Connection, kind: Kind, secret: &str) -> Result<Option<(Account, Option<Time>)>> {
    let sql = "SELECT accounts.*, used FROM credentials JOIN accounts ON key = account
        WHERE digest = ? AND kind = ? AND is_active AND (expires IS NULL OR expires > ?)";
    db.one(sql, (secret::digest(secret), kind.name(), Time::now()), |row| {
        Ok((Account::read(row)?, row.get("used")?))
    })
}

/// [`account_of`], for the secret that a request comes with. A token's use is noted.
pub fn identify(db: &Db, kind: Kind, secret: &str) -> Result<Option<Account>> {
    let Some((account, used)) = db.read(|db| with_last_use(db, kind, secret))? else { return Ok(None) };
    let now = Timestamp::now();
    if kind == Kind::Token && used.is_none_or(|Time(used)| used + GRAIN_OF_USE < now) {
        let sql = "UPDATE credentials SET used = ? WHERE digest = ?";
        // A full disk must not keep anyone from reading.
        let _ = db.write_quickly(|db| db.run(sql, (Time(now), secret::digest(secret))));
    }
    Ok(Some(account))
}

/// The newest first.
pub fn list(db: &Connection, kind: Kind, account: &str) -> Result<Vec<Listed>> {
    let sql = "SELECT id, label, created, used FROM credentials
        WHERE account = ? AND kind = ? AND (expires IS NULL OR expires > ?) ORDER BY created DESC";
    db.all(sql, (account, kind.name(), Time::now()), |row| {
        let (id, label, Time(created), used): (_, _, _, Option<Time>) = row.try_into()?;
        Ok(Listed { id, label, created, used: used.map(|Time(used)| used) })
    })
}

pub fn remove(db: &Connection, kind: Kind, secret: &str) -> Result<()> {
    db.run("DELETE FROM credentials WHERE digest = ? AND kind = ?", (secret::digest(secret), kind.name()))
        .map(drop)
}

/// By the id that [`list`] gives.
pub fn revoke(db: &Connection, kind: Kind, account: &str, id: &str) -> Result<()> {
    db.run("DELETE FROM credentials WHERE account = ? AND kind = ? AND id = ?", [account, kind.name(), id])
        .map(drop)
}

pub fn keep_newest(db: &Connection, kind: Kind, account: &str, most: usize) -> Result<()> {
    list(db, kind, account)?.iter().skip(most).try_for_each(|old| revoke(db, kind, account, &old.id))
}

pub fn remove_all(db: &Connection, kinds: &[Kind], account: &str) -> Result<()> {
    for kind in kinds {
        db.run("DELETE FROM credentials WHERE account = ? AND kind = ?", [account, kind.name()])?;
    }
    Ok(())
}

/// Of any account.
pub fn remove_labelled(db: &Connection, kind: Kind, label: &str) -> Result<()> {
    db.run("DELETE FROM credentials WHERE kind = ? AND label = ?", [kind.name(), label]).map(drop)
}

/// All but the one with this secret.
pub fn remove_other_sessions(db: &Connection, account: &str, secret: &str) -> Result<()> {
    let sql = "DELETE FROM credentials WHERE account = ? AND kind = 'session' AND digest != ?";
    db.run(sql, (account, secret::digest(secret))).map(drop)
}
