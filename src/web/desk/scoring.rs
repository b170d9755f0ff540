//! The changes that score a hand-in, or alter the rubric.

use anyhow::{Context, Result, ensure};

use super::assignment::Assignment;
use super::command::{Direction, ItemFields, LONGEST_LINE, Refusal, cost_within, outdated, text_within};
use base::text;
use gradebook::ReviewState;
use gradebook::review::{Changes, Item, Score, SubjectPath, Value, id_for};

/// The hand-in's score as it stands, altered by `change`.
fn rescored(assignment: &Assignment, work: usize, change: impl FnOnce(&mut Score)) -> Result<Changes> {
    let (reviews, own) = (&assignment.reviews, &assignment.queue.works[work]);
    ensure!(reviews.sides(&own.subjects()).len() < 2, Refusal(say!("desk.settle-first")));
    let (assessment, row) = (reviews.assessment(&own.owners), assignment.row(work)?);
    let is_current =
        |score: &Score| row.record.zip(score.done.as_ref()).is_some_and(|(own, done)| own.has_version(done));
    let done = assessment.done.iter().max_by_key(|score| is_current(score));
    let mut score = Score { items: assessment.given, ..done.copied().cloned().unwrap_or_default() };
    let before = score.clone();
    change(&mut score);
    if score == before {
        return Ok(Vec::new());
    }
    // Else the files that were reviewed before, if they came back, would count with this unfinished review.
    if !is_current(&score) {
        (score.done, score.rules) = Default::default();
    }
    Ok(own.subjects().into_iter().map(|subject| (subject, Some(Value::Score(score.clone())))).collect())
}

/// Points under a rule that no person scores for this hand-in would count for nothing.
pub fn require_scored(assignment: &Assignment, work: usize, rule: Option<&String>) -> Result<()> {
    let Some(name) = rule else { return Ok(()) };
    let report = assignment.row(work)?.report;
    let is_scored = report.iter().flat_map(|report| report.rules_for_a_person()).any(|own| own.name == *name);
    ensure!(is_scored, Refusal(say!("desk.rule-does-not-count", rule = text::visible(name))));
    Ok(())
}

/// An empty name stands for the whole mark.
pub fn rule_named(assignment: &Assignment, name: &str) -> Result<Option<String>> {
    let rules = &assignment.stored.batch.about.blank.rules;
    ensure!(name.is_empty() || rules.iter().any(|known| known.name == name), outdated());
    Ok(Some(name.to_owned()).filter(|name| !name.is_empty()))
}

pub fn give(assignment: &Assignment, work: usize, item: &str) -> Result<Changes> {
    let given = assignment.reviews.item(item).with_context(outdated)?;
    require_scored(assignment, work, given.rule.as_ref())?;
    rescored(assignment, work, |score| _ = score.items.insert(item.into()))
}

pub fn withdraw(assignment: &Assignment, work: usize, item: &str) -> Result<Changes> {
    rescored(assignment, work, |score| _ = score.items.remove(item))
}

pub fn finish(assignment: &Assignment, work: usize) -> Result<Changes> {
    let row = assignment.row(work)?;
    ensure!(!assignment.reviews.assessment(&row.owners).is_disputed, Refusal(say!("desk.settle-first")));
    if row.review_state == ReviewState::Done {
        return Ok(Vec::new());
    }
    let awaited = row.report.iter().flat_map(|report| report.rules_for_a_person());
    let rules = awaited.map(|rule| rule.name.clone()).collect();
    rescored(assignment, work, |score| {
        (score.done, score.rules) = (Some(row.digest.unwrap_or_default().into()), rules)
    })
}

pub fn reopen(assignment: &Assignment, work: usize) -> Result<Changes> {
    rescored(assignment, work, |score| (score.done, score.rules) = Default::default())
}

fn item_from(assignment: &Assignment, fields: &ItemFields) -> Result<Item> {
    let rule = rule_named(assignment, &fields.rule)?;
    let cost = cost_within(&fields.cost, assignment.stored.batch.about.blank.max_score)?;
    Ok(Item { text: text_within(&fields.text, LONGEST_LINE)?, cost, rule })
}

/// The hand-in on the page gets it at once.
pub fn add_item(assignment: &Assignment, work: usize, fields: &ItemFields) -> Result<Changes> {
    let (item, reviews) = (item_from(assignment, fields)?, &assignment.reviews);
    require_scored(assignment, work, item.rule.as_ref())?;
    if let Some(same) = reviews.item_ids().into_iter().find(|id| reviews.item(id) == Some(&item)) {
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

/// It changes places with its neighbour under the same rule.
pub fn move_item(assignment: &Assignment, id: &str, way: Direction) -> Result<Changes> {
    let (reviews, mut ids) = (&assignment.reviews, assignment.reviews.item_ids());
    let rule = &reviews.item(id).with_context(outdated)?.rule;
    let own = ids.iter().position(|other| *other == id).with_context(outdated)?;
    let is_listed = |place: &usize| reviews.item(ids[*place]).is_some_and(|other| other.rule == *rule);
    let neighbour = match way {
        Direction::Up => (0..own).rfind(is_listed),
        Direction::Down => (own + 1..ids.len()).find(is_listed),
    };
    let Some(neighbour) = neighbour else { return Ok(Vec::new()) };
    ids.swap(own, neighbour);
    Ok(vec![(SubjectPath::item_order(), Some(Value::Order(ids.into_iter().map(String::from).collect())))])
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
