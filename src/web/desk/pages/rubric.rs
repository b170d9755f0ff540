//! The rubric, as it stands for one hand-in.

use serde::Serialize;

use crate::desk::assignment::Assignment;
use crate::pages::signed;
use base::messages::number;
use base::text;
use engine::grade::RuleResult;
use gradebook::Row;
use gradebook::review::{Item, Subject, Value};

/// The keys 1 to 9.
const KEYED_ITEMS: usize = 9;

#[derive(Serialize)]
pub struct Rubric<'d> {
    /// The rules that a person scores. An item may belong to one.
    rules: Vec<RuleView<'d>>,
    items: Vec<ItemView<'d>>,
}

#[derive(Serialize)]
struct RuleView<'d> {
    name: &'d str,
    question: String,
    most: String,
}

#[derive(Serialize)]
struct ItemView<'d> {
    id: &'d str,
    text: String,
    cost: String,
    points: String,
    /// Empty where it belongs to none of `rules`.
    rule: &'d str,
    key: Option<usize>,
    is_given: bool,
    /// It was removed, or reviewers disagree on it.
    is_unsettled: bool,
    holders: usize,
    sight: String,
}

/// As it last was, even if it is unsettled now.
pub fn last_known<'d>(assignment: &'d Assignment, id: &str) -> Option<&'d Item> {
    let as_item = |value: &'d Value| if let Value::Item(item) = value { Some(item) } else { None };
    let history = assignment.reviews.history(&Subject::item(id)).iter();
    assignment.reviews.item(id).or(history.filter_map(|entry| as_item(entry.value.as_ref()?)).next_back())
}

/// Each item keeps its key from one student to the next. A removed one gives its key up only when keys run out.
fn ids_in_key_order(assignment: &Assignment, work: usize) -> Vec<&str> {
    let (reviews, given) = (&assignment.reviews, &assignment.queue.works[work].given);
    let mut ids: Vec<_> = reviews.subjects_under(&Subject::item("")).into_iter().map(Subject::id).collect();
    let unknown: Vec<_> = given.iter().map(String::as_str).filter(|id| !ids.contains(id)).collect();
    ids.extend(unknown);
    let mut excess = ids.len().saturating_sub(KEYED_ITEMS);
    ids.retain(|id| {
        let gives_way = excess > 0 && reviews.item(id).is_none() && !given.contains(*id);
        excess -= usize::from(gives_way);
        !gives_way
    });
    ids
}

impl<'d> Rubric<'d> {
    pub fn of(assignment: &'d Assignment, work: usize, row: &Row<'d>) -> Self {
        let awaited = row.report.iter().flat_map(|report| report.rules_for_a_person());
        let view = |rule: &'d RuleResult| RuleView {
            name: &rule.name,
            question: rule.finding.message.to_string(),
            most: number(rule.max_penalty),
        };
        let rules: Vec<_> = awaited.map(view).collect();
        let keyed = |(key, id)| {
            Some(ItemView {
                key: Some(key).filter(|key| *key <= KEYED_ITEMS),
                ..ItemView::of(assignment, work, id)?
            })
        };
        let mut items: Vec<_> = (1..).zip(ids_in_key_order(assignment, work)).filter_map(keyed).collect();
        let exists = |name: &str| assignment.stored.batch.blank.rules.iter().any(|rule| rule.name == name);
        for item in items.iter_mut().filter(|item| item.is_unsettled || !exists(item.rule)) {
            item.rule = "";
        }
        items.retain(|item| item.rule.is_empty() || rules.iter().any(|rule| rule.name == item.rule));
        Self { rules, items }
    }
}

impl<'d> ItemView<'d> {
    fn of(assignment: &'d Assignment, work: usize, id: &'d str) -> Option<Self> {
        let (is_given, is_unsettled) =
            (assignment.queue.works[work].given.contains(id), assignment.reviews.item(id).is_none());
        let item = last_known(assignment, id);
        let cost = item.map_or(0.0, |item| item.cost);
        (is_given || !is_unsettled).then(|| Self {
            id,
            text: text::visible(item.map_or(id, |item| &item.text)),
            cost: if cost < 0.0 { signed(-cost) } else { number(cost) },
            points: signed(-cost),
            rule: item.and_then(|item| item.rule.as_deref()).unwrap_or_default(),
            key: None,
            is_given,
            is_unsettled,
            holders: assignment.queue.holders.get(id).copied().unwrap_or(0),
            sight: assignment.sight_of(&[Subject::item(id)], ""),
        })
    }
}
