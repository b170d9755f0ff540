//! Changes to the term that would lose work, or leave a class with no marks. Each problem gives its mend.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::edition::Edition;
use super::repository::NAME;
use base::messages::Message;
use base::{files, text};
use gradebook::received::Inbox;
use gradebook::results::{AssignmentFolder, GRADES, Remembered};
use gradebook::term::{Assignment, Term};
use gradebook::{Batch, Person, Register, Status, plain};

/// What can be told before anything is graded. `out` is the results folder.
pub fn of_term(term: &Term, old: Option<&Edition>, out: &Path, is_pushed: bool) -> Result<Vec<Message>> {
    let mut problems = Vec::from_iter(of_roster(term, old, out)?);
    let folders = files::children(out)?.into_iter().filter(|path| path.join(GRADES).exists());
    let earlier = match old {
        Some(old) => old.term.assignments.iter().map(|own| own.name.clone()).collect_vec(),
        None => Inbox::of(out)
            .assignments()
            .into_iter()
            .chain(folders.map(files::name_of).filter(|name| was_marked(out, name)))
            .collect(),
    };
    for name in earlier.iter().unique().filter(|name| term.named(name).is_none()) {
        if AssignmentFolder::in_term(out, name).has_work() {
            let file = term.path().display().to_string();
            problems.push(say!("publish.assignment-gone", file = file, name = name));
        }
    }
    for assignment in &term.assignments {
        problems.extend(of_assignment(term, assignment, out)?);
        let mut published = old.iter().flat_map(|old| &old.term.assignments).filter_map(Assignment::handins);
        if is_pushed && assignment.handins().is_some_and(|handins| !published.contains(&handins)) {
            problems.push(say!("publish.pushed-handins", place = term.place(assignment, "handins")));
        }
    }
    Ok(problems)
}

/// Whether the last run of `term` had it. The folders of those that it dropped stay behind.
fn was_marked(out: &Path, name: &str) -> bool {
    gradebook::results::assignments_in(out).is_ok_and(|all| all.iter().any(|own| own.name == name))
}

fn of_assignment(term: &Term, assignment: &Assignment, out: &Path) -> Result<Option<Message>> {
    let (name, folder) = (&assignment.name, AssignmentFolder::in_term(out, &assignment.name));
    let (place, exercise) = (|key| term.place(assignment, key), Remembered::load(&folder.path)?.exercise);
    let has_marks = [name, term.column_of(name)].iter().any(|name| out.join(name).join(GRADES).exists());
    Ok(match exercise.filter(|before| before != assignment.exercise() && folder.has_work()) {
        Some(before) => {
            Some(say!("publish.other-exercise", place = place("exercise"), name = name, exercise = before))
        }
        None if assignment.is_frozen => {
            (!has_marks).then(|| say!("publish.nothing-to-freeze", place = place("frozen"), name = name))
        }
        None if !assignment.is_served() && folder.has_received() => {
            Some(say!("publish.has-submissions", place = place("handins"), name = name))
        }
        None if assignment.handins().is_none() && folder.has_other_handins() => {
            Some(say!("publish.has-handins", place = place("handins"), name = name))
        }
        None => None,
    })
}

fn of_roster(term: &Term, old: Option<&Edition>, out: &Path) -> Result<Option<Message>> {
    let (students, file) =
        (term.students(&mut Register::load(out)?, out)?, term.path().display().to_string());
    if students.is_empty() && term.has_roster() {
        return Ok(Some(say!("publish.empty-roster", file = file)));
    }
    let takes_the_address = |own: &&Person| plain(own.shown_id.as_ref().unwrap_or(&own.key)) == NAME;
    if let Some(student) = students.iter().find(takes_the_address) {
        return Ok(Some(say!("publish.reserved-id", student = student.name, id = NAME)));
    }
    let Some(old) = old else { return Ok(None) };
    let (before, staying) = (old.students(out)?, students.iter().map(|own| &own.key).collect::<HashSet<_>>());
    let leaving = before.iter().filter(|own| !staying.contains(&own.key)).collect_vec();
    let has_begun =
        || old.term.assignments.iter().any(|own| AssignmentFolder::in_term(out, &own.name).has_work());
    let names = text::listed(leaving.iter().map(|own| &own.name));
    let is_wrong = 2 * leaving.len() > before.len() && has_begun();
    Ok(is_wrong.then(|| {
        say!("publish.wrong-roster", file = file, count = leaving.len(), all = before.len(), names = names)
    }))
}

/// Each assignment that has work must still be graded, from that work.
pub fn of_edition(edition: &Edition, batches: &[(String, Batch)], out: &Path) -> Vec<Message> {
    let has_files =
        |batch: &Batch| batch.handins.iter().any(|handin| handin.latest.status != Status::Missing);
    let loses_work = |assignment: &&Assignment| {
        let folder = AssignmentFolder::in_term(out, &assignment.name);
        match batches.iter().find(|(name, _)| *name == assignment.name) {
            Some((_, batch)) => !has_files(batch) && folder.has_other_handins(),
            None => folder.has_received() || folder.has_other_handins(),
        }
    };
    let graded = edition.term.assignments.iter().filter(|own| own.is_graded() && !own.is_frozen);
    let problem = |own: &Assignment| {
        say!("publish.work-unmarked", place = edition.term.place(own, "exercise"), name = own.name)
    };
    graded.filter(loses_work).map(problem).collect()
}
