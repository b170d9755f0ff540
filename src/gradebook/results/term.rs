//! What a term writes beyond its assignments' folders.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::folder::{self, APPLIED, FROZEN, GRADES, INDEX, MOVED, RESULTS, REVIEWS, WORKSHEET};
use super::history::{self, FINAL, Move, Regrade};
use super::stored::StoredTerm;
use super::{AssignmentFolder, LiveTerm, Publication, Published, Remembered, Staging, frozen, moves};
use crate::batch::About;
use crate::sheet::{number_cell, safe_cell, to_csv, yes_or_blank};
use crate::term::{Assignment, Cell, Counts, Student, Term, TermBook};
use crate::worksheet::CanvasTerm;
use crate::{Batch, Platform, Policy, Register};
use base::{files, parallel};

pub(super) struct TermResults<'a> {
    term: &'a Term,
    publication: Publication<'a>,
    stored: StoredTerm,
    pub book: TermBook,
    now: Timestamp,
    canvas: Option<CanvasTerm>,
    /// Of the assignments' marks.
    moves: Vec<Move>,
    warnings: Vec<String>,
    pub live: LiveTerm,
}

pub struct PublishedTerm {
    pub book: TermBook,
    /// Of the final marks.
    pub moves: Vec<Move>,
    pub warnings: Vec<String>,
    pub has_worksheet: bool,
    /// It has assignments only if the publisher was told to keep them.
    pub live: LiveTerm,
}

impl<'a> TermResults<'a> {
    pub fn new(term: &'a Term, publication: Publication<'a>, now: Timestamp) -> Result<Self> {
        for assignment in &term.assignments {
            let folder = publication.out.join(&assignment.name);
            // A server makes the folder before there is any work, when the exercise may still change.
            let place = AssignmentFolder::in_term(publication.out, &assignment.name);
            let fits = Remembered::load(&folder)?.require_same(&folder, Some(assignment.exercise()));
            if fits.is_err() && (!term.is_published() || place.has_work()) {
                fits?;
            }
        }
        let as_of =
            term.assignments.iter().map(|assignment| assignment.rules.as_of(now)).max().unwrap_or(now);
        let stored = StoredTerm { file: term.text().into(), as_of, graded: Vec::new(), is_frozen: false };
        let (book, warnings) = (TermBook::new(term, now), stray_reviews(term, publication));
        Ok(Self {
            term,
            publication,
            stored,
            book,
            now,
            canvas: None,
            moves: Vec::new(),
            warnings,
            live: LiveTerm::default(),
        })
    }

    pub fn meet(&mut self, name: &str, batch: &Batch, policy: &Policy, register: &mut Register) {
        self.book.meet(self.assignment(name), batch, policy, register);
        self.stored.graded.push(name.into());
        self.stored.as_of = self.stored.as_of.max(policy.as_of(self.now));
    }

    /// Its place in the term's order.
    pub fn place_of(&self, name: &str) -> usize {
        self.term.assignments.iter().position(|own| own.name == name).expect("an assignment of the term")
    }

    pub fn assignment(&self, name: &str) -> &'a Assignment {
        &self.term.assignments[self.place_of(name)]
    }

    /// Once the others are met. Their slip days are spent whatever their place in the term.
    pub fn add_frozen(&mut self, staging: &Staging) -> Result<()> {
        let Publication { out, is_dry_run, .. } = self.publication;
        let mut all = Vec::new();
        for assignment in self.term.assignments.iter().filter(|own| own.is_frozen) {
            match frozen::marks_of(assignment, out, self.term)? {
                Some(students) => all.push((assignment, students)),
                None => ensure!(
                    !assignment.rules.is_due(self.now),
                    "{}: `{}` is frozen, and has no marks yet; run the term once without `frozen`",
                    self.term.place(assignment, "frozen"),
                    assignment.name
                ),
            }
        }
        ensure!(
            !self.stored.graded.is_empty() || !all.is_empty(),
            "no assignment of {} has hand-ins yet",
            self.term.path().display()
        );
        self.book.meet_frozen(&Vec::from_iter(all.iter().flat_map(|(_, students)| students)));
        for (assignment, students) in &all {
            self.book.add_frozen(assignment, students);
            if !is_dry_run {
                staging.write(&out.join(&assignment.name).join(FROZEN), serde_json::to_vec(students)?)?;
            }
        }
        for (assignment, students) in all {
            let by_key = students.into_iter().map(|student| (student.person.clone(), student));
            self.live.frozen.insert(assignment.name.clone(), by_key.collect());
        }
        self.book.require_sections(self.term)
    }

    /// `about` is that of any assignment that is not frozen.
    pub fn remember(&self, about: Option<&About>, staging: &Staging) -> Result<()> {
        staging.write(&self.publication.out.join(APPLIED), serde_json::to_vec(&self.stored)?)?;
        about.map_or(Ok(()), |about| {
            Remembered::save(self.publication.out, about, Some(self.term.path()), staging)
        })
    }

    pub fn add(&mut self, published: &Published) {
        let Published { folder, policy, upload, .. } = published;
        self.book.add(self.assignment(&folder.name), published);
        self.moves.extend_from_slice(&published.moves);
        let worksheet = policy.worksheet.as_ref().filter(|own| own.platform == Platform::Canvas);
        if let Some((worksheet, upload)) = worksheet.zip(upload.as_ref()) {
            self.canvas.get_or_insert_with(|| CanvasTerm::new(worksheet)).add(
                self.term.column_of(&folder.name),
                worksheet,
                upload,
            );
        }
    }

    pub fn publish(self, has_moved_page: bool, staging: &Staging) -> Result<PublishedTerm> {
        let Self {
            term,
            publication,
            now,
            mut book,
            canvas,
            mut warnings,
            moves: earlier_moves,
            mut live,
            ..
        } = self;
        let Publication { out, is_dry_run, jobs, pages } = publication;
        (live.begun, live.everyone) = (book.begun(), book.everyone().clone());
        book.close_given(term, now, &live.begun)?;
        let canvas = canvas.map(CanvasTerm::finish).transpose()?;
        warnings.extend(canvas.iter().flat_map(|(_, own)| own.clone()));
        let results = serde_json::to_vec_pretty(&book)?;
        let moves = moves::since_last_run(out, &results, FINAL, pages.lang(), &mut warnings);
        if !is_dry_run {
            parallel::try_map(&book.students, jobs, |student| {
                staging.write(&out.join(&student.page), pages.students_term(&book.rules, student)?)
            })?;
            folder::remove_pages_but(book.students.iter().map(|student| &student.page), out, staging)?;
            staging.write(&out.join(INDEX), pages.term(&book, has_moved_page)?)?;
            if let Some((file, _)) = &canvas {
                staging.write(&out.join(WORKSHEET), file)?;
            }
            let time = term.assignments[0].rules.show(Timestamp::now());
            let latest = Regrade { time, moves: [earlier_moves, moves.clone()].concat() };
            let history = history::record(out, latest, staging)?;
            if has_moved_page {
                staging.write(&out.join(MOVED), pages.moved_in_term(&book, &history)?)?;
            }
            staging.write(&out.join(RESULTS), results)?;
            staging.write(&out.join(GRADES), grades(&book)?)?;
        }
        Ok(PublishedTerm { book, moves, warnings, has_worksheet: canvas.is_some() && !is_dry_run, live })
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

/// The columns after `final` are there only where they would hold something.
fn grades(book: &TermBook) -> Result<String> {
    let any_is_provisional = book.students.iter().any(|student| student.provisional);
    let mark = |cell: &Cell| number_cell(cell.score.filter(|_| cell.counts != Counts::NotDue));
    let mut header = vec!["student".into(), "id".into()];
    header.extend(book.assignments.iter().map(|column| safe_cell(&column.name)));
    header.extend(book.rules.categories.iter().map(|category| safe_cell(&category.name)));
    header.push("final".into());
    let (has_scale, has_sections) =
        (!book.rules.scale.is_empty(), book.students.iter().any(|own| own.section.is_some()));
    header.extend(has_scale.then(|| "grade".into()));
    header.extend(has_sections.then(|| "section".into()));
    header.extend(any_is_provisional.then(|| "provisional".into()));
    let record = |student: &Student| {
        let mut cells = vec![safe_cell(&student.student), safe_cell(&student.id)];
        cells.extend(student.marks.iter().map(mark));
        cells.extend(student.categories.iter().map(|category| number_cell(category.score)));
        cells.push(number_cell(student.final_mark));
        cells.extend(has_scale.then(|| safe_cell(student.grade.as_deref().unwrap_or_default())));
        cells.extend(has_sections.then(|| safe_cell(student.section.as_deref().unwrap_or_default())));
        cells.extend(any_is_provisional.then(|| yes_or_blank(student.provisional)));
        cells
    };
    to_csv([header].into_iter().chain(book.students.iter().map(record)))
}
