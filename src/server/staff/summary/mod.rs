//! What each writing of the gradebook leaves in memory, so that no page has to work out the class.

mod progress;
mod questions;

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::history;
use crate::folder::Folder;
use crate::ranking::Board;
use base::text;
use gradebook::results::Published;
use gradebook::term::{Student, Term, TermBook};
pub use progress::{Entry, Progress, SharedMistake, Stage, Tally};
pub use questions::{Held, Question};

#[derive(Default)]
pub struct Summary {
    /// When its writing began.
    pub time: Timestamp,
    pub columns: Vec<String>,
    /// In the order of their names.
    pub students: Vec<Listed>,
    pub sections: Vec<Option<String>>,
    /// By the name of each assignment that has one.
    pub rankings: HashMap<String, Board>,
    places: HashMap<String, usize>,
    assignments: HashMap<String, Progress>,
    /// For an assignment that has nothing to be marked by yet.
    no_progress: Progress,
}

pub struct Listed {
    pub term: Student,
    /// Its place among the summary's.
    pub section: usize,
    /// Their name and id, as a slug.
    words: String,
}

/// It hears of each assignment, and then of the term.
pub struct Summarizer<'f> {
    folder: &'f Folder,
    summary: Summary,
}

impl Summary {
    pub fn student(&self, key: &str) -> Option<&Listed> {
        self.places.get(key).map(|&place| &self.students[place])
    }

    pub fn progress(&self, assignment: &str) -> &Progress {
        self.assignments.get(assignment).unwrap_or(&self.no_progress)
    }
}

impl Listed {
    fn new(mut term: Student, sections: &[Option<String>]) -> Self {
        term.recurring = Vec::new();
        term.marks.iter_mut().for_each(|cell| cell.summary = String::new());
        let section = sections.iter().position(|own| *own == term.section).unwrap_or_default();
        Self { words: text::slug(&format!("{} {}", term.student, term.id)), section, term }
    }

    /// Tells whether someone has each of the words that were `typed`, whatever their case and accents.
    pub fn search(typed: &str) -> impl Fn(&Self) -> bool + use<> {
        let words: Vec<_> = text::slug(typed).split('-').map(String::from).collect();
        move |listed| words.iter().all(|word| listed.words.contains(word))
    }
}

impl<'f> Summarizer<'f> {
    /// Before anything is read that the marks follow from.
    pub fn new(folder: &'f Folder) -> Self {
        Self { folder, summary: Summary { time: Timestamp::now(), ..Summary::default() } }
    }

    pub fn add(&mut self, published: &Published) -> Result<()> {
        let progress = self.folder.db.read(|db| Progress::of(db, published))?;
        self.summary.assignments.insert(published.folder.name.clone(), progress);
        self.summary
            .rankings
            .extend(Board::of(published).map(|board| (published.folder.name.clone(), board)));
        Ok(())
    }

    pub fn finish(self, term: &Term, book: TermBook) -> Result<Summary> {
        let mut summary = self.summary;
        summary.columns = book.assignments.into_iter().map(|column| column.name).collect();
        summary.sections = book.students.iter().map(|own| own.section.clone()).unique().sorted().collect();
        summary.places =
            book.students.iter().enumerate().map(|(place, own)| (own.person.clone(), place)).collect();
        summary.students = book.students.into_iter().map(|own| Listed::new(own, &summary.sections)).collect();
        for frozen in term.assignments.iter().filter(|own| own.is_frozen) {
            summary
                .assignments
                .insert(frozen.name.clone(), Progress::of_frozen(&frozen.name, &summary.students));
        }
        for progress in summary.assignments.values_mut() {
            progress.count(&summary.places, &summary.students, summary.sections.len())?;
        }
        history::index_moves(self.folder, &summary)?;
        Ok(summary)
    }
}
