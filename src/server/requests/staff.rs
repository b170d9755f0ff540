//! A member of staff, and the students whom they may see.

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Value, context};
use serde::Deserialize;
use std::sync::Arc;

use super::tickets::Ticket;
use crate::accounts::{Account, Role};
use crate::app::{App, Current};
use crate::db::Queries;
use crate::http::{Refusal, Visit};
use crate::pages::address;
use base::text;
use gradebook::results::LiveAssignment;
use gradebook::{Person, plain};

pub struct Staff {
    pub app: App,
    pub current: Arc<Current>,
    pub account: Account,
    /// No other member of staff has it.
    pub name: String,
}

/// One team's work in one assignment, as far as a member of staff may see it.
pub struct Work<'s> {
    pub live: &'s LiveAssignment,
    /// The one whom the address names.
    pub person: &'s Person,
    /// The keys of the whole team.
    pub team: Vec<String>,
    /// Those of them whom this member of staff oversees.
    pub members: Vec<&'s Person>,
}

/// A queue's filter.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Section {
    /// Empty for all.
    pub section: String,
}

/// Whether any of those students is in that section. With none, whether any of them has none.
pub fn is_in_section(current: &Current, keys: &[String], section: Option<&str>) -> bool {
    let mut people = keys.iter().filter_map(|key| current.live.everyone.get(key));
    people.any(|person| person.section.as_deref().map(plain) == section.map(plain))
}

impl Staff {
    pub fn of(app: &App, visit: &Visit) -> Result<Self> {
        let account = visit.account.clone();
        let sql = "SELECT name FROM accounts WHERE key >= '@' AND key < 'A' AND key != ?";
        let others: Vec<String> = app.db().read(|db| db.all(sql, [&account.key], |row| row.get(0)))?;
        let has_namesake = others.iter().any(|other| plain(other) == plain(&account.name));
        let name =
            if has_namesake { format!("{} ({})", account.name, account.login) } else { account.name.clone() };
        Ok(Self { app: app.clone(), current: app.current(), account, name })
    }

    pub fn is_teacher(&self) -> bool {
        self.account.role == Role::Teacher
    }

    pub fn overseen(&self, keys: &[String]) -> Vec<&Person> {
        let people = keys.iter().filter_map(|key| self.current.live.everyone.get(key));
        people.filter(|person| self.account.oversees(person.section.as_deref())).collect()
    }

    /// Whether they may see any of these students, in the section that they chose.
    pub fn sees(&self, keys: &[String], Section { section }: &Section) -> bool {
        let is_chosen =
            |person: &&Person| person.section.as_deref().is_some_and(|own| plain(own) == plain(section));
        self.overseen(keys).iter().any(|person| section.is_empty() || is_chosen(person))
    }

    /// A review moves each member's mark, so the desk opens a team's work only to one who oversees them all.
    pub fn can_see_to(&self, ticket: &Ticket) -> bool {
        let mut members = ticket.team.iter().filter_map(|key| self.current.live.everyone.get(key));
        !ticket.needs_the_desk() || members.all(|person| self.account.oversees(person.section.as_deref()))
    }

    /// Those that they may choose among.
    pub fn sections(&self) -> Vec<String> {
        let all = self.current.students.values().filter_map(|person| person.section.as_deref()).unique();
        let own = all.filter(|section| self.account.oversees(Some(section)));
        own.unique_by(|section| plain(section)).sorted().map(String::from).collect()
    }

    /// Another section's is as if it did not exist.
    pub fn work(&self, assignment: &str, key: &str) -> Result<Work<'_>, Refusal> {
        let Self { app, current, .. } = self;
        let live = current.live.assignment(assignment).filter(|live| live.has(key));
        let (live, person) = live.zip(self.overseen(&[key.into()]).pop()).ok_or_else(Refusal::not_found)?;
        let team = app.teams.of(current, live, key)?;
        Ok(Work { live, person, members: self.overseen(&team), team })
    }

    /// How a list shows these students. `base` is that of their page.
    pub fn label(&self, base: &str, assignment: &str, keys: &[String]) -> Value {
        let people = self.overseen(keys);
        let first = people.first().map_or("", |person| &person.key);
        context! {
            assignment,
            names => people.iter().map(|person| text::visible(&person.name)).join(" & "),
            section => people.iter().filter_map(|person| person.section.as_deref()).unique().join(", "),
            address => address(base, &[assignment, first]),
            desk => address("/staff/requests", &[assignment, first, "desk"]),
        }
    }
}

impl Work<'_> {
    pub fn assignment(&self) -> &str {
        &self.live.folder.name
    }
}
