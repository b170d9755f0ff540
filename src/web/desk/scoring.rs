//! The changes that score a hand-in, or alter the rubric.

use anyhow::{Result, ensure};

use super::assignment::Assignment;
use super::command::{ItemFields, LONGEST_LINE, Refusal, cost_within, outdated, text_within};
use gradebook::review::{Changes, Item, Score, SubjectPath, Value, id_for};

/// The hand-in's score as it stands, altered by `change`.
fn rescored(assignment: &Assignment, work: usize, change: impl FnOnce(&mut Score)) -> Result<Changes> {
    let (reviews, own) = (&assignment.reviews, &assignment.queue.works[work]);
    ensure!(reviews.sides(&own.subjects()).len() < 2, Refusal(say!("desk.settle-first")));
    let (assessment, row) = (reviews.assessment(&own.owners), assignment.row(work)?);
    let done = assessment.done.iter().max_by_key(|score| score.done.as_deref() == row.digest);
    let mut score = Score { items: assessment.given, ..done.copied().cloned().unwrap_or_default() };
    change(&mut score);
    Ok(own.subjects().into_iter().map(|subject| (subject, Some(Value::Score(score.clone())))).collect())
}

pub fn give(assignment: &Assignment, work: usize, item: &str) -> Result<Changes> {
    ensure!(assignment.reviews.item(item).is_some(), outdated());
    rescored(assignment, work, |score| _ = score.items.insert(item.into()))
}

pub fn withdraw(assignment: &Assignment, work: usize, item: &str) -> Result<Changes> {
    rescored(assignment, work, |score| _ = score.items.remove(item))
}

pub fn finish(assignment: &Assignment, work: usize) -> Result<Changes> {
    let row = assignment.row(work)?;
    ensure!(!assignment.reviews.assessment(&row.owners).is_disputed, Refusal(say!("desk.settle-first")));
    let awaited = row.report.iter().flat_map(|report| report.rules_for_a_person());
    let rules = awaited.map(|rule| rule.name.clone()).collect();
    rescored(assignment, work, |score| {
        (score.done, score.rules) = (Some(row.digest.unwrap_or_default().into()), rules)
    })
}

pub fn reopen(assignment: &Assignment, work: usize) -> Result<Changes> {
    rescored(assignment, work, |score| score.done = None)
}

fn item_from(assignment: &Assignment, fields: &ItemFields) -> Result<Item> {
    let blank = &assignment.stored.batch.about.blank;
    let rule = Some(fields.rule.clone()).filter(|name| !name.is_empty());
    ensure!(rule.iter().all(|name| blank.rules.iter().any(|known| known.name == *name)), outdated());
    let cost = cost_within(&fields.cost, blank.max_score)?;
    Ok(Item { text: text_within(&fields.text, LONGEST_LINE)?, cost, rule })
}

/// The hand-in on the page gets it at once.
pub fn add_item(assignment: &Assignment, work: usize, fields: &ItemFields) -> Result<Changes> {
    let (item, reviews) = (item_from(assignment, fields)?, &assignment.reviews);
    let mut known = reviews.subjects_under(&SubjectPath::item("")).into_iter().map(SubjectPath::id);
    if let Some(same) = known.find(|id| reviews.item(id) == Some(&item)) {
        return give(assignment, work, same);
    }
    let id = id_for(reviews, SubjectPath::item, &item.text, &item)?;
    let given = rescored(assignment, work, |score| _ = score.items.insert(id.clone()))?;
    Ok([vec![(SubjectPath::item(&id), Some(Value::Item(item)))], given].concat())
}

pub fn edit_item(assignment: &Assignment, fields: &ItemFields) -> Result<Changes> {
    ensure!(assignment.reviews.item(&fields.item).is_some(), outdated());
    Ok(vec![(SubjectPath::item(&fields.item), Some(Value::Item(item_from(assignment, fields)?)))])
}

/// It is taken from everyone who has it.
pub fn remove_item(assignment: &Assignment, id: &str) -> Result<Changes> {
    ensure!(assignment.reviews.item(id).is_some(), outdated());
    let mut changes = vec![(SubjectPath::item(id), None)];
    for (work, _) in assignment.queue.works.iter().enumerate().filter(|(_, work)| work.given.contains(id)) {
        changes.extend(withdraw(assignment, work, id)?);
    }
    Ok(changes)
}
