//! Grading, under an edition that is not yet published, each submission that could then count.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use rusqlite::Connection;

use super::edition::Edition;
use crate::class;
use crate::folder::Folder;
use crate::grading::{self, MOST_STARTS};
use crate::submissions::store::{self, NewResult};
use base::parallel::{self, Lazy, lock};
use engine::grade::{Grader, Options};
use engine::program::Machine;
use gradebook::received::{self, Inbox, Outcome, Receipt, Sent};
use gradebook::results::AssignmentFolder;
use gradebook::review::Reviews;
use gradebook::term::Assignment;
use gradebook::{Policy, Record, Register};

/// The new results, by the submission's id.
#[derive(Default)]
pub struct Regraded(Mutex<BTreeMap<String, (Receipt, Record)>>);

pub(super) struct Regrading<'r> {
    pub folder: &'r Folder,
    pub edition: &'r Edition,
    pub machine: &'r Machine,
    pub regraded: &'r Regraded,
    pub runs_students: bool,
}

/// One assignment's part of that.
struct Part<'p> {
    whole: &'p Regrading<'p>,
    name: &'p str,
    digest: &'p str,
    /// It is made only if something is to be graded.
    grader: Lazy<Grader<'p>>,
}

impl Regraded {
    /// Gives each of these its new result, if it has one.
    pub fn apply(&self, all: &mut [Sent]) {
        let results = lock(&self.0);
        for sent in all {
            if let Some((_, record)) = results.get(&sent.id) {
                (sent.outcome, sent.is_waiting) = (Some(Outcome::of(record)), false);
            }
        }
    }

    pub fn record(&self, db: &Connection, id: &str) -> Result<Record> {
        let json = lock(&self.0).get(id).map(|(_, record)| serde_json::to_vec(record)).transpose()?;
        json.map_or_else(|| store::record(db, id), |json| Ok(serde_json::from_slice(&json)?))
    }

    /// Puts the records and their evidence in the results folder. They count once the returned work is done.
    pub(super) fn keep(
        &self,
        folder: &Folder,
        edition: &Edition,
    ) -> Result<impl Fn(&Connection) -> Result<()> + use<>> {
        let mut results = HashMap::new();
        for (id, (receipt, record)) in lock(&self.0).iter() {
            if record.error.is_none() {
                received::keep(&folder.out.join(&receipt.assignment), receipt, record)?;
            }
            let digest = edition.digest_of(&receipt.assignment).unwrap_or_default().to_owned();
            results.insert(id.clone(), (digest, NewResult::of(record)?));
        }
        Ok(move |db: &Connection| {
            results.iter().try_for_each(|(id, (digest, result))| result.save(db, id, digest))
        })
    }
}

impl Regrading<'_> {
    fn part<'p>(&'p self, assignment: &'p Assignment) -> Option<Part<'p>> {
        let (name, digest) = (&assignment.name, self.edition.digest_of(&assignment.name)?);
        Some(Part { whole: self, name, digest, grader: Lazy::default() })
    }

    /// Those that were never graded are left to the server's queue, unless it `grades_new_work`.
    pub fn grade_contenders(&self, grades_new_work: bool) -> Result<()> {
        let (out, term) = (&self.folder.out, &self.edition.term);
        let mut register = Register::load(out)?;
        term.students(&mut register, out)?;
        for assignment in term.assignments.iter().filter(|own| own.is_served()) {
            let Some(part) = self.part(assignment) else { continue };
            if part.without_result()?.is_empty() {
                continue;
            }
            let policy = term.policy(assignment, out)?;
            let reviews = Reviews::load(&AssignmentFolder::in_term(out, part.name).reviews)?;
            let teams = self.folder.db.read(|db| class::teams_in(db, out, part.name, &policy, &register))?;
            let grade = |team: &Vec<String>| part.grade_team(team, &policy, &reviews, grades_new_work);
            parallel::try_map(&teams, self.machine.jobs, grade)?;
        }
        Ok(())
    }

    pub fn has_regrades(&self) -> Result<bool> {
        for (name, digest) in &self.edition.digests {
            let pending = self.folder.db.read(|db| store::without_result(db, name, digest))?;
            if pending.iter().any(|own| own.is_regrade) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every submission of it that has no sound result, whether or not it could count.
    pub fn grade_all(&self, assignment: &Assignment) -> Result<()> {
        let Some(part) = self.part(assignment) else { return Ok(()) };
        parallel::try_map(&part.without_result()?, self.machine.jobs, |id| part.grade(id)).map(drop)
    }
}

impl Part<'_> {
    fn without_result(&self) -> Result<Vec<String>> {
        let all = self.whole.folder.db.read(|db| store::without_result(db, self.name, self.digest))?;
        Ok(all.into_iter().map(|own| own.id).collect())
    }

    /// Any of them may become the best. So each is taken to be faultless until it is graded, and is graded only if it
    /// would then be chosen.
    fn grade_team(
        &self,
        team: &[String],
        policy: &Policy,
        reviews: &Reviews,
        grades_new_work: bool,
    ) -> Result<()> {
        loop {
            let mut all = self.whole.folder.db.read(|db| store::sent_by(db, self.name, team, self.digest))?;
            self.whole.regraded.apply(&mut all);
            let mut next = Vec::new();
            for sent in all.iter_mut().filter(|sent| sent.is_waiting) {
                sent.outcome = sent.outcome.take().map(Outcome::at_best);
                next.extend((sent.outcome.is_none() && grades_new_work).then(|| sent.id.clone()));
            }
            received::hand_in(team, &all, policy, reviews, |chosen| {
                next.extend(chosen.is_waiting.then(|| chosen.id.clone()));
                Ok(Record::default())
            })?;
            if next.is_empty() {
                return Ok(());
            }
            next.iter().try_for_each(|id| self.grade(id))?;
        }
    }

    /// A fault is an error, unless the submission had no sound result before either.
    fn grade(&self, id: &str) -> Result<()> {
        let Regrading { folder, edition, machine, regraded, runs_students } = *self.whole;
        let stored = folder.db.read(|db| store::find(db, id))?.with_context(|| format!("{id} is gone"))?;
        let (receipt, exercise) =
            (stored.receipt, edition.exercise_of(self.name).context("its exercise is gone")?);
        let grader =
            self.grader.get(|| grading::grader_of(machine, exercise, &folder.out.join(self.name)))?;
        let cases = Vec::from_iter(&exercise.cases);
        let options = Options { require_sources: true, ..Options::new(&cases, 1) };
        let mut record = match stored.is_failed && stored.starts >= MOST_STARTS {
            true => received::unmarked(&receipt, grading::STOPS_THE_SERVER.into()),
            false if !runs_students => {
                bail!("{}: some submissions still wait for a worker; publish once they are graded", self.name)
            }
            false => received::grade(grader, &Inbox::of(&folder.out), &receipt, options),
        };
        machine.require_not_cancelled()?;
        if let Some(shortage) = grading::shortage_in(&record) {
            let fault = format!("the machine is short of something ({shortage}); try again");
            record = received::unmarked(&receipt, fault);
        }
        if let Some(fault) = record.error.as_ref().filter(|_| stored.outcome.is_some() && !stored.is_failed) {
            bail!("{}: the submission {id} of {} cannot be graded: {fault}", self.name, receipt.sender);
        }
        lock(&regraded.0).insert(id.into(), (receipt, record));
        Ok(())
    }
}
