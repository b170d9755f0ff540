//! From a change to the next edition: copy, check, preview, and then one transaction that makes it the latest.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use jiff::Timestamp;

use super::edition::{self, Edition};
use super::history::{self, Entry, Signature};
use super::preparing::{Draft, Prepared};
use super::preview::Preview;
use super::regrading::{Regraded, Regrading};
use super::repository::CourseRepository;
use super::sources::{Progress, Source};
use super::{checking, safeguards};
use crate::folder::Folder;
use crate::submissions::{self, store};
use crate::{accounts, books, journals};
use engine::program::Machine;
use gradebook::results::records;
use gradebook::term::Assignment;
use sandbox::Runner;

/// One try at publishing. Its maker holds the folder's turn to publish.
pub(super) struct Attempt<'a> {
    pub folder: &'a Folder,
    pub runner: &'a Arc<Runner>,
    pub jobs: usize,
    /// If not, it runs only the teacher's programs, and leaves regrades to the workers.
    pub runs_students: bool,
    pub source: Source<'a>,
    /// `None` for a preview alone.
    pub signature: Option<&'a Signature>,
}

/// Those of `old` that take submissions, and do not in `new`.
fn closing<'e>(old: Option<&'e Edition>, new: &Edition) -> Vec<&'e Assignment> {
    let takes = |edition: &Edition, name: &str| {
        edition.digest_of(name).is_some() && edition.term.named(name).is_some_and(Assignment::is_served)
    };
    let Some(old) = old else { return Vec::new() };
    old.term.assignments.iter().filter(|own| takes(old, &own.name) && !takes(new, &own.name)).collect()
}

/// Those whose marks `new` copies from the results folder, and `old` works out.
fn freezing<'e>(old: &Edition, new: &'e Edition) -> Vec<&'e Assignment> {
    let was_frozen = |name: &str| old.term.named(name).is_some_and(|own| own.is_frozen);
    new.term.assignments.iter().filter(|own| own.is_frozen && !was_frozen(&own.name)).collect()
}

fn freezes(old: &Edition, new: &Edition) -> bool {
    !freezing(old, new).is_empty()
}

impl Attempt<'_> {
    /// `switch` puts a new edition to use. Until it returns, no work is taken for an assignment that the edition closes.
    pub fn run(&self, switch: impl FnOnce(Edition) -> Result<()>) -> Result<Preview> {
        let mut progress = Progress::default();
        self.follow(&mut progress, switch)
            .map_err(|error| anyhow!(progress.renamed(&format!("{error:#}"))))?;
        edition::remove_old(self.folder);
        Ok(progress.into_preview())
    }

    fn follow(&self, progress: &mut Progress, switch: impl FnOnce(Edition) -> Result<()>) -> Result<()> {
        let Self { folder, jobs, runs_students, .. } = *self;
        let latest = folder.db.read(history::latest_number)?;
        // The teacher's own files are how an edition that is lost is replaced.
        let old = latest.and_then(|number| Edition::open(folder, number).ok());
        let (old, repository) = (old.as_ref(), CourseRepository::open(folder)?);
        let mut draft = Draft::new(folder, latest.unwrap_or_default() + 1, runs_students)?;
        let copied = self.source.fill(&draft, old, &repository, progress)?;
        let Progress { preview, own_digest, .. } = progress;
        let machine = Machine::new(Runner::within(self.runner, self.runner.cancel.clone())?, jobs);
        let Some(Prepared { edition, batches, handouts }) = draft.prepare(&copied, old, &machine, preview)?
        else {
            return Ok(());
        };
        let mut closed_journals = Vec::new();
        if let Some(old) = old.filter(|old| freezes(old, &edition)) {
            for assignment in freezing(old, &edition).into_iter().filter(|_| self.signature.is_some()) {
                closed_journals.push(journals::close(folder, &assignment.name)?);
            }
            super::open_work::check(folder, old, &edition, jobs, preview)?;
        }
        let _closed = self.close(old, &edition, &machine, preview)?;
        let regraded = Regraded::default();
        let regrading =
            Regrading { folder, edition: &edition, machine: &machine, regraded: &regraded, runs_students };
        if runs_students {
            // The second round is for what came during the first.
            (0..2).try_for_each(|_| regrading.grade_contenders(latest.is_none()))?;
        } else if regrading.has_regrades()? {
            preview.remarks.push(say!("workers.regrade-later"));
        }
        old.map_or(Ok(()), |old| preview.compare(old, &edition, &folder.out))?;
        preview.find_moves(folder, old.filter(|old| !freezes(old, &edition)), &edition, &regraded, jobs)?;
        if edition.term.is_frozen() && !preview.moved.is_empty() {
            let file = edition.term.path().display().to_string();
            preview.problems.push(say!("publish.term-is-frozen", file = file));
        }
        let students = edition.students(&folder.out)?;
        folder.db.try_out(|db| accounts::follow_roster(db, &students))?;
        let Some(signature) = self.signature.filter(|_| preview.problems.is_empty()) else { return Ok(()) };

        let commit = match self.source {
            Source::Pushed(commit) => commit.into(),
            _ => repository.commit(&draft.source(), old.map(Edition::source).as_deref(), signature)?,
        };
        let writing = books::take_turn(folder)?;
        batches
            .into_iter()
            .try_for_each(|(name, batch)| records::save_evidence(&folder.out.join(name), &batch))?;
        let save_results = regraded.keep(folder, &edition)?;
        rustix::fs::syncfs(File::open(&draft.place)?)?;
        copied.own_files.remember(folder)?;
        let entry = Entry {
            edition: &edition,
            signature,
            moved: &preview.moved,
            commit: &commit,
            own_files: own_digest.as_deref(),
        };
        folder.db.write(|db| {
            entry.add(db)?;
            save_results(db)?;
            handouts.iter().try_for_each(|handout| handout.save(db))?;
            store::allow_another_start(db)
        })?;
        (draft.is_published, preview.edition) = (true, Some(edition.number));
        drop(writing);
        checking::forget_passed(folder);
        CourseRepository::open(folder)?.follow()?;
        let number = edition.number;
        switch(edition).with_context(|| format!("edition {number} is published, but is not in use yet"))
    }

    /// Stops taking the work that `new` does not take, and marks what has come, since frozen marks are copied from the
    /// results folder. Work is taken again when the returned locks are dropped.
    fn close(
        &self,
        old: Option<&Edition>,
        new: &Edition,
        machine: &Machine,
        preview: &mut Preview,
    ) -> Result<Vec<File>> {
        let Self { folder, jobs, runs_students, .. } = *self;
        let closing = closing(old, new);
        let Some(old) = old.filter(|_| self.signature.is_some()) else { return Ok(Vec::new()) };
        let locks = closing.iter().map(|own| submissions::stop_taking(folder, &own.name)).try_collect()?;
        if !closing.is_empty() {
            preview.problems.extend(safeguards::of_term(&new.term, Some(old), &folder.out, false)?);
        }
        if freezes(old, new) && preview.problems.is_empty() {
            let regraded = Regraded::default();
            let regrading = Regrading { folder, edition: old, machine, regraded: &regraded, runs_students };
            closing.iter().try_for_each(|assignment| regrading.grade_all(assignment))?;
            let _writing = books::take_turn(folder)?;
            folder.db.write(regraded.keep(folder, old)?)?;
            crate::class::write(folder, old, Timestamp::now(), jobs, &mut |_| Ok(()))?;
        }
        Ok(locks)
    }
}
