//! The changes that write, place and take back comments.

use anyhow::{Context, Result, ensure};

use super::address::token_of;
use super::assignment::Assignment;
use super::command::{
    CommentFields, Gone, LONGEST_COMMENT, Refusal, Wording, cost_within, outdated, text_within,
};
use super::scoring;
use super::viewing::Viewing;
use gradebook::Row;
use gradebook::review::{Anchor, Changes, Comment, Placement, SubjectPath, Value, id_for, new_id};

fn comment_from(assignment: &Assignment, Wording { text, cost, rule }: &Wording) -> Result<Comment> {
    let (text, most) = (text_within(text, LONGEST_COMMENT)?, assignment.stored.batch.about.blank.max_score);
    let cost = if cost.trim().is_empty() { 0.0 } else { cost_within(cost, most)? };
    if cost == 0.0 {
        return Ok(Comment { text, cost: None, rule: None });
    }
    Ok(Comment { text, cost: Some(cost), rule: scoring::rule_named(assignment, rule)? })
}

/// The comment's id, and the change that makes it if it is new.
fn find_or_make(assignment: &Assignment, comment: Comment) -> Result<(String, Changes)> {
    let reviews = &assignment.reviews;
    let mut known = reviews.subjects_under(&SubjectPath::comment("")).into_iter().map(SubjectPath::id);
    if let Some(id) = known.find(|id| reviews.comment(id) == Some(&comment)) {
        return Ok((id.into(), Vec::new()));
    }
    let id = id_for(reviews, SubjectPath::comment, &comment.text, &comment)?;
    Ok((id.clone(), vec![(SubjectPath::comment(&id), Some(Value::Comment(comment)))]))
}

fn has_comment(row: &Row, comment: &str, at: Option<&Anchor>) -> bool {
    let spot = at.map(|anchor| (&*anchor.file, anchor.line));
    let mut standing = row.comments.iter().filter(|known| !known.outdated);
    standing.any(|known| known.placement.comment == comment && known.file.as_deref().zip(known.line) == spot)
}

/// Each author of what the server took gets it, so that none leaves its points behind with their team.
fn place(
    assignment: &Assignment,
    row: &Row,
    comment: &str,
    at: Option<Anchor>,
    mistake: Option<String>,
) -> Result<Changes> {
    let placement =
        Placement { comment: comment.into(), version: row.digest.unwrap_or_default().into(), mistake, at };
    let (index, id) = (row.handin_index.context(Gone)?, new_id()?);
    let owners = assignment.roll.owners_of(Some(index), &assignment.stored.batch.handins[index]);
    let for_owner =
        |owner: &String| (SubjectPath::placement(owner, &id), Some(Value::Placement(placement.clone())));
    Ok(owners.iter().map(for_owner).collect())
}

/// `files` are paths with their texts, and `file` is the token of one.
pub fn anchor_in(files: &[(&str, &str)], file: &str, line: usize) -> Option<Anchor> {
    let (path, text) = files.iter().find(|(path, _)| token_of([path]) == file)?;
    Anchor::new(path, text, line)
}

pub fn on_work(assignment: &Assignment, work: usize, fields: &CommentFields) -> Result<Changes> {
    let (comment, row) = (comment_from(assignment, &fields.wording)?, assignment.row(work)?);
    ensure!(fields.version == row.digest.unwrap_or_default(), Refusal(say!("desk.other-files")));
    scoring::require_scored(assignment, work, comment.rule.as_ref())?;
    let anchor = || anchor_in(&row.files(), &fields.file, fields.line.parse().ok()?);
    let at = (!fields.line.is_empty()).then(|| anchor().with_context(outdated)).transpose()?;
    let (id, mut changes) = find_or_make(assignment, comment)?;
    ensure!(!has_comment(&row, &id, at.as_ref()), Refusal(say!("desk.has-comment")));
    changes.extend(place(assignment, &row, &id, at, None)?);
    Ok(changes)
}

/// To each who made the mistake and lacks the comment. Also returns how many they are.
pub fn on_mistake(viewing: &Viewing, fields: &CommentFields) -> Result<(Changes, usize)> {
    let assignment = viewing.assignment;
    let group = viewing.groups().find(|group| group.mistake.key == fields.mistake).with_context(outdated)?;
    let (id, mut changes) = find_or_make(assignment, comment_from(assignment, &fields.wording)?)?;
    let mut count = 0;
    for member in viewing.members_of(group) {
        let row = assignment.row(member)?;
        if !has_comment(&row, &id, None) {
            changes.extend(place(assignment, &row, &id, None, Some(fields.mistake.clone()))?);
            count += 1;
        }
    }
    ensure!(count > 0, Refusal(say!("desk.has-comment")));
    Ok((changes, count))
}

/// Where other sections have it too, the reviewer's own students get a new one in its place.
pub fn edit(viewing: &Viewing, id: &str, wording: &Wording) -> Result<Changes> {
    let (assignment, subject) = (viewing.assignment, SubjectPath::comment(id));
    ensure!(assignment.reviews.comment(id).is_some(), outdated());
    let comment = comment_from(assignment, wording)?;
    if viewing.may_change(&subject) {
        return Ok(vec![(subject, Some(Value::Comment(comment)))]);
    }
    let (own_id, mut changes) = find_or_make(assignment, comment)?;
    for (user, entry) in assignment.reviews.uses_of(&subject).filter(|(user, _)| viewing.may_change(user)) {
        if let Some(Value::Placement(placement)) = &entry.value {
            let placement = Placement { comment: own_id.clone(), ..placement.clone() };
            changes.push((user.clone(), Some(Value::Placement(placement))));
        }
    }
    Ok(changes)
}

pub fn take_back(viewing: &Viewing, placement: &SubjectPath) -> Result<Changes> {
    let work = placement.person().and_then(|owner| viewing.assignment.queue.with_owner(owner));
    let row = viewing.assignment.row(work.filter(|&work| viewing.sees(work)).with_context(outdated)?)?;
    let comment = row.comments.iter().find(|comment| comment.subject == *placement).with_context(outdated)?;
    Ok(comment.twins.iter().chain([placement]).map(|subject| (subject.clone(), None)).collect())
}
