//! What reviewers did, in words.

use itertools::Itertools;

use super::assignment::Assignment;
use crate::pages::signed;
use base::messages::{Lang, Message};
use base::text;
use gradebook::review::{Comment, Item, LogEntry, PairRuling, Reviews, Score, Step, SubjectPath, Value};

const WORDS_QUOTED: usize = 60;
const PARTS_TOLD: usize = 3;

/// As it last was, even if it is removed, undone or unsettled now.
fn last_value<'d>(reviews: &'d Reviews, subject: &SubjectPath) -> Option<&'d Value> {
    let earlier = || reviews.history(subject).iter().rev().find_map(|entry| entry.value.as_ref());
    reviews.settled(subject).or_else(earlier)
}

pub fn last_known_item<'d>(reviews: &'d Reviews, id: &str) -> Option<&'d Item> {
    if let Value::Item(item) = last_value(reviews, &SubjectPath::item(id))? { Some(item) } else { None }
}

/// The first words of an item or a comment.
fn quoted(reviews: &Reviews, subject: &SubjectPath) -> String {
    let words = match last_value(reviews, subject) {
        Some(Value::Item(Item { text, .. }) | Value::Comment(Comment { text, .. })) => text,
        Some(Value::Placement(placement)) if subject.kind() == "placement" => {
            return quoted(reviews, &SubjectPath::comment(&placement.comment));
        }
        _ => subject.id(),
    };
    text::brief(words.replace('\n', " "), WORDS_QUOTED)
}

fn score_changes(reviews: &Reviews, before: &Score, after: &Score) -> Vec<Message> {
    let item = |id: &String| quoted(reviews, &SubjectPath::item(id));
    let given = after.items.difference(&before.items).map(|id| say!("desk.did-give", words = item(id)));
    let withdrawn =
        before.items.difference(&after.items).map(|id| say!("desk.did-withdraw", words = item(id)));
    let ending = match &after.done {
        _ if (&after.done, &after.rules) == (&before.done, &before.rules) => None,
        Some(_) => Some(say!("desk.did-finish")),
        None => Some(say!("desk.did-reopen")),
    };
    given.chain(withdrawn).chain(ending).collect()
}

/// What one action did to one subject.
pub fn of_entry(reviews: &Reviews, subject: &SubjectPath, entry: &LogEntry) -> Vec<Message> {
    let replaced = reviews.replaced_by(subject, entry);
    let before = replaced.first().and_then(|earlier| earlier.value.as_ref());
    if replaced.iter().any(|other| !Value::agree(other.value.as_ref(), before)) {
        return vec![say!("desk.did-settle")];
    }
    let words = quoted(reviews, subject);
    vec![match (subject.kind(), before, &entry.value) {
        (_, Some(Value::Score(before)), Some(Value::Score(after))) => {
            return score_changes(reviews, before, after);
        }
        (_, _, Some(Value::Score(after))) => return score_changes(reviews, &Score::default(), after),
        // Its placement tells of it.
        ("comment", None, _) => return Vec::new(),
        ("comment", ..) | ("placement", Some(_), Some(_)) => say!("desk.did-edit-comment", words = words),
        ("placement", _, Some(_)) => say!("desk.did-comment", words = words),
        ("placement", _, None) => say!("desk.did-take-back", words = words),
        ("item", None, _) => say!("desk.did-make-item", words = words),
        ("item", _, Some(_)) => say!("desk.did-edit-item", words = words),
        ("item", _, None) => say!("desk.did-remove-item", words = words),
        ("item-order", ..) => say!("desk.did-reorder"),
        ("pair", ..) => say!("desk.did-rule-on-pair"),
        ("shares", ..) => say!("desk.did-share"),
        _ => say!("desk.did-decide"),
    }]
}

pub fn of_step(Assignment { reviews, .. }: &Assignment, step: &Step, lang: Lang) -> String {
    let parts = reviews.entries_of(step).flat_map(|(subject, entry)| of_entry(reviews, subject, entry));
    parts.take(PARTS_TOLD).map(|part| part.words(lang)).unique().join("; ")
}

fn with_points(words: &str, cost: Option<f64>, rule: Option<&String>, lang: Lang) -> String {
    let points: String = cost.iter().map(|cost| format!("{} ", signed(-cost, lang))).collect();
    let rule: String = rule.iter().map(|rule| format!(" ({rule})")).collect();
    format!("{points}{words}{rule}")
}

/// What a subject says, a line at a time.
pub fn in_words(Assignment { reviews, .. }: &Assignment, value: Option<&Value>, lang: Lang) -> Vec<String> {
    let item = |item: &Item| with_points(&item.text, Some(item.cost), item.rule.as_ref(), lang);
    let comment = |own: &Comment| with_points(&own.text, own.cost, own.rule.as_ref(), lang);
    let unsettled = |id: &str| format!("? {}", quoted(reviews, &SubjectPath::item(id)));
    let given = |id: &String| reviews.item(id).map_or_else(|| unsettled(id), item);
    let said = match value {
        None => words!(lang, "desk.removed"),
        Some(Value::Item(own)) => item(own),
        Some(Value::Order(_)) => words!(lang, "desk.another-order"),
        Some(Value::Score(score)) if score.items.is_empty() => words!(lang, "desk.no-items"),
        Some(Value::Score(score)) => score.items.iter().map(given).join("\n"),
        Some(Value::Comment(own)) => comment(own),
        Some(Value::Placement(placement)) => {
            reviews.comment(&placement.comment).map(comment).unwrap_or_default()
        }
        Some(Value::Pair(PairRuling::Cleared)) => words!(lang, "page.cleared"),
        Some(Value::Pair(PairRuling::Referred)) => words!(lang, "page.referred"),
        Some(Value::Ruling(ruling)) => ruling.note.clone(),
        Some(Value::Settled(cause)) => cause.clone(),
        Some(Value::Shares(shares)) => {
            shares.iter().map(|(name, people)| format!("{name}: {}", people.len())).join("\n")
        }
    };
    said.lines().map(text::visible).collect()
}
