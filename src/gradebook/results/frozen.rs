//! Marks that stay as they are. They are copied from the term's last results, so nothing else need still exist.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Staging;
use super::folder::{self, APPLIED, FROZEN, RESULTS};
use super::stored::StoredTerm;
use crate::Merges;
use crate::term::{Assignment, Cell, Counts, Student, Term};
use base::files;

#[derive(Deserialize)]
struct LastResults {
    students: Vec<Student>,
}

/// Of one person's two marks, the higher stays.
fn after_merges(mut students: Vec<Student>, merges: &Merges) -> Vec<Student> {
    let score = |own: &Student| own.marks.iter().filter_map(|cell| cell.score).reduce(f64::max);
    for merge in &merges.0 {
        let Some(place) = students.iter().position(|own| own.person == merge.from) else { continue };
        let gone = Student { person: merge.into.clone(), ..students.remove(place) };
        match students.iter_mut().find(|own| own.person == merge.into) {
            Some(staying) if score(staying) < score(&gone) => staying.marks = gone.marks,
            Some(_) => {}
            None => students.push(gone),
        }
    }
    students
}

/// Each student of the assignment, with that one mark. `None` if it was never marked.
pub(super) fn marks_of(assignment: &Assignment, out: &Path, term: &Term) -> Result<Option<Vec<Student>>> {
    if let Some(kept) = files::read_json(&out.join(&assignment.name).join(FROZEN))? {
        return Ok(Some(after_merges(kept, &Merges::load(out)?)));
    }
    let Some(LastResults { mut students }) = files::read_json(&out.join(RESULTS))? else { return Ok(None) };
    let (name, folder) = (&assignment.name, format!("{}/", assignment.name));
    for student in &mut students {
        // A section that has just got a folder of its own was marked with the others.
        let is_theirs = |cell: &Cell| {
            cell.status.is_some() && term.marks_in(assignment, &cell.assignment, student.section.as_deref())
        };
        student.marks.retain(|cell| {
            is_theirs(cell) || cell.page.as_ref().is_some_and(|page| page.starts_with(&folder))
        });
        student.recurring.retain(|habit| habit.assignments.contains(name));
        ensure!(
            student.marks.iter().all(|cell| cell.counts != Counts::NotDue),
            "{}: `{name}` was not yet due for {} at the last run; run the term once after that deadline, then freeze it",
            term.place(assignment, "frozen"),
            student.student
        );
    }
    students.retain(|student| !student.marks.is_empty());
    Ok(Some(students).filter(|students| !students.is_empty()))
}

/// Keeps the desk and `settle` from moving a mark too. Returns the results, as they stand.
pub fn freeze_term(term: &Term, out: &Path, is_dry_run: bool) -> Result<serde_json::Value> {
    let _lock = folder::lock(out)?;
    let mend = "run it once without `frozen`";
    let no_marks =
        || format!("{} is frozen, and {} has no marks of it; {mend}", term.path().display(), out.display());
    let results = files::read_json(&out.join(RESULTS))?.with_context(no_marks)?;
    if let Ok((stored, _)) = StoredTerm::load(out)
        && !is_dry_run
    {
        let staging = Staging::new(out);
        staging.write(&out.join(APPLIED), serde_json::to_vec(&StoredTerm { is_frozen: true, ..stored })?)?;
        staging.commit()?;
    }
    Ok(results)
}
