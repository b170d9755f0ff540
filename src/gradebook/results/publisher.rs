//! From graded batches to a whole output folder. A class is a term of one assignment, with no final mark.
//!
//! Nobody is marked until every assignment is graded: a student who is met only in the last has a row in the first too.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::folder::{self, AssignmentFolder, CACHE, FROZEN, SEEN};
use super::records::{self, Index};
use super::stored::{self, Stored, StoredTerm};
use super::term::{PublishedTerm, TermResults};
use super::{LiveAssignment, PageWriter, Publication, Published, Remembered, Staging, migrations};
use crate::marks::{Inputs, Setting};
use crate::people::People;
use crate::policy::marks_file;
use crate::review::Reviews;
use crate::term::{Term, Work};
use crate::{Batch, Gradebook, Person, Policy, Register};

pub struct Publisher<'a> {
    publication: Publication<'a>,
    /// `None` for a class.
    term: Option<TermResults<'a>>,
    register: Register,
    waiting: Vec<Waiting>,
    now: Timestamp,
    /// It only brings the folder up to date with its reviews, and its caller holds the lock.
    is_refresh: bool,
    keeps_live_term: bool,
    lock: Option<File>,
}

struct Waiting {
    folder: AssignmentFolder,
    policy: Policy,
    batch: Parked,
    /// `None` where what the last run stored is to stay as it is.
    index: Option<Index>,
}

/// A term keeps only one batch in memory at a time.
enum Parked {
    InMemory(Box<Batch>),
    OnDisk(File),
}

/// Brings an output folder up to date with its reviews, with no program run.
pub fn refresh(out: &Path, jobs: usize, pages: &dyn PageWriter) -> Result<()> {
    let (publication, _lock) = (Publication { out, is_dry_run: false, jobs, pages }, folder::lock(out)?);
    let stored_term = Remembered::load(out)?.term.map(|_| StoredTerm::load(out)).transpose()?;
    let as_of = stored_term.as_ref().map_or(Timestamp::MIN, |(stored, _)| stored.as_of);
    let mut publisher = Publisher::new(publication, stored_term.as_ref().map(|(_, term)| term), as_of)?;
    publisher.is_refresh = true;
    for folder in stored::assignments_in(out)? {
        let Stored { batch, policy, setting } = Stored::load(&folder)?;
        publisher.now = publisher.now.max(setting.as_of);
        publisher.queue(folder, batch, policy, None)?;
    }
    publisher.publish(&mut |_| Ok(())).map(drop)
}

impl<'a> Publisher<'a> {
    pub fn new(publication: Publication<'a>, term: Option<&'a Term>, now: Timestamp) -> Result<Self> {
        let term = term.map(|term| TermResults::new(term, publication, now)).transpose()?;
        let register = Register::load(publication.out)?;
        Ok(Self {
            publication,
            term,
            register,
            waiting: Vec::new(),
            now,
            is_refresh: false,
            keeps_live_term: false,
            lock: None,
        })
    }

    /// For a server, whose pages work out one student's marks between two writings.
    pub fn keeping_live_term(self) -> Self {
        Self { keeps_live_term: true, ..self }
    }

    /// The students of the term's roster, each with the key that this run gives them.
    pub fn enrol_roster(&mut self, term: &Term) -> Result<Vec<Person>> {
        term.students(&mut self.register, self.publication.out)
    }

    pub fn register(&self) -> &Register {
        &self.register
    }

    fn take_lock(&mut self) -> Result<()> {
        if self.lock.is_none() && !self.is_refresh {
            self.lock = folder::lock(self.publication.out)?;
        }
        Ok(())
    }

    /// Adds each of the term's assignments whose marks are typed. One that is not due needs no sheet yet.
    pub fn add_typed(&mut self, term: &Term, course: &str) -> Result<()> {
        let (out, lang) = (self.publication.out, self.publication.pages.lang());
        for assignment in term.assignments.iter().filter(|own| !own.is_frozen) {
            let Work::Typed { points, sheet } = &assignment.work else { continue };
            if let Some(lacking) = sheet.as_ref().filter(|sheet| !sheet.exists() && !term.is_published()) {
                let (place, name, sheet) =
                    (term.place(assignment, "marks"), &assignment.name, lacking.display());
                let mend = "save its marks there, or give it a later `deadline`";
                ensure!(
                    !assignment.rules.is_due(self.now),
                    "{place}: `{name}` is due, but there is no {sheet}; {mend}"
                );
                continue;
            }
            let (folder, policy) =
                (AssignmentFolder::in_term(out, &assignment.name), term.policy(assignment, out)?);
            std::fs::create_dir_all(&folder.path)
                .with_context(|| format!("cannot create {}", folder.path.display()))?;
            self.add(folder, Batch::of_no_handins(&assignment.name, *points, course, lang), policy)?;
        }
        Ok(())
    }

    /// Saves its records.
    pub fn add(&mut self, folder: AssignmentFolder, mut batch: Batch, policy: Policy) -> Result<()> {
        self.take_lock()?;
        let times = People::listed_times(&batch.handins, &policy, &self.register);
        batch.handins.iter_mut().zip(times).for_each(|(handin, time)| handin.date(time));
        batch.about.lang = self.publication.pages.lang();
        let mut index = None;
        if !self.publication.is_dry_run {
            migrations::keep_earlier_submissions(&folder.path, &batch)?;
            index = Some(records::save_all(&folder.path, &batch)?);
        }
        batch.hide_shared_documents();
        self.queue(folder, batch, policy, index)
    }

    fn queue(
        &mut self,
        folder: AssignmentFolder,
        batch: Batch,
        policy: Policy,
        index: Option<Index>,
    ) -> Result<()> {
        let batch = match &mut self.term {
            Some(term) => {
                term.meet(&folder.name, &batch, &policy, &mut self.register);
                let cache = folder.path.join(CACHE);
                Parked::on_disk(&batch, &cache)
                    .with_context(|| format!("cannot write in {}", cache.display()))?
            }
            None => Parked::InMemory(batch.into()),
        };
        self.waiting.push(Waiting { folder, policy, batch, index });
        Ok(())
    }

    /// `tell` hears of each assignment as soon as it is worked out. No file is replaced until all are.
    pub fn publish(
        mut self,
        tell: &mut dyn FnMut(&Published) -> Result<()>,
    ) -> Result<Option<PublishedTerm>> {
        self.take_lock()?;
        let (staging, mut blanks) = (Staging::new(self.publication.out), Vec::new());
        let (mut about, is_remembered) = (None, !self.is_refresh && !self.publication.is_dry_run);
        let mut regraded = Vec::new();
        // A refresh changes nothing that git keeps.
        let has_moved_page =
            !self.is_refresh || migrations::gitignore_with_moved(self.publication.out).is_none();
        if let Some(term) = &mut self.term {
            self.waiting.sort_by_key(|waiting| term.place_of(&waiting.folder.name));
            term.add_frozen(&staging)?;
        }
        for Waiting { folder, policy, batch, index } in self.waiting {
            let (batch, reviews) = (batch.take()?, Reviews::load(&folder.reviews)?);
            let setting = self
                .term
                .as_ref()
                .map(|term| term.book.setting(term.assignment(&folder.name)))
                .unwrap_or_default();
            let seen = migrations::seen(&folder.path)?;
            let mut setting = Setting { as_of: policy.as_of(self.now), seen, ..setting };
            let inputs = Inputs { batch: &batch, policy: &policy, setting: &setting, reviews: &reviews };
            let named = |error: anyhow::Error| {
                if folder.is_in_term() { error.context(folder.name.clone()) } else { error }
            };
            let gradebook = Gradebook::new(inputs, &mut self.register).map_err(named)?;
            if let Some(index) = &index {
                about.get_or_insert_with(|| batch.about.clone());
                staging.remove(&folder.path.join(FROZEN))?;
                Remembered::save(&folder.path, &batch.about, None, &staging)?;
                regraded
                    .extend(records::switch_to(&folder.path, index, &staging)?.then(|| folder.path.clone()));
                Stored::save_policy(&policy, &setting, &folder.path, &staging)?;
                setting.seen = std::mem::take(&mut setting.seen).after(&gradebook.rows);
                staging.write(&folder.path.join(SEEN), serde_json::to_vec_pretty(&setting.seen)?)?;
            }
            let published = self.publication.of_assignment(
                &folder,
                gradebook,
                &policy,
                &reviews,
                has_moved_page,
                &staging,
            )?;
            tell(&published)?;
            // On a server, what awaits a person is entered on its pages.
            if policy.owns_marks && !self.publication.is_dry_run && !policy.is_served && !self.keeps_live_term
            {
                blanks.push((policy.marks_path.clone(), published.gradebook.blanks()));
            }
            self.term.iter_mut().for_each(|term| term.add(&published));
            let pending = published.gradebook.rows.iter().filter_map(crate::Pending::of).collect();
            let roll = published.gradebook.roll;
            if let Some((term, index)) = self.term.as_mut().zip(index).filter(|_| self.keeps_live_term) {
                let setting =
                    Setting { everyone: Default::default(), slip_days_left: Default::default(), ..setting };
                term.live.assignments.push(LiveAssignment { folder, policy, pending, setting, roll, index });
            }
        }
        if is_remembered {
            self.register.save(self.publication.out, &staging)?;
            folder::prepare_for_git(self.publication.out, &staging)?;
            self.term.iter().try_for_each(|term| term.remember(about.as_ref(), &staging))?;
        }
        let term = self.term.map(|term| term.publish(has_moved_page, &staging)).transpose()?;
        // These files are the teacher's, and are only ever added to.
        blanks.iter().try_for_each(|(path, blanks)| marks_file::add_rows(path, blanks))?;
        staging.commit()?;
        regraded.iter().for_each(|folder| crate::evidence::sweep(folder));
        Ok(term)
    }
}

impl Parked {
    /// The file has no name, so nothing is left of it after a kill.
    fn on_disk(batch: &Batch, folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::tempfile_in(folder)?;
        file.write_all(&serde_json::to_vec(&(&batch.about, &batch.handins))?)?;
        file.rewind()?;
        Ok(Self::OnDisk(file))
    }

    fn take(self) -> Result<Batch> {
        match self {
            Self::InMemory(batch) => Ok(*batch),
            Self::OnDisk(mut file) => {
                let mut json = Vec::new();
                file.read_to_end(&mut json)?;
                Ok(serde_json::from_slice(&json).map(|(about, handins)| Batch { about, handins })?)
            }
        }
    }
}
