//! The rubric, as it stands for one hand-in.

use minijinja::{Value, context};

use super::OpenWork;
use crate::desk::address::token_of;
use crate::desk::assignment::Assignment;
use crate::desk::history::last_known_item;
use crate::pages::signed;
use base::finding::RuleStatus;
use base::messages::{Lang, Message};
use base::text;
use engine::grade::RuleResult;
use gradebook::review::SubjectPath;

/// The keys 1 to 9.
const KEYED_ITEMS: usize = 9;

/// A cost as a form's field takes it.
pub fn as_typed(cost: f64, lang: Lang) -> String {
    if cost < 0.0 { signed(-cost, lang) } else { lang.number(cost) }
}

/// Those that a person scores for some hand-in, or that some item is under.
pub fn rules_of(assignment: &Assignment) -> impl Iterator<Item = &RuleResult> {
    let reviews = &assignment.reviews;
    let named: Vec<_> =
        reviews.item_ids().into_iter().filter_map(|id| reviews.item(id)?.rule.as_ref()).collect();
    assignment.stored.batch.about.blank.rules.iter().filter(move |rule| {
        rule.finding.status == RuleStatus::Review
            || assignment.awaited_rules.contains(&rule.name)
            || named.contains(&&rule.name)
    })
}

fn scored_here<'d>(work: &OpenWork<'d>) -> impl Iterator<Item = &'d RuleResult> {
    work.row.report.into_iter().flat_map(|report| report.rules_for_a_person())
}

/// The names of the rules that points may be put under, for this hand-in.
pub fn scored(work: &OpenWork) -> Value {
    scored_here(work).map(|rule| &rule.name).collect()
}

/// Why points under this rule move nothing for this hand-in.
pub fn why_idle(work: &OpenWork, rule: &String) -> Option<Message> {
    if work.row.report.is_some_and(|report| report.build_failure.is_some()) {
        Some(say!("desk.rule-unbuilt"))
    } else if work.row.ruled.typed_rules.contains(rule) {
        Some(say!("desk.rule-typed"))
    } else if scored_here(work).all(|own| own.name != *rule) {
        Some(say!("desk.rule-checked"))
    } else {
        None
    }
}

/// Each item keeps its key from one student to the next. A removed one gives its key up only when keys run out.
fn ids_in_key_order<'d>(work: &OpenWork<'d>) -> Vec<&'d str> {
    let (reviews, given) = (&work.assignment.reviews, &work.viewing.work(work.index).given);
    let mut ids = reviews.item_ids();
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

fn item(work: &OpenWork, key: usize, id: &str) -> Option<Value> {
    let OpenWork { assignment, viewing, lang, .. } = *work;
    let (reviews, own, subject) = (&assignment.reviews, viewing.work(work.index), SubjectPath::item(id));
    let (settled, is_given) = (reviews.item(id), own.given.contains(id));
    let exists =
        |name: &&String| assignment.stored.batch.about.blank.rules.iter().any(|rule| rule.name == **name);
    let rule = settled.and_then(|item| item.rule.as_ref());
    let (text, cost) = last_known_item(reviews, id).map_or((id, 0.0), |item| (&item.text, item.cost));
    let giver = || reviews.scored_so(&own.owners, |score| score.items.contains(id));
    (is_given || settled.is_some()).then(|| {
        context! {
            id, is_given,
            // An id may hold any letter.
            token => token_of([id]),
            text => text::visible(text),
            cost => as_typed(cost, lang),
            points => signed(-cost, lang),
            rule => rule.filter(exists).cloned().unwrap_or_default(),
            lost_rule => rule.filter(|name| !exists(name)).map(text::visible),
            key => Some(key).filter(|key| *key <= KEYED_ITEMS),
            can_be_given => rule.is_none_or(|name| scored_here(work).any(|own| own.name == *name)),
            // It was removed, or reviewers disagree on it.
            is_unsettled => settled.is_none(),
            holders => viewing.holders_of(id),
            giver => is_given.then(giver).flatten().map(|entry| text::visible(&entry.author)),
            author => reviews.in_force(&subject).first().map(|entry| text::visible(&entry.author)),
            seen => assignment.seen_of(&[subject]),
        }
    })
}

pub fn of(work: &OpenWork) -> Value {
    let rule = |rule: &RuleResult| {
        let own = scored_here(work).find(|own| own.name == rule.name);
        context! {
            name => &rule.name,
            question => own.map(|own| work.mask.over(&own.finding.message.words(work.lang))),
            most => work.lang.number(rule.max_penalty),
            why_idle => why_idle(work, &rule.name).map(|why| why.words(work.lang)),
        }
    };
    let items = (1..).zip(ids_in_key_order(work)).filter_map(|(key, id)| item(work, key, id));
    context! {
        rules => Value::from_iter(rules_of(work.assignment).map(rule)),
        scored => scored(work),
        items => Value::from_iter(items),
        is_overridden => work.row.overridden,
        is_unbuilt => work.row.report.is_some_and(|report| report.build_failure.is_some()),
        seen_order => work.assignment.seen_of(&[SubjectPath::item_order()]),
    }
}
