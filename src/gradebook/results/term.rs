//! Writing the results of a term.
//!
//! Each batch waits on disk until all are graded: a student who is met only in the last assignment has a row in
//! the first too.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::assignment::{self, Publication, Published};
use super::folder::{
    self, APPLIED, CACHE, GRADED, GRADES, HISTORY, INDEX, Place, RESULTS, REVIEWS, WORKSHEET,
};
use super::history::{self, Move};
use super::remembered::Remembered;
use super::stored::{self, Stored, StoredTerm};
use crate::review::Reviews;
use crate::term::{Assignment, Term, TermBook};
use crate::worksheet::Worksheet;
use crate::{Batch, Change, Gradebook, Inputs, Platform, Policy, Register, Sheet};

use base::{files, parallel};

pub struct TermResults<'a> {
    term: &'a Term,
    publication: Publication<'a>,
    register: Register,
    graded: Vec<(&'a Assignment, Policy)>,
    course: String,
    now: Timestamp,
    /// Only reviews are new, so what the last run stored stays as it is.
    is_recalled: bool,
    lock: Option<File>,
    pub book: TermBook,
    /// Of the final marks.
    pub moves: Vec<Move>,
    pub warnings: Vec<String>,
    pub has_worksheet: bool,
}

/// One file that holds many assignments.
struct CanvasGradebook {
    sheet: Sheet,
    changes: Vec<Change>,
}

impl<'a> TermResults<'a> {
    pub fn new(term: &'a Term, publication: Publication<'a>, now: Timestamp) -> Result<Self> {
        for assignment in &term.assignments {
            let folder = publication.out.join(&assignment.name);
            Remembered::load(&folder)?.require_same(&folder, Some(&assignment.exercise))?;
        }
        Ok(Self {
            term,
            publication,
            register: Register::load(publication.out)?,
            graded: Vec::new(),
            course: String::new(),
            now,
            is_recalled: false,
            lock: None,
            book: TermBook::new(term, now),
            moves: Vec::new(),
            warnings: Vec::new(),
            has_worksheet: false,
        })
    }

    fn folder_of_batch(&self, assignment: &Assignment) -> PathBuf {
        let folder = self.publication.out.join(&assignment.name);
        if self.publication.is_dry_run { folder.join(CACHE) } else { folder }
    }

    /// Assignments come in the term's order.
    pub fn add(&mut self, assignment: &'a Assignment, batch: &Batch, policy: Policy) -> Result<()> {
        self.lock = self.lock.take().or_else(|| folder::lock(self.publication.out));
        self.book.meet(batch, &policy, &mut self.register);
        self.course.clone_from(&batch.course);
        self.graded.push((assignment, policy));
        files::update(&self.folder_of_batch(assignment).join(GRADED), serde_json::to_vec(batch)?)
    }

    /// In place of [`Self::add`], for an assignment as the last run graded it.
    pub(super) fn recall(&mut self, assignment: &'a Assignment) -> Result<()> {
        let Stored { batch, policy, .. } =
            Stored::load(&Place::in_term(self.publication.out, &assignment.name))?;
        self.book.meet(&batch, &policy, &mut self.register);
        self.graded.push((assignment, policy));
        self.is_recalled = true;
        Ok(())
    }

    fn remember(&self) -> Result<()> {
        let out = self.publication.out;
        let rules = self.term.assignments.iter().map(|assignment| &assignment.rules);
        let policies = rules.chain(self.graded.iter().map(|(_, policy)| policy));
        let stored = StoredTerm {
            file: self.term.text().into(),
            as_of: policies.map(|policy| policy.as_of(self.now)).max().unwrap_or(self.now),
            graded: self.graded.iter().map(|(assignment, _)| assignment.name.clone()).collect(),
        };
        self.register.save(out)?;
        folder::prepare_for_git(out)?;
        files::update(&out.join(APPLIED), serde_json::to_vec(&stored)?)?;
        Remembered::save(out, &self.course, None, Some(self.term.path()))
    }

    /// They would otherwise drop out of the marks unnoticed.
    fn warn_of_stray_reviews(&mut self) {
        let folders = files::children(&self.publication.out.join(REVIEWS)).unwrap_or_default();
        let is_stray = |folder: &&PathBuf| {
            self.term.assignments.iter().all(|known| known.name != files::name_of(folder))
        };
        self.warnings.extend(folders.iter().filter(|folder| folder.is_dir()).filter(is_stray).map(|folder| {
            format!("the reviews in {} are of no assignment of the term; if it was renamed, rename this folder too", folder.display())
        }));
    }

    fn warn_of_missing_column(&mut self, assignment: &Assignment, worksheet: &Worksheet) {
        if worksheet.grades.is_none() {
            self.warnings.push(format!(
                "{} has no column for `{}`, so Canvas gets no mark for it; set the assignment's `column` to its title",
                worksheet.sheet.path().display(),
                assignment.name
            ));
        }
    }

    /// The first assignment's file is the term's.
    fn join(&mut self, canvas: &mut Option<CanvasGradebook>, more: CanvasGradebook) {
        match canvas {
            None => *canvas = Some(more),
            Some(joined) if joined.sheet.is_same_as(&more.sheet) => joined.changes.extend(more.changes),
            Some(joined) => self.warnings.push(format!(
                "the term's {WORKSHEET} is made from {}, and lacks the marks for {}; upload that assignment's own {WORKSHEET} too",
                joined.sheet.path().display(),
                more.sheet.path().display()
            )),
        }
    }

    /// `tell` hears of each assignment as soon as it is written.
    pub fn publish(
        &mut self,
        mut tell: impl FnMut(&Assignment, &Policy, &Published) -> Result<()>,
    ) -> Result<()> {
        let (out, mut canvas) = (self.publication.out, None);
        ensure!(!self.graded.is_empty(), "no assignment of {} has hand-ins yet", self.term.path().display());
        let is_remembered = !self.publication.is_dry_run && !self.is_recalled;
        if is_remembered {
            self.remember()?;
        }
        self.warn_of_stray_reviews();
        for (assignment, policy) in std::mem::take(&mut self.graded) {
            let (place, setting) =
                (Place::in_term(out, &assignment.name), self.book.setting(assignment, &policy));
            let (batch, reviews) =
                (stored::read(&self.folder_of_batch(assignment), GRADED)?, Reviews::load(&place.reviews)?);
            let inputs = Inputs { batch: &batch, policy: &policy, setting: &setting, reviews: &reviews };
            let gradebook =
                Gradebook::new(inputs, &mut self.register).with_context(|| assignment.name.clone())?;
            if is_remembered {
                assignment::remember(inputs, &place.folder)?;
            }
            let published = self.publication.of_assignment(&place, gradebook, inputs)?;
            self.book.add(assignment, &published.gradebook);
            tell(assignment, &policy, &published)?;
            if let Some(worksheet) = policy.worksheet.filter(|sheet| sheet.platform == Platform::Canvas) {
                self.warn_of_missing_column(assignment, &worksheet);
                self.join(
                    &mut canvas,
                    CanvasGradebook { sheet: worksheet.sheet, changes: published.changes },
                );
            }
        }
        self.book.close();
        self.write(canvas)
    }

    fn write(&mut self, canvas: Option<CanvasGradebook>) -> Result<()> {
        let (Publication { out, is_dry_run, jobs, pages }, book) = (self.publication, &self.book);
        let results = serde_json::to_vec_pretty(&super::term_files::results(book))?;
        self.moves = assignment::moves_to(out, &results, "final", &mut self.warnings);
        if is_dry_run {
            return Ok(());
        }
        parallel::try_map(&book.students, jobs, |student| {
            files::update(&out.join(&student.page), pages.students_term(book, student)?)
        })?;
        folder::remove_pages_but(book.students.iter().map(|student| &student.page), out)?;
        files::update(&out.join(INDEX), pages.term(book)?)?;
        if let Some(CanvasGradebook { sheet, changes }) = canvas {
            files::update(&out.join(WORKSHEET), sheet.rewritten(&changes)?)?;
            self.has_worksheet = true;
        }
        let now = self.term.assignments[0].rules.show(Timestamp::now());
        history::record(&out.join(HISTORY), &self.moves, &now)?;
        files::update(&out.join(RESULTS), results)?;
        files::update(&out.join(GRADES), super::term_files::grades(book)?)
    }
}
