//! Undoing a reviewer's last action, and doing it again. Each says what really changed.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::address::Address;
use super::assignment::Assignment;
use super::command::Refusal;
use super::history;
use super::performing::{Done, require_allowed};
use super::viewing::Viewing;
use super::visitor::Reviewer;
use base::text;
use gradebook::review::{Changes, Reviews, Step, SubjectPath, Value};

/// The hand-in that the action was about, so that its effect is seen.
fn place_of(assignment: &Assignment, step: &Step) -> Option<Address> {
    let people = step.subjects.iter().filter_map(SubjectPath::person);
    let works: BTreeSet<_> = people.filter_map(|person| assignment.queue.with_owner(person)).collect();
    works.first().filter(|_| works.len() == 1).map(|&work| assignment.address_of(work))
}

/// Another tab of the same reviewer may have acted since this page was shown.
fn require_offered(step: &Step, offered: Option<String>) -> Result<()> {
    ensure!(offered.is_none_or(|id| id == step.id), Refusal(say!("desk.acted-elsewhere")));
    Ok(())
}

fn standing(reviews: &Reviews, subjects: &[SubjectPath]) -> Vec<Vec<Value>> {
    let values = |subject| reviews.in_force(subject).iter().filter_map(|entry| entry.value.clone()).collect();
    subjects.iter().map(values).collect()
}

/// Who has since replaced some of what the action did.
fn overtaken_by(reviews: &Reviews, step: &Step) -> Option<String> {
    let replaced = reviews
        .entries_of(step)
        .filter(|(subject, _)| reviews.in_force(subject).iter().all(|entry| entry.action != step.id));
    let mut later = replaced.flat_map(|(subject, _)| reviews.in_force(subject));
    later.next().map(|entry| text::visible(&entry.author))
}

pub fn undo(assignment: &mut Assignment, reviewer: &Reviewer, offered: Option<String>) -> Result<Done> {
    let (author, reviews) = (&reviewer.name, &assignment.reviews);
    let step = reviews.to_undo(author).with_context(|| Refusal(say!("desk.nothing-to-undo")))?;
    require_offered(step, offered)?;
    let kept = reviews.made_by_and_in_use(step);
    let cancelled = step.subjects.iter().filter(|subject| kept.iter().all(|(own, _)| own != *subject));
    require_allowed(&Viewing::new(assignment, reviewer), cancelled)?;
    let (what, go) = (history::of_step(assignment, step, reviewer.lang), place_of(assignment, step));
    let (id, subjects, other) = (step.id.clone(), step.subjects.clone(), overtaken_by(reviews, step));
    let before = standing(reviews, &subjects);
    // It is saved even where it moves nothing, so that the next undo goes further back.
    assignment.write(author, None, |journal, reviews| journal.save(reviews, author, kept, Some(&id)))?;
    let has_effect = standing(&assignment.reviews, &subjects) != before;
    let message = match (has_effect, other) {
        (true, None) => say!("desk.undone", what = what),
        (true, Some(name)) => say!("desk.undone-in-part", what = what, name = name),
        (false, Some(name)) => bail!(Refusal(say!("desk.overtaken", what = what, name = name))),
        (false, None) => bail!(Refusal(say!("desk.others-agree", what = what))),
    };
    Ok(Done { message, go })
}

pub fn redo(assignment: &mut Assignment, reviewer: &Reviewer, offered: Option<String>) -> Result<Done> {
    let (author, reviews) = (&reviewer.name, &assignment.reviews);
    let step = reviews.to_redo(author).with_context(|| Refusal(say!("desk.nothing-to-redo")))?;
    require_offered(step, offered)?;
    let lacking =
        reviews.entries_of(step).filter(|(subject, entry)| !reviews.stands(subject, entry.value.as_ref()));
    let changes: Changes = lacking.map(|(subject, entry)| (subject.clone(), entry.value.clone())).collect();
    require_allowed(&Viewing::new(assignment, reviewer), changes.iter().map(|(subject, _)| subject))?;
    let (what, go) = (history::of_step(assignment, step, reviewer.lang), place_of(assignment, step));
    let id = step.id.clone();
    assignment.write(author, None, |journal, reviews| journal.redo(reviews, author, changes, &id))?;
    Ok(Done { message: say!("desk.redone", what = what), go })
}
