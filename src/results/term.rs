//! Writing the results of a term.
//!
//! Each batch waits on disk until all are graded: a student who is met only in the last assignment has a row in
//! the first too.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::assignment::{Publication, Published};
use super::folder::{self, CACHE, GRADED, GRADES, HISTORY, INDEX, RESULTS, WORKSHEET};
use super::history::{self, Move};
use super::remembered::Remembered;
use crate::class::term::{Assignment, Term, TermBook};
use crate::class::{Batch, Change, Platform, Policy, Register, Sheet, merging};
use crate::report::html::Pages;
use crate::{files, parallel, report};

pub struct TermResults<'a> {
    term: &'a Term,
    publication: Publication<'a>,
    register: Register,
    graded: Vec<(&'a Assignment, Policy)>,
    course: String,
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
            book: TermBook::new(term, now),
            moves: Vec::new(),
            warnings: Vec::new(),
            has_worksheet: false,
        })
    }

    fn place_of_batch(&self, assignment: &Assignment) -> PathBuf {
        let folder = self.publication.out.join(&assignment.name);
        if self.publication.is_dry_run { folder.join(CACHE) } else { folder }.join(GRADED)
    }

    /// Assignments come in the term's order.
    pub fn add(&mut self, assignment: &'a Assignment, batch: &Batch, policy: Policy) -> Result<()> {
        self.book.meet(batch, &policy, &mut self.register);
        self.course.clone_from(&batch.course);
        self.graded.push((assignment, policy));
        files::update(&self.place_of_batch(assignment), serde_json::to_vec(batch)?)
    }

    /// `tell` hears of each assignment as soon as it is written.
    pub fn publish(
        &mut self,
        mut tell: impl FnMut(&Assignment, &Policy, &Published) -> Result<()>,
    ) -> Result<()> {
        let (out, mut canvas) = (self.publication.out, None);
        ensure!(!self.graded.is_empty(), "no assignment of {} has hand-ins yet", self.term.path().display());
        if !self.publication.is_dry_run {
            self.register.save(out)?;
            Remembered::save(out, &self.course, None, Some(self.term.path()))?;
        }
        for (assignment, policy) in std::mem::take(&mut self.graded) {
            let (batch, folder) =
                (merging::read_shard(&self.place_of_batch(assignment))?, out.join(&assignment.name));
            let gradebook = self
                .book
                .mark(assignment, &batch, &policy, &mut self.register)
                .with_context(|| assignment.name.clone())?;
            let publication = Publication { out: &folder, ..self.publication };
            let published = publication.of_assignment(gradebook, &policy, &assignment.name, Some(out))?;
            self.book.add(assignment, &published.gradebook);
            tell(assignment, &policy, &published)?;
            if let Some(worksheet) =
                policy.worksheet.filter(|worksheet| worksheet.platform == Platform::Canvas)
            {
                let path = worksheet.sheet.path().to_owned();
                self.warnings.extend(worksheet.grades.is_none().then(|| {
                    format!("{} has no column for `{}`, so Canvas gets no mark for it; set the assignment's `column` to its title", path.display(), assignment.name)
                }));
                let joined =
                    canvas.get_or_insert(CanvasGradebook { sheet: worksheet.sheet, changes: Vec::new() });
                joined.changes.extend(published.changes.into_iter().filter(|_| joined.sheet.path() == path));
            }
        }
        self.book.close();
        self.write(canvas)
    }

    fn write(&mut self, canvas: Option<CanvasGradebook>) -> Result<()> {
        let (Publication { out, is_dry_run, jobs }, book) = (self.publication, &self.book);
        let results = serde_json::to_vec_pretty(&report::term::results(book))?;
        self.moves = self.publication.moves_to(&results, "final", &mut self.warnings);
        if is_dry_run {
            return Ok(());
        }
        let pages = Pages::new()?;
        parallel::try_map(&book.students, jobs, |student| {
            files::update(&out.join(&student.page), pages.students_term(book, student)?)
        })?;
        folder::remove_pages_but(book.students.iter().map(|student| &student.page), out)?;
        files::update(&out.join(INDEX), pages.term(book)?)?;
        if let Some(CanvasGradebook { sheet, changes }) = canvas {
            files::update(&out.join(WORKSHEET), sheet.rewritten(&changes)?)?;
            self.has_worksheet = true;
        }
        let now = Timestamp::now().to_zoned_datetime(self.term.assignments[0].rules.zone());
        history::record(&out.join(HISTORY), &self.moves, &now)?;
        files::update(&out.join(RESULTS), results)?;
        files::update(&out.join(GRADES), report::term::grades(book)?)
    }
}
