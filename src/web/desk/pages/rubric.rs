//! The rubric, as it stands for one hand-in.

use minijinja::context;

use crate::desk::assignment::Assignment;
use crate::pages::signed;
use base::messages::Lang;
use base::text;
use engine::grade::RuleResult;
use gradebook::Row;
use gradebook::review::{Item, SubjectPath, Value};

/// The keys 1 to 9.
const KEYED_ITEMS: usize = 9;

/// As it last was, even if it is unsettled now.
pub fn last_known<'d>(assignment: &'d Assignment, id: &str) -> Option<&'d Item> {
    let as_item = |value: &'d Value| if let Value::Item(item) = value { Some(item) } else { None };
    let history = assignment.reviews.history(&SubjectPath::item(id)).iter();
    assignment.reviews.item(id).or(history.filter_map(|entry| as_item(entry.value.as_ref()?)).next_back())
}

/// Each item keeps its key from one student to the next. A removed one gives its key up only when keys run out.
fn ids_in_key_order(assignment: &Assignment, work: usize) -> Vec<&str> {
    let (reviews, given) = (&assignment.reviews, &assignment.queue.works[work].given);
    let mut ids: Vec<_> =
        reviews.subjects_under(&SubjectPath::item("")).into_iter().map(SubjectPath::id).collect();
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

pub fn of(assignment: &Assignment, work: usize, row: &Row, lang: Lang) -> minijinja::Value {
    // Those that a person scores. An item may belong to one.
    let rules: Vec<_> = row.report.iter().flat_map(|report| report.rules_for_a_person()).collect();
    let exists =
        |name: &&str| assignment.stored.batch.about.blank.rules.iter().any(|rule| rule.name == *name);
    let item = |(key, id): (usize, &str)| {
        let (settled, is_given) =
            (assignment.reviews.item(id), assignment.queue.works[work].given.contains(id));
        let rule = settled.and_then(|item| item.rule.as_deref()).filter(exists);
        let applies = rule.is_none_or(|name| rules.iter().any(|rule| rule.name == name));
        let (text, cost) = last_known(assignment, id).map_or((id, 0.0), |item| (&item.text, item.cost));
        (applies && (is_given || settled.is_some())).then(|| {
            context! {
                id, is_given,
                text => text::visible(text),
                cost => if cost < 0.0 { signed(-cost, lang) } else { lang.number(cost) },
                points => signed(-cost, lang),
                rule => rule.unwrap_or_default(),
                key => Some(key).filter(|key| *key <= KEYED_ITEMS),
                // It was removed, or reviewers disagree on it.
                is_unsettled => settled.is_none(),
                holders => assignment.queue.holders.get(id).copied().unwrap_or(0),
                seen => assignment.seen_of(&[SubjectPath::item(id)], ""),
            }
        })
    };
    let rule = |rule: &&RuleResult| {
        context! { name => &rule.name, question => rule.finding.message.words(lang), most => lang.number(rule.max_penalty) }
    };
    let items = (1..).zip(ids_in_key_order(assignment, work)).filter_map(item);
    context! { rules => Vec::from_iter(rules.iter().map(rule)), items => Vec::from_iter(items) }
}
