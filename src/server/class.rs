//! The whole class's marks under one edition, from the results that there are. No program is run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::Connection;

use crate::accounts;
use crate::course::{Edition, Regraded};
use crate::folder::Folder;
use crate::submissions::store;
use gradebook::received::{self, Inbox};
use gradebook::results::{self, AssignmentFolder, Publication, Published, PublishedTerm, Publisher};
use gradebook::review::Reviews;
use gradebook::{GradedHandin, Person, Policy, Register};
use web::pages::Pages;

/// It hears of each assignment that is not frozen.
type Tell<'t> = &'t mut dyn FnMut(&Published) -> Result<()>;

pub struct Marking<'m> {
    pub folder: &'m Folder,
    /// As it was at one moment.
    pub db: &'m Connection,
    pub edition: &'m Edition,
    /// These take the place of the results in the database.
    pub regraded: &'m Regraded,
    pub now: Timestamp,
    pub jobs: usize,
    pub is_dry_run: bool,
}

pub struct Marked {
    pub term: PublishedTerm,
    /// Those of the roster.
    pub students: Vec<Person>,
    pub register: Register,
}

/// Writes the whole results folder. The caller has the turn, from [`crate::books::take_turn`].
pub fn write(folder: &Folder, edition: &Edition, now: Timestamp, jobs: usize, tell: Tell) -> Result<Marked> {
    accounts::merging::follow(folder)?;
    let (regraded, is_dry_run) = (&Regraded::default(), edition.term.is_frozen());
    let marked = folder
        .db
        .snapshot(|db| Marking { folder, db, edition, regraded, now, jobs, is_dry_run }.run(tell))?;
    if edition.term.is_frozen() {
        results::freeze_term(&edition.term, &folder.out, false)?;
    }
    folder.db.write(|db| accounts::follow_roster(db, &marked.students))?;
    Ok(marked)
}

/// Each team that has sent something for the assignment, and each that students formed.
pub fn teams_in(
    db: &Connection,
    out: &Path,
    name: &str,
    policy: &Policy,
    register: &Register,
) -> Result<Vec<Vec<String>>> {
    let teams = received::teams_of(policy, register, &Inbox::of(out).teams(name)?);
    let team_of = |key: String| teams.get(&key).cloned().unwrap_or(vec![key]);
    let mut all: BTreeSet<_> = store::authors_in(db, name)?.into_iter().map(team_of).collect();
    all.extend(teams.values().filter(|_| policy.is_served).cloned());
    Ok(all.into_iter().collect())
}

impl Marking<'_> {
    pub fn run(&self, tell: Tell) -> Result<Marked> {
        let Self { edition, now, jobs, is_dry_run, .. } = *self;
        let (out, term, pages) = (&self.folder.out, &edition.term, Pages::new(edition.lang)?);
        let publication = Publication { out, is_dry_run, jobs, pages: &pages };
        let mut publisher = Publisher::new(publication, Some(term), now)?.keeping_live_term();
        let students = publisher.enrol_roster(term)?;
        publisher.add_typed(term, &edition.course_label)?;
        for assignment in &term.assignments {
            let Some(mut batch) = edition.batch_of(&assignment.name)? else { continue };
            let (place, policy) =
                (AssignmentFolder::in_term(out, &assignment.name), term.policy(assignment, out)?);
            let received = self.received_in(&place, &policy, publisher.register());
            batch.handins.extend(received.with_context(|| assignment.name.clone())?);
            publisher.add(place, batch, policy)?;
        }
        let register = publisher.register().clone();
        Ok(Marked {
            term: publisher.publish(tell)?.context("a term was marked as a class")?,
            students,
            register,
        })
    }

    fn received_in(
        &self,
        place: &AssignmentFolder,
        policy: &Policy,
        register: &Register,
    ) -> Result<Vec<GradedHandin>> {
        let Self { folder, db, edition, regraded, .. } = *self;
        let (name, reviews) = (&place.name, Reviews::load(&place.reviews)?);
        let hand_in = |team: &Vec<String>| {
            let mut sent = store::sent_by(db, name, team, edition.digest_of(name).unwrap_or_default())?;
            regraded.apply(&mut sent);
            received::hand_in(team, &sent, policy, &reviews, |sent| regraded.record(db, &sent.id))
        };
        teams_in(db, &folder.out, name, policy, register)?.iter().map(hand_in).collect()
    }
}
