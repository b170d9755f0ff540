//! The changes that write, place and take back comments.

use anyhow::{Context, Result, ensure};

use super::assignment::Assignment;
use super::command::{CommentFields, LONGEST_COMMENT, Refusal, outdated, text_within};
use gradebook::review::{Anchor, Changes, Comment, Placement, SubjectPath, Value, id_for, new_id};
use gradebook::{PlacedComment, Row};

/// The id of the comment with these words, and the change that makes it if it is new.
fn comment_saying(assignment: &Assignment, text: &str) -> Result<(String, Changes)> {
    let (text, reviews) = (text_within(text, LONGEST_COMMENT)?, &assignment.reviews);
    let mut known = reviews.subjects_under(&SubjectPath::comment("")).into_iter().map(SubjectPath::id);
    if let Some(id) = known.find(|id| reviews.comment(id) == Some(&text)) {
        return Ok((id.into(), Vec::new()));
    }
    let id = id_for(reviews, SubjectPath::comment, &text, &text)?;
    Ok((id.clone(), vec![(SubjectPath::comment(&id), Some(Value::Comment(Comment { text })))]))
}

fn place(
    assignment: &Assignment,
    row: &Row,
    comment: &str,
    at: Option<Anchor>,
    mistake: Option<String>,
) -> Result<(SubjectPath, Option<Value>)> {
    let placement =
        Placement { comment: comment.into(), version: row.digest.unwrap_or_default().into(), mistake, at };
    let handin = row.handin_index.with_context(|| Refusal(say!("desk.gone")))?;
    let owner = assignment.roll.owner_of(handin, &assignment.stored.batch);
    Ok((SubjectPath::placement(&owner, &new_id()?), Some(Value::Placement(placement))))
}

pub fn on_work(assignment: &Assignment, work: usize, fields: &CommentFields) -> Result<Changes> {
    let ((comment, mut changes), row) = (comment_saying(assignment, &fields.text)?, assignment.row(work)?);
    let anchor = || {
        let (path, text) = *row.files().get(fields.file.parse::<usize>().ok()?)?;
        Anchor::new(path, text, fields.line.parse().ok()?)
    };
    let at = (!fields.line.is_empty()).then(|| anchor().with_context(outdated)).transpose()?;
    let is_there = |(_, known): &(_, &Placement)| {
        known.comment == comment && known.at == at && Some(&*known.version) == row.digest
    };
    let placed = assignment.reviews.placements(&row.owners);
    ensure!(!placed.iter().any(is_there), Refusal(say!("desk.has-comment")));
    changes.push(place(assignment, &row, &comment, at, None)?);
    Ok(changes)
}

/// To each who made the mistake and lacks the comment. Also returns how many they are.
pub fn on_mistake(assignment: &Assignment, fields: &CommentFields) -> Result<(Changes, usize)> {
    let group = assignment.groups.iter().find(|group| group.mistake.key == fields.mistake);
    let group = group.with_context(outdated)?;
    let (comment, mut changes) = comment_saying(assignment, &fields.text)?;
    let is_there =
        |known: &PlacedComment| !known.outdated && known.line.is_none() && known.placement.comment == comment;
    let mut count = 0;
    for &member in &group.members {
        let row = assignment.row(member)?;
        if !row.comments.iter().any(is_there) {
            changes.push(place(assignment, &row, &comment, None, Some(fields.mistake.clone()))?);
            count += 1;
        }
    }
    ensure!(count > 0, Refusal(say!("desk.has-comment")));
    Ok((changes, count))
}

pub fn edit(assignment: &Assignment, id: &str, text: &str) -> Result<Changes> {
    ensure!(assignment.reviews.comment(id).is_some(), outdated());
    let text = text_within(text, LONGEST_COMMENT)?;
    Ok(vec![(SubjectPath::comment(id), Some(Value::Comment(Comment { text })))])
}

pub fn take_back(assignment: &Assignment, placement: SubjectPath) -> Result<Changes> {
    ensure!(assignment.reviews.placement(&placement).is_some(), outdated());
    Ok(vec![(placement, None)])
}
