//! Bringing an output folder up to date with its reviews, with no program run.

use std::path::Path;

use anyhow::Result;

use super::assignment::Publication;
use super::folder;
use super::pages::PageWriter;
use super::remembered::Remembered;
use super::stored::{self, Stored, StoredTerm};
use super::term::TermResults;
use crate::review::Reviews;
use crate::{Gradebook, Register};

pub fn refresh(out: &Path, jobs: usize, pages: &dyn PageWriter) -> Result<()> {
    let (publication, _lock) = (Publication { out, is_dry_run: false, jobs, pages }, folder::lock(out));
    if Remembered::load(out)?.term.is_none() {
        let place = stored::places_in(out)?.remove(0);
        let (stored, reviews) = (Stored::load(&place)?, Reviews::load(&place.reviews)?);
        let gradebook = Gradebook::new(stored.with(&reviews), &mut Register::load(out)?)?;
        return publication.of_assignment(&place, gradebook, stored.with(&reviews)).map(drop);
    }
    let (stored, term) = StoredTerm::load(out)?;
    let mut results = TermResults::new(&term, publication, stored.as_of)?;
    for assignment in term.assignments.iter().filter(|assignment| stored.graded.contains(&assignment.name)) {
        results.recall(assignment)?;
    }
    results.publish(|_, _, _| Ok(()))
}
