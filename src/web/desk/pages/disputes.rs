//! What reviewers disagree on, in words.

use minijinja::context;

use super::frame::Viewing;
use super::rubric::last_known;
use crate::desk::assignment::Assignment;
use crate::pages::signed;
use base::messages::Lang;
use base::text;
use gradebook::review::{Item, LogEntry, PairRuling, SubjectPath, Value};

pub fn all(viewing: Viewing) -> minijinja::Value {
    viewing.assignment.disputes.iter().map(|subjects| of(viewing, subjects)).collect()
}

/// `subjects` must not be empty.
pub fn of(viewing: Viewing, subjects: &[SubjectPath]) -> minijinja::Value {
    let (assignment, subject, lang) = (viewing.assignment, &subjects[0], viewing.reviewer.lang);
    let side = |entry: &LogEntry| {
        let says = entry.value.as_ref().map(|value| in_words(assignment, value, lang));
        context! {
            action => &entry.action,
            author => text::visible(&entry.author),
            time => assignment.stored.policy.show(entry.time),
            says => says.unwrap_or_else(|| vec![words!(lang, "desk.removed")]),
        }
    };
    let is_about_people = subject.person().is_some() || assignment.pair_subjects.contains(subject);
    let people = subject.0.split('/').skip(1).filter(|_| is_about_people);
    let works = people.filter_map(|person| assignment.queue.with_owner(person));
    context! {
        kind => subject.kind(),
        works => Vec::from_iter(works.map(|work| viewing.named(work))),
        subject => &subject.0,
        seen => assignment.seen_of(subjects, ""),
        sides => Vec::from_iter(assignment.reviews.sides(subjects).into_iter().map(side)),
    }
}

fn in_words(assignment: &Assignment, value: &Value, lang: Lang) -> Vec<String> {
    let item = |item: &Item| {
        let rule = item.rule.iter().map(|rule| format!(" ({rule})")).collect::<String>();
        format!("{} {}{rule}", signed(-item.cost, lang), item.text)
    };
    let unsettled = |id: &str| format!("? {}", last_known(assignment, id).map_or(id, |item| &item.text));
    let given = |id: &String| assignment.reviews.item(id).map_or_else(|| unsettled(id), item);
    let lines = match value {
        Value::Item(own) => vec![item(own)],
        Value::Score(score) if score.items.is_empty() => vec![words!(lang, "desk.no-items")],
        Value::Score(score) => score.items.iter().map(given).collect(),
        Value::Comment(comment) => comment.text.lines().map(String::from).collect(),
        Value::Placement(placement) => {
            vec![assignment.reviews.comment(&placement.comment).unwrap_or_default().into()]
        }
        Value::Pair(PairRuling::Cleared) => vec![words!(lang, "page.cleared")],
        Value::Pair(PairRuling::Referred) => vec![words!(lang, "page.referred")],
        Value::Ruling(ruling) => vec![ruling.note.clone()],
        Value::Settled(cause) => vec![cause.clone()],
        Value::Shares(shares) => {
            shares.iter().map(|(name, people)| format!("{name}: {}", people.len())).collect()
        }
    };
    lines.iter().map(text::visible).collect()
}
