//! What a term writes beyond its assignments' folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::class_files::yes_or_blank;
use super::folder::{self, APPLIED, GRADES, HISTORY, INDEX, RESULTS, REVIEWS, WORKSHEET};
use super::history::{self, Move};
use super::stored::StoredTerm;
use super::{Publication, Published, Remembered, Staging, moves};
use crate::batch::About;
use crate::sheet::{CellEdit, Sheet, number_cell, safe_cell, to_csv};
use crate::term::{Cell, Counts, Student, Term, TermBook};
use crate::{Batch, Platform, Policy, Register};
use base::{files, parallel};

pub(super) struct TermResults<'a> {
    term: &'a Term,
    publication: Publication<'a>,
    stored: StoredTerm,
    pub book: TermBook,
    now: Timestamp,
    /// One file that holds many assignments, with the marks for it.
    canvas: Option<(Sheet, Vec<CellEdit>)>,
    /// Of the assignments' marks.
    moves: Vec<Move>,
    warnings: Vec<String>,
}

pub struct PublishedTerm {
    pub book: TermBook,
    /// Of the final marks.
    pub moves: Vec<Move>,
    pub warnings: Vec<String>,
    pub has_worksheet: bool,
}

impl<'a> TermResults<'a> {
    pub fn new(term: &'a Term, publication: Publication<'a>, now: Timestamp) -> Result<Self> {
        for assignment in &term.assignments {
            let folder = publication.out.join(&assignment.name);
            Remembered::load(&folder)?.require_same(&folder, Some(&assignment.exercise))?;
        }
        let as_of =
            term.assignments.iter().map(|assignment| assignment.rules.as_of(now)).max().unwrap_or(now);
        let stored = StoredTerm { file: term.text().into(), as_of, graded: Vec::new() };
        let (book, warnings) = (TermBook::new(term, now), stray_reviews(term, publication));
        Ok(Self { term, publication, stored, book, now, canvas: None, moves: Vec::new(), warnings })
    }

    pub fn meet(&mut self, name: &str, batch: &Batch, policy: &Policy, register: &mut Register) {
        self.book.meet(batch, policy, register);
        self.stored.graded.push(name.into());
        self.stored.as_of = self.stored.as_of.max(policy.as_of(self.now));
    }

    pub fn remember(&self, about: &About, staging: &Staging) -> Result<()> {
        staging.write(&self.publication.out.join(APPLIED), serde_json::to_vec(&self.stored)?)?;
        Remembered::save(self.publication.out, about, Some(self.term.path()), staging)
    }

    pub fn add(&mut self, published: &Published) {
        let Published { folder, policy, edits, .. } = published;
        self.book.add(published);
        self.moves.extend_from_slice(&published.moves);
        let Some(worksheet) = policy.worksheet.as_ref().filter(|own| own.platform == Platform::Canvas) else {
            return;
        };
        let path = worksheet.sheet.path().display();
        if worksheet.grades.is_none() {
            self.warnings.push(format!(
                "{path} has no column for `{}`, so Canvas gets no mark for it; set the assignment's `column` to its title",
                folder.name
            ));
        }
        // The first assignment's file is the term's.
        match self.canvas.get_or_insert_with(|| (worksheet.sheet.clone(), Vec::new())) {
            (sheet, all_edits) if sheet.is_same_as(&worksheet.sheet) => all_edits.extend_from_slice(edits),
            (sheet, _) => self.warnings.push(format!(
                "the term's {WORKSHEET} is made from {}, and lacks the marks for {path}; upload that assignment's own {WORKSHEET} too",
                sheet.path().display()
            )),
        }
    }

    pub fn publish(self, staging: &Staging) -> Result<PublishedTerm> {
        let Self { term, publication, stored, mut book, canvas, mut warnings, moves: earlier_moves, .. } =
            self;
        let Publication { out, is_dry_run, jobs, pages } = publication;
        ensure!(!stored.graded.is_empty(), "no assignment of {} has hand-ins yet", term.path().display());
        book.close();
        let results = serde_json::to_vec_pretty(&book)?;
        let moves = moves::since_last_run(out, &results, "final", &mut warnings);
        if !is_dry_run {
            parallel::try_map(&book.students, jobs, |student| {
                staging.write(&out.join(&student.page), pages.students_term(book.rules, student)?)
            })?;
            folder::remove_pages_but(book.students.iter().map(|student| &student.page), out, staging)?;
            staging.write(&out.join(INDEX), pages.term(&book)?)?;
            if let Some((sheet, edits)) = &canvas {
                staging.write(&out.join(WORKSHEET), sheet.rewritten(edits)?)?;
            }
            let now = term.assignments[0].rules.show(Timestamp::now());
            history::record(&out.join(HISTORY), &[earlier_moves, moves.clone()].concat(), &now, staging)?;
            staging.write(&out.join(RESULTS), results)?;
            staging.write(&out.join(GRADES), grades(&book)?)?;
        }
        Ok(PublishedTerm { book, moves, warnings, has_worksheet: canvas.is_some() && !is_dry_run })
    }
}

/// They would otherwise drop out of the marks unnoticed.
fn stray_reviews(term: &Term, Publication { out, .. }: Publication) -> Vec<String> {
    let is_stray = |folder: &PathBuf| {
        folder.is_dir() && term.assignments.iter().all(|known| known.name != files::name_of(folder))
    };
    let mend = "if it was renamed, rename this folder too";
    let warning = |folder: PathBuf| {
        format!("the reviews in {} are of no assignment of the term; {mend}", folder.display())
    };
    let folders = files::children(&out.join(REVIEWS)).unwrap_or_default();
    folders.into_iter().filter(is_stray).map(warning).collect()
}

/// The last column is there only while some final mark is provisional.
fn grades(book: &TermBook) -> Result<String> {
    let any_is_provisional = book.students.iter().any(|student| student.provisional);
    let mark = |cell: &Cell| number_cell(cell.score.filter(|_| cell.counts != Counts::NotDue));
    let mut header = vec!["student".into(), "id".into()];
    header.extend(book.assignments.iter().map(|column| safe_cell(&column.name)));
    header.push("final".into());
    header.extend(any_is_provisional.then(|| "provisional".into()));
    let record = |student: &Student| {
        let mut cells = vec![safe_cell(&student.student), safe_cell(&student.id)];
        cells.extend(student.marks.iter().map(mark));
        cells.push(number_cell(student.final_mark));
        cells.extend(any_is_provisional.then(|| yes_or_blank(student.provisional)));
        cells
    };
    to_csv([header].into_iter().chain(book.students.iter().map(record)))
}
