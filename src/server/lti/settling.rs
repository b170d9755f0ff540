//! Giving a platform's people their accounts. Nobody leaves the class here unless a teacher says so.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use super::matching::{Fit, Matcher};
use super::members::{self, Known};
use super::{erased, scores};
use crate::accounts::account::{self, Entry};
use crate::accounts::credentials::{self, Kind};
use crate::accounts::staff::{self, Duties};
use crate::accounts::{Role, finding, identities};
use crate::app::App;
use crate::secret;
use base::text;
use gradebook::enrolled::{Enrolment, Enrolments, KEY_PREFIX};

/// One transaction's changes to the people of one issuer.
pub struct Settling<'s> {
    db: &'s Connection,
    issuer: &'s str,
    pub people: Arc<Vec<Known>>,
    pub matcher: Matcher,
    enrolments: Enrolments,
}

/// Of someone who joins by the platform's word. It follows from the platform's id, so no name or address can reach it.
pub fn key_of(issuer: &str, subject: &str) -> String {
    format!("{KEY_PREFIX}{}", &secret::digest(&format!("{:?}", [issuer, subject]))[..12])
}

/// The list is on the disk before the database is, and an account comes with the next writing of the gradebook.
pub fn settle(app: &App, issuer: &str, change: impl FnOnce(&mut Settling) -> Result<()>) -> Result<()> {
    let has_changed = app.db().write(|db| {
        let people = Arc::new(members::known(db, issuer, None)?);
        let (matcher, enrolments) = (Matcher::new(db, issuer, &people)?, Enrolments::load(&app.folder.out)?);
        let mut settling = Settling { db, issuer, people, matcher, enrolments: enrolments.clone() };
        change(&mut settling)?;
        let has_changed = settling.enrolments != enrolments;
        if has_changed {
            settling.enrolments.save(&app.folder.out)?;
        }
        Ok(has_changed)
    })?;
    if has_changed {
        app.books.touch();
    }
    app.lti.keeper.look_again();
    Ok(())
}

impl Settling<'_> {
    /// After a whole list. Staff get an account only when they first come.
    pub fn everyone(&mut self) -> Result<()> {
        let (people, mut new) = (self.people.clone(), Vec::new());
        for known in people.iter().filter(|known| known.member.is_listed) {
            if !self.keeps_account(known, false)? && known.member.role == Some(Role::Student) {
                new.push(known);
            }
        }
        // Those whom an id settles go first, so that their namesakes are no question.
        new.sort_by_cached_key(|known| !matches!(self.matcher.fit(&known.member), Fit::One(_)));
        new.into_iter().try_for_each(|known| self.add_student(known))
    }

    /// At their launch.
    pub fn one(&mut self, subject: &str) -> Result<()> {
        let people = self.people.clone();
        let Some(known) = people.iter().find(|known| known.member.subject == subject) else { return Ok(()) };
        match known.member.role {
            _ if self.keeps_account(known, true)? => Ok(()),
            Some(Role::Student) => self.add_student(known),
            Some(role) => self.add_staff(known, role),
            None => Ok(()),
        }
    }

    /// An account that the platform gave follows their name and their role there.
    fn keeps_account(&mut self, known: &Known, is_launch: bool) -> Result<bool> {
        let (Some(key), member) = (&known.account, &known.member) else { return Ok(false) };
        if let Some(own) = self.enrolments.get_mut(&key_of(self.issuer, &member.subject)) {
            own.name = member.shown_name();
            // The account was merged into another.
            own.has_left |= own.key != *key;
        }
        let Some(granted) = known.granted.filter(|granted| Some(*granted) != member.role) else {
            return Ok(true);
        };
        if granted == Role::Student {
            return Ok(!is_launch || member.role.is_none());
        }
        let Some(entry) = account::active(self.db, key)?.filter(|entry| !entry.is_student()) else {
            return Ok(member.role != Some(Role::Student));
        };
        let staying = member.role.filter(|role| *role != Role::Student);
        let changed = match staying {
            Some(role) => staff::change(self.db, &entry, &self.duties(known, role)),
            None => staff::remove(self.db, &entry),
        };
        match changed {
            // They are the last teacher.
            Err(error) if error.is::<crate::http::Refusal>() => return Ok(true),
            changed => changed?,
        }
        members::set_grant(self.db, self.issuer, &member.subject, staying)?;
        if staying.is_none() {
            identities::remove(self.db, self.issuer, &member.subject)?;
        }
        Ok(staying.is_some())
    }

    fn add_student(&mut self, known: &Known) -> Result<()> {
        if erased::has(self.db, self.issuer, &known.member.subject)? {
            return Ok(());
        }
        let has_joined = self.enrolments.get(&key_of(self.issuer, &known.member.subject)).is_some();
        let key = match self.matcher.fit(&known.member) {
            _ if has_joined => self.join(known),
            Fit::Nobody => self.join(known),
            Fit::One(entry) if entry.is_student() => entry.account.key.clone(),
            Fit::One(_) | Fit::Unsure(_) => return Ok(()),
        };
        self.bind(known, &key, Some(Role::Student))
    }

    fn add_staff(&mut self, known: &Known, role: Role) -> Result<()> {
        let key = match self.matcher.fit(&known.member) {
            Fit::One(entry) if [role, Role::Assistant].contains(&entry.account.role) => {
                entry.account.key.clone()
            }
            _ => staff::insert(self.db, &self.free_name(known)?, &self.duties(known, role))?.account.key,
        };
        self.bind(known, &key, Some(role))
    }

    /// By a teacher's word, whatever their role on the platform.
    pub fn make_assistant(&mut self, known: &Known) -> Result<()> {
        let added = staff::insert(self.db, &self.free_name(known)?, &self.duties(known, Role::Assistant))?;
        self.bind(known, &added.account.key, None)
    }

    /// An assistant of a course that stands for a section is held to it.
    fn duties(&self, known: &Known, role: Role) -> Duties {
        Duties { role, sections: Vec::from_iter(known.section.clone().filter(|_| role == Role::Assistant)) }
    }

    /// Staff sign in by their name, so it must be nobody else's id.
    fn free_name(&self, known: &Known) -> Result<String> {
        let (mut name, mut copy) = (known.member.shown_name(), 1);
        while finding::by_id(self.db, &name)?.is_some()
            || finding::by_id(self.db, &text::file_stem(&name))?.is_some()
        {
            copy += 1;
            name = format!("{} {copy}", known.member.shown_name());
        }
        Ok(name)
    }

    /// Adds them to the class as someone new, and returns their key.
    pub fn join(&mut self, Known { member, section, .. }: &Known) -> String {
        let key = key_of(self.issuer, &member.subject);
        let if_free = |id: &Option<String>| id.clone().filter(|id| self.matcher.is_free(id, member));
        let (id, email, section) = (if_free(&member.id), if_free(&member.email), section.clone());
        let new =
            Enrolment { key: key.clone(), name: member.shown_name(), id, email, section, has_left: false };
        self.enrolments.admit(new);
        key
    }

    /// `granted` is `None` where it is a teacher's word, which no role on the platform changes.
    pub fn bind(&mut self, known: &Known, key: &str, granted: Option<Role>) -> Result<()> {
        let subject = &known.member.subject;
        if let Some(former) = known.account.as_ref().filter(|former| *former != key) {
            credentials::remove_all(self.db, &[Kind::Session, Kind::Token], former)?;
            if *former == key_of(self.issuer, subject) {
                self.remove(former);
            }
        }
        self.matcher.taken.insert(key.into());
        if account::active(self.db, key)?.is_some_and(|entry| !entry.is_student()) {
            scores::forget(self.db, self.issuer, subject)?;
        }
        erased::forget(self.db, self.issuer, subject)?;
        identities::bind(self.db, self.issuer, subject, key)?;
        members::set_grant(self.db, self.issuer, subject, granted)
    }

    /// Their work is kept. Returns whether it was the platform that had put them in the class.
    pub fn remove(&mut self, key: &str) -> bool {
        self.enrolments.get_mut(key).map(|own| own.has_left = true).is_some()
    }

    /// Puts back a student who was removed, or whom the roster no longer has.
    pub fn take_back(&mut self, Entry { account, section, .. }: &Entry) {
        let (key, name, id) = (account.key.clone(), account.name.clone(), Some(account.login.clone()));
        let section = section.clone();
        self.enrolments.admit(Enrolment { key, name, id, email: None, section, has_left: false });
    }
}
