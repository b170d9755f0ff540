//! From a change to the next edition: copy, check, preview, and then one transaction that makes it the latest.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::copying::{self, Listing, Original};
use super::edition::{self, Edition};
use super::freezing::Freeze;
use super::history::{self, Entry, Signature};
use super::origin::OwnFiles;
use super::preparing::{Copied, Draft, Prepared};
use super::preview::Preview;
use super::regrading::{Regraded, Regrading};
use super::repository::CourseRepository;
use super::undoing::Versions;
use super::{checking, safeguards};
use crate::folder::Folder;
use crate::submissions::{self, store};
use crate::{accounts, books};
use base::messages::Message;
use base::text;
use engine::program::Machine;
use gradebook::results::records;
use gradebook::term::Assignment;
use sandbox::Runner;

const PUSHED: &str = "pushed";

pub(super) enum Source<'s> {
    /// `overwrites` what was published on the page.
    OwnFiles {
        files: OwnFiles,
        bundled: &'s [(&'s str, &'s [u8])],
        overwrites: bool,
    },
    Pushed(&'s str),
    Freeze(&'s Freeze),
}

/// One try at publishing. Its maker holds the folder's turn to publish.
pub(super) struct Attempt<'a> {
    pub folder: &'a Folder,
    pub runner: &'a Arc<Runner>,
    pub jobs: usize,
    pub source: Source<'a>,
    /// `None` for a preview alone.
    pub signature: Option<&'a Signature>,
}

/// What an attempt has found so far.
#[derive(Default)]
struct Progress {
    preview: Preview,
    /// The digest of the teacher's own files, if those are the source.
    own_digest: Option<String>,
    /// The start of each path of a copy, and what the teacher knows it by.
    renamings: Vec<(String, String)>,
}

impl Progress {
    fn rename(&mut self, from: &Path, to: &Path) {
        let [from, to] = [from, to].map(|path| path.display().to_string());
        self.renamings.push((
            format!("{from}/"),
            if to.is_empty() { to.clone() } else { format!("{}/", to.trim_end_matches('/')) },
        ));
        self.renamings.push((from, to));
    }

    fn renamed(&self, words: &str) -> String {
        self.renamings.iter().fold(words.to_owned(), |words, (from, to)| words.replace(from, to))
    }

    fn rename_in(&self, message: &mut Message) {
        match message {
            Message::Text(words) => *words = self.renamed(words),
            Message::Phrase { with, .. } => with.iter_mut().for_each(|(_, value)| self.rename_in(value)),
            _ => {}
        }
    }
}

/// Those of `old` that take submissions, and do not in `new`.
fn closing<'e>(old: Option<&'e Edition>, new: &Edition) -> Vec<&'e Assignment> {
    let takes = |edition: &Edition, name: &str| {
        edition.digest_of(name).is_some() && edition.term.named(name).is_some_and(Assignment::is_served)
    };
    let Some(old) = old else { return Vec::new() };
    old.term.assignments.iter().filter(|own| takes(old, &own.name) && !takes(new, &own.name)).collect()
}

/// Whether `new` copies any marks from the results folder that `old` works out.
fn freezes(old: &Edition, new: &Edition) -> bool {
    let was_frozen = |name: &str| old.term.named(name).is_some_and(|own| own.is_frozen);
    new.term.assignments.iter().any(|own| own.is_frozen && !was_frozen(&own.name))
}

impl Attempt<'_> {
    /// `switch` puts a new edition to use. Until it returns, no work is taken for an assignment that the edition closes.
    pub fn run(&self, switch: impl FnOnce(Edition) -> Result<()>) -> Result<Preview> {
        let mut progress = Progress::default();
        self.follow(&mut progress, switch)
            .map_err(|error| anyhow!(progress.renamed(&format!("{error:#}"))))?;
        edition::remove_old(self.folder);
        let mut preview = std::mem::take(&mut progress.preview);
        preview
            .problems
            .iter_mut()
            .chain(&mut preview.remarks)
            .for_each(|message| progress.rename_in(message));
        for list in [&mut preview.problems, &mut preview.remarks] {
            *list = std::mem::take(list)
                .into_iter()
                .unique_by(|message| base::digest::of_value(message))
                .collect();
        }
        Ok(preview)
    }

    fn follow(&self, progress: &mut Progress, switch: impl FnOnce(Edition) -> Result<()>) -> Result<()> {
        let (folder, latest) = (self.folder, self.folder.db.read(history::latest_number)?);
        // The teacher's own files are how an edition that is lost is replaced.
        let old = latest.and_then(|number| Edition::open(folder, number).ok());
        let (old, repository) = (old.as_ref(), CourseRepository::open(folder)?);
        let mut draft = Draft::new(folder, latest.unwrap_or_default() + 1)?;
        let copied = self.copy(&draft, old, &repository, progress)?;
        let Progress { preview, own_digest, .. } = progress;
        let machine = Machine::new(Runner::within(self.runner, self.runner.cancel.clone())?, self.jobs);
        let Some(Prepared { edition, batches, handouts }) = draft.prepare(&copied, old, &machine, preview)?
        else {
            return Ok(());
        };
        let _closed = self.close(old, &edition, &machine, preview)?;
        let regraded = Regraded::default();
        let regrading = Regrading { folder, edition: &edition, machine: &machine, regraded: &regraded };
        // The second round is for what came during the first.
        (0..2).try_for_each(|_| regrading.grade_contenders(latest.is_none()))?;
        old.map_or(Ok(()), |old| preview.compare(old, &edition, &folder.out))?;
        preview.find_moves(
            folder,
            old.filter(|old| !freezes(old, &edition)),
            &edition,
            &regraded,
            self.jobs,
        )?;
        if edition.term.is_frozen() && !preview.moved.is_empty() {
            preview
                .problems
                .push(say!("publish.term-is-frozen", file = edition.term.path().display().to_string()));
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

    /// Fills the draft's folder.
    fn copy(
        &self,
        draft: &Draft,
        old: Option<&Edition>,
        repository: &CourseRepository,
        progress: &mut Progress,
    ) -> Result<Copied> {
        let (source, pushed) = (draft.source(), draft.place.join(PUSHED));
        let copied = match (&self.source, old) {
            (Source::OwnFiles { files, bundled, overwrites }, _) => {
                let listing = list_own(self.folder, files, bundled)?;
                progress.rename(&source, &listing.top);
                progress.own_digest = Some(listing.copy(Some(&source))?);
                if let Some(old) = old.filter(|_| !overwrites) {
                    progress.preview.problems.extend(self.undone(draft, old, repository)?);
                }
                progress.preview.remarks.extend(repository.pushed().map(|_| say!("publish.pushed-waits")));
                Copied {
                    layout: listing.layout(),
                    own_files: files.clone(),
                    is_pushed: false,
                    is_bundled: files.cases.is_none(),
                }
            }
            (_, None) => {
                return Err(anyhow!("the published edition is gone; run `gabarito publish` on the server"));
            }
            (edit, Some(old)) => {
                [&source, &pushed].into_iter().for_each(|top| progress.rename(top, Path::new("")));
                progress.rename(old.term.path(), &old.layout.term_file);
                let top = if let Source::Pushed(commit) = edit {
                    if !repository.is_up_to_date(commit) {
                        progress.preview.problems.push(say!("publish.behind", number = old.number));
                    }
                    repository.check_out(commit, &pushed).map(|()| pushed.clone())?
                } else {
                    old.source()
                };
                let [term_file, cases] =
                    [&old.layout.term_file, &old.layout.cases].map(|inner| top.join(inner));
                let cases = PathBuf::from_iter(&cases);
                let original =
                    Original { term_file: &term_file, cases: Some(&cases), bundled: &[], fence: Some(&top) };
                Listing::of(&original, self.folder)?.copy(Some(&source))?;
                match edit {
                    Source::Freeze(freeze) => freeze.apply(&source.join(&old.layout.term_file))?,
                    _ => std::fs::remove_dir_all(&pushed)?,
                }
                let own_files = OwnFiles { lang: old.lang, ..old.own_files.clone() };
                Copied { layout: old.layout.clone(), own_files, is_pushed: true, is_bundled: false }
            }
        };
        let changed = old.map(|old| copying::differing(&old.source(), &source)).transpose()?;
        progress.preview.files =
            changed.iter().flatten().map(|path| text::visible(path.to_string_lossy().as_bytes())).collect();
        Ok(copied)
    }

    fn undone(&self, draft: &Draft, old: &Edition, repository: &CourseRepository) -> Result<Option<Message>> {
        let Some(last) = self.folder.db.read(history::last_from_shell)? else { return Ok(None) };
        let versions = Versions { base: &last.commit, published: &old.source(), own: &draft.source() };
        let undone = versions.undone(repository, &draft.place)?;
        let (names, folder) =
            (text::listed(undone.iter().map(|path| path.display().to_string())), old.source());
        Ok((!undone.is_empty())
            .then(|| say!("publish.would-undo", files = names, folder = folder.display().to_string())))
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
        let (folder, closing) = (self.folder, closing(old, new));
        let Some(old) = old.filter(|_| self.signature.is_some()) else { return Ok(Vec::new()) };
        let locks = closing.iter().map(|own| submissions::stop_taking(folder, &own.name)).try_collect()?;
        if !closing.is_empty() {
            preview.problems.extend(safeguards::of_term(&new.term, Some(old), &folder.out, false)?);
        }
        if freezes(old, new) && preview.problems.is_empty() {
            let regraded = Regraded::default();
            let regrading = Regrading { folder, edition: old, machine, regraded: &regraded };
            closing.iter().try_for_each(|assignment| regrading.grade_all(assignment))?;
            let _writing = books::take_turn(folder)?;
            folder.db.write(regraded.keep(folder, old)?)?;
            crate::class::write(folder, old, Timestamp::now(), self.jobs, &mut |_| Ok(()))?;
        }
        Ok(locks)
    }
}

pub(super) fn list_own(folder: &Folder, own: &OwnFiles, bundled: &[(&str, &[u8])]) -> Result<Listing> {
    let (term_file, cases) = (&own.term_file, own.cases.as_deref());
    let mend = "name the term's file where it is now, as in `gabarito publish term.toml --out DIR`";
    ensure!(term_file.exists(), "there is no {}; {mend}", term_file.display());
    if let Some(cases) = cases.filter(|cases| !cases.is_dir()) {
        return Err(anyhow!("there is no course in {}; name its place with --cases", cases.display()));
    }
    Listing::of(&Original { term_file, cases, bundled, fence: None }, folder)
}
