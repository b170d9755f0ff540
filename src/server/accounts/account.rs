//! One person's account.

use anyhow::Result;
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::db::{Json, Queries, Read};
use base::messages::Lang;
use gradebook::plain;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Student,
    Assistant,
    Teacher,
}

#[derive(Clone, Serialize)]
pub struct Account {
    pub key: String,
    pub name: String,
    pub login: String,
    pub role: Role,
    /// For an assistant who is held to these.
    pub sections: Option<Vec<String>>,
    pub lang: Option<Lang>,
}

/// An account as those who manage it see it.
#[derive(Clone, Serialize)]
pub struct Entry {
    pub account: Account,
    /// Each that they may sign in by, in its [`super::finding::id_form`]. The first is their login.
    pub ids: Vec<String>,
    /// A student's own.
    pub section: Option<String>,
    pub has_password: bool,
    /// They are in the roster or on the staff now.
    pub is_active: bool,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Student => "student",
            Self::Assistant => "assistant",
            Self::Teacher => "teacher",
        }
    }
}

impl Account {
    pub(super) fn read(row: &Row) -> Read<Self> {
        let role: String = row.get("role")?;
        let staff = [Role::Teacher, Role::Assistant].into_iter().find(|known| known.name() == role);
        let lang: Option<String> = row.get("lang")?;
        Ok(Self {
            key: row.get("key")?,
            name: row.get("name")?,
            login: row.get("login")?,
            role: staff.unwrap_or(Role::Student),
            sections: row.get::<_, Option<Json<_>>>("sections")?.map(|Json(sections)| sections),
            lang: [Lang::En, Lang::Pt].into_iter().find(|known| lang.as_deref() == Some(known.code())),
        })
    }

    /// Whether this is staff who may see the students of that section.
    pub fn oversees(&self, section: Option<&str>) -> bool {
        let is_among = |own: &Vec<String>| {
            section.is_some_and(|section| own.iter().any(|own| plain(own) == plain(section)))
        };
        match self.role {
            Role::Student => false,
            Role::Assistant => self.sections.as_ref().is_none_or(is_among),
            Role::Teacher => true,
        }
    }
}

impl Entry {
    pub fn read(row: &Row) -> Read<Self> {
        Ok(Self {
            account: Account::read(row)?,
            ids: row.get::<_, Json<_>>("ids")?.0,
            section: row.get("section")?,
            has_password: row.get::<_, Option<String>>("password")?.is_some(),
            is_active: row.get("is_active")?,
        })
    }

    pub fn is_student(&self) -> bool {
        self.account.role == Role::Student
    }
}

/// With those who have left.
pub fn all(db: &Connection) -> Result<Vec<Entry>> {
    db.all("SELECT * FROM accounts ORDER BY slug, key", [], Entry::read)
}

pub fn active(db: &Connection, key: &str) -> Result<Option<Entry>> {
    db.one("SELECT * FROM accounts WHERE key = ? AND is_active", [key], Entry::read)
}

/// The hash of their password.
pub fn password_of(db: &Connection, key: &str) -> Result<Option<String>> {
    Ok(db
        .one("SELECT password FROM accounts WHERE key = ? AND is_active", [key], |row| row.get(0))?
        .flatten())
}

pub fn set_password(db: &Connection, key: &str, hash: Option<&str>) -> Result<()> {
    crate::log::note(format_args!(
        "the password of {key} was {}",
        if hash.is_some() { "set" } else { "cleared" }
    ));
    db.run("UPDATE accounts SET password = ? WHERE key = ?", (hash, key)).map(drop)
}

pub fn set_lang(db: &Connection, key: &str, lang: Lang) -> Result<()> {
    db.run("UPDATE accounts SET lang = ? WHERE key = ?", [lang.code(), key]).map(drop)
}
