//! One person's account.

use anyhow::Result;
use rusqlite::{Connection, Row, params};
use serde::Serialize;

use crate::db::{Json, Queries, Read};
use base::messages::Lang;
use base::text;
use gradebook::{Person, plain};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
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

pub fn all(db: &Connection) -> Result<Vec<Account>> {
    db.all("SELECT * FROM accounts WHERE is_active ORDER BY name", [], Account::read)
}

pub fn add_staff(db: &Connection, name: &str, role: Role) -> Result<()> {
    let login = text::file_stem(name);
    let sql = "INSERT INTO accounts (key, name, login, role) VALUES ('@' || ?2, ?1, ?2, ?3)";
    db.run(sql, [name, &login, role.name()]).map(drop)
}

/// Someone who leaves the roster can no longer sign in, and has all as it was if they come back.
pub fn follow_roster(db: &Connection, students: &[Person]) -> Result<()> {
    let keys: Vec<_> = students.iter().map(|person| &person.key).collect();
    let sql = "UPDATE accounts SET is_active = 0
        WHERE role = 'student' AND is_active AND key NOT IN (SELECT value FROM json_each(?))";
    db.run(sql, [Json(keys)])?;
    for Person { key, name, shown_id, .. } in students {
        let sql = "INSERT INTO accounts (key, name, login, role) VALUES (?1, ?2, ?3, 'student')
            ON CONFLICT DO UPDATE SET name = ?2, login = ?3, is_active = 1
            WHERE name != ?2 OR login != ?3 OR NOT is_active";
        db.run(sql, params![key, name, shown_id.as_ref().unwrap_or(key)])?;
    }
    Ok(())
}
