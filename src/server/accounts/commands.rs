//! What `gabarito invite` and `gabarito token` do, whether or not the server is running. Each does all or nothing.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rusqlite::Connection;

use super::account::{self, Entry, Role};
use super::credentials::{self, Kind};
use super::finding;
use super::inviting::{self, Links};
use super::staff::{self, Duties};
use crate::folder::Folder;
use crate::mail;
use base::text;

pub struct Invitation<'a> {
    /// With none, each student who cannot sign in yet.
    pub people: &'a [String],
    pub role: Option<Role>,
    /// `None` leaves an assistant's as they are, and an empty list is every section.
    pub sections: Option<Vec<String>>,
    /// Only those who have no address get their link in the table.
    pub is_mailed: bool,
}

pub struct Invited {
    pub csv: String,
    /// What changed, beyond the links.
    pub notes: Vec<String>,
}

pub fn invite(folder: &Folder, invitation: &Invitation) -> Result<Invited> {
    let links = Links::of(folder)?;
    if invitation.is_mailed && !mail::is_set(folder)? {
        bail!("the server sends no mail; add a table [mail] to server.toml, and start it again");
    }
    folder.db.write(|db| {
        let mut notes = Vec::new();
        let mut people = match invitation.people {
            [] => inviting::awaited(db)?,
            _ => named_in(db, invitation, &mut notes)?,
        };
        for Entry { account, .. } in people.iter().filter(|person| person.has_password) {
            notes.push(format!(
                "{} has a password; using the link resets it, and ends their tokens",
                account.name
            ));
        }
        if people.is_empty() {
            notes.push("Every student can sign in already. To reset someone's access, name them".into());
        }
        if invitation.is_mailed {
            let mailed = people.extract_if(.., |person| mail::address_of(person).is_some()).collect_vec();
            mailed.iter().try_for_each(|person| mail::letters::invite(db, person))?;
            notes.push(format!("Links that the server will mail, once it runs: {}", mailed.len()));
            notes.extend(people.iter().map(|person| format!("{} has no address", person.account.name)));
        }
        Ok(Invited { csv: links.table(db, &people)?, notes })
    })
}

fn named_in(db: &Connection, invitation: &Invitation, notes: &mut Vec<String>) -> Result<Vec<Entry>> {
    let (mut all, mut people) = (account::all(db)?, Vec::new());
    for name in invitation.people {
        if invitation.role.is_some() || invitation.sections.is_some() {
            notes.push(describe(&appoint(db, &all, name, invitation)?));
            all = account::all(db)?;
        }
        people.push(finding::one_called(&all, name)?.clone());
    }
    Ok(people.into_iter().unique_by(|person| person.account.key.clone()).collect())
}

fn appoint(db: &Connection, all: &[Entry], name: &str, invitation: &Invitation) -> Result<Entry> {
    let Invitation { role, sections, .. } = invitation;
    if let (None, Some(role)) = (finding::called(all, name)?, *role) {
        return staff::add(db, name, &Duties { role, sections: sections.clone().unwrap_or_default() });
    }
    let member = finding::one_called(all, name)?;
    let role = role.unwrap_or(member.account.role);
    let held = member.account.sections.clone().filter(|_| role == Role::Assistant);
    staff::change(db, member, &Duties { role, sections: sections.clone().or(held).unwrap_or_default() })?;
    account::active(db, &member.account.key)?.context("the account is gone")
}

fn describe(Entry { account, .. }: &Entry) -> String {
    let duties = match (account.role, &account.sections) {
        (Role::Assistant, Some(sections)) => format!("an assistant, held to {}", text::listed(sections)),
        (Role::Assistant, None) => "an assistant of every section".into(),
        (role, _) => format!("a {}", role.name()),
    };
    format!("{} is {duties}", account.name)
}

/// Returns their names.
pub fn remove_staff(folder: &Folder, people: &[String]) -> Result<Vec<String>> {
    folder.db.write(|db| {
        let (all, mut removed) = (account::all(db)?, Vec::new());
        for name in people {
            let member = finding::one_called(&all, name)?;
            if member.is_student() {
                bail!(
                    "`{}` is a student; take them off the roster, and run `gabarito publish`",
                    text::visible(name)
                );
            }
            staff::remove(db, member)?;
            removed.push(member.account.name.clone());
        }
        Ok(removed)
    })
}

pub fn new_token(folder: &Folder, person: &str) -> Result<String> {
    let (all, id) = (|| folder.db.read(account::all), folder.db.read(|db| finding::by_id(db, person))?);
    let owner = id.map_or_else(|| finding::one_called(&all()?, person).cloned(), Ok)?;
    folder.db.write(|db| credentials::create(db, Kind::Token, &owner.account.key, "gabarito token", None))
}
