//! What reviewers disagree on, in words.

use serde::Serialize;

use super::frame::{Named, Viewing};
use super::rubric::last_known;
use crate::desk::assignment::Assignment;
use crate::pages::signed;
use base::text;
use gradebook::review::{Entry, Item, PairRuling, Subject, Value};

#[derive(Serialize)]
pub struct Dispute {
    title: String,
    /// The hand-ins that it is about.
    works: Vec<Named>,
    subject: Subject,
    sight: String,
    sides: Vec<Side>,
}

#[derive(Serialize)]
struct Side {
    action: String,
    author: String,
    time: String,
    says: Vec<String>,
}

pub fn all(viewing: Viewing) -> Vec<Dispute> {
    viewing.assignment.disputes.iter().map(|subjects| of(viewing, subjects)).collect()
}

/// `subjects` must not be empty.
pub fn of(viewing: Viewing, subjects: &[Subject]) -> Dispute {
    let (assignment, subject) = (viewing.assignment, &subjects[0]);
    let sides = assignment.reviews.sides(subjects);
    let side = |entry: &&Entry| Side {
        action: entry.action.clone(),
        author: text::visible(&entry.author),
        time: assignment.stored.policy.show(entry.time),
        says: entry.value.as_ref().map_or(vec![t!("desk.removed")], |value| in_words(assignment, value)),
    };
    let people = subject
        .0
        .split('/')
        .skip(1)
        .filter(|_| subject.person().is_some() || assignment.pair_subjects.contains(subject));
    Dispute {
        title: sides.iter().find_map(|entry| entry.value.as_ref()).map(title_of).unwrap_or_default(),
        works: people
            .filter_map(|person| assignment.queue.with_owner(person))
            .map(|work| viewing.named(work))
            .collect(),
        subject: subject.clone(),
        sight: assignment.sight_of(subjects, ""),
        sides: sides.iter().map(side).collect(),
    }
}

fn title_of(value: &Value) -> String {
    match value {
        Value::Item(_) => t!("desk.dispute-item"),
        Value::Score(_) => t!("desk.dispute-score"),
        Value::Comment(_) | Value::Placement(_) => t!("desk.dispute-comment"),
        Value::Pair(_) => t!("page.similar"),
        Value::Shares(_) => t!("desk.share-out"),
    }
}

fn in_words(assignment: &Assignment, value: &Value) -> Vec<String> {
    let item = |item: &Item| {
        let rule = item.rule.iter().map(|rule| format!(" ({rule})")).collect::<String>();
        format!("{} {}{rule}", signed(-item.cost), item.text)
    };
    let unsettled = |id: &str| format!("? {}", last_known(assignment, id).map_or(id, |item| &item.text));
    let given = |id: &String| assignment.reviews.item(id).map_or_else(|| unsettled(id), item);
    let lines = match value {
        Value::Item(own) => vec![item(own)],
        Value::Score(score) if score.items.is_empty() => vec![t!("desk.no-items")],
        Value::Score(score) => score.items.iter().map(given).collect(),
        Value::Comment(comment) => comment.text.lines().map(String::from).collect(),
        Value::Placement(placement) => {
            vec![assignment.reviews.comment(&placement.comment).unwrap_or_default().into()]
        }
        Value::Pair(PairRuling::Cleared) => vec![t!("page.cleared")],
        Value::Pair(PairRuling::Referred) => vec![t!("page.referred")],
        Value::Shares(shares) => {
            shares.iter().map(|(name, people)| format!("{name}: {}", people.len())).collect()
        }
    };
    lines.iter().map(text::visible).collect()
}
