//! The pages that list things: assignments, students, mistakes and alike pairs.

use std::collections::{BTreeMap, HashMap};
use std::slice;
use std::sync::Arc;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{comments, rubric};
use crate::desk::Desk;
use crate::desk::address::{View, token_of};
use crate::desk::assignment::Assignment;
use crate::desk::routes::trouble_of;
use crate::desk::state::Slot;
use crate::desk::viewing::Viewing;
use crate::desk::visitor::Reviewer;
use crate::pages::PairView;
use base::text;
use gradebook::mistakes::MistakeGroup;
use gradebook::review::{Placement, SubjectPath};

/// A hand-in, in a list.
pub fn named(viewing: &Viewing, work: usize) -> Value {
    context! { name => viewing.label(work), link => viewing.link_of(work), state => Serde(viewing.work(work).state) }
}

/// One that cannot be read keeps no other from being reviewed.
pub fn assignments(desk: &Desk, slots: &[Arc<Slot>], reviewer: &Reviewer) -> Value {
    let line = |assignment: &mut Assignment| {
        let viewing = Viewing::new(assignment, reviewer);
        Ok((!assignment.stored.policy.is_typed).then(|| {
            context! {
                name => &assignment.folder.name,
                link => reviewer.link(&assignment.address(View::Start, "")),
                done => viewing.count_done(),
                total => viewing.queue.len(),
                asks => text::listed(&assignment.awaited_rules),
                disputes => viewing.disputes().count(),
                problem => "",
            }
        }))
    };
    let line_of = |slot: &Arc<Slot>| {
        let unread =
            |error| Some(context! { name => &slot.folder.name, problem => trouble_of(&error, reviewer).1 });
        slot.with(desk.jobs, line).unwrap_or_else(unread)
    };
    slots.iter().filter_map(line_of).collect()
}

pub fn queue(viewing: &Viewing) -> Value {
    let Viewing { assignment, reviewer, .. } = viewing;
    let line = |&work: &usize| (named(viewing, work), viewing.mark(work), &viewing.work(work).share);
    context! {
        works => Value::from_iter(viewing.visible.iter().map(line)),
        next => viewing.next_waiting(None).map(|work| viewing.link_of(work)),
        reviewers => assignment.queue.reviewers.join(", "),
        may_share => viewing.may_change(&SubjectPath::shares()),
        seen => assignment.seen_of(&[SubjectPath::shares()]),
        folder => (!reviewer.is_signed_in).then(|| assignment.folder.path.display().to_string()),
    }
}

pub fn mistakes(viewing: &Viewing) -> Value {
    let (reviews, lang) = (&viewing.assignment.reviews, viewing.reviewer.lang);
    let ranks: HashMap<_, _> = viewing.visible.iter().zip(0usize..).collect();
    let view = |group: &MistakeGroup| {
        let (mistake, mut members) = (&group.mistake, viewing.members_of(group));
        members.sort_by_key(|member| ranks[member]);
        let is_about_it = |(_, own): &(&SubjectPath, &Placement)| own.mistake.as_ref() == Some(&mistake.key);
        // By each comment's id, those who have it.
        let mut holders = BTreeMap::<_, Vec<_>>::new();
        for &member in &members {
            let placed = reviews.placements(&viewing.work(member).owners);
            for (subject, placement) in placed.into_iter().filter(is_about_it) {
                holders.entry(&placement.comment).or_default().push((member, subject));
            }
        }
        let comment = |(id, holders): (&String, Vec<(usize, &SubjectPath)>)| {
            let holder =
                |&(member, subject): &(usize, &SubjectPath)| (viewing.label(member), subject.0.clone());
            Some(context! {
                holders => Value::from_iter(holders.iter().map(holder)),
                key => token_of([&mistake.key, id]),
                ..comments::shared_part(viewing, id, holders[0].1)?
            })
        };
        context! {
            key => &mistake.key,
            title => mistake.title.words(lang),
            message => viewing.mask(members.first().copied()).over(&mistake.message.words(lang)),
            members => Value::from_iter(members.iter().map(|&member| named(viewing, member))),
            comments => Value::from_iter(holders.into_iter().filter_map(comment)),
        }
    };
    let rules = rubric::rules_of(viewing.assignment).map(|rule| &rule.name);
    context! { groups => Value::from_iter(viewing.groups().map(view)), rules => Value::from_iter(rules) }
}

/// `wanted` is the token of the pair whose passages are shown. By default it is the first.
pub fn pairs(viewing: &Viewing, wanted: &str) -> Value {
    let Viewing { assignment, reviewer, .. } = viewing;
    let (handins, subjects, visible) =
        (&assignment.stored.batch.handins, &assignment.pair_subjects, viewing.pairs());
    let token = |pair: usize| token_of([&subjects[pair].0]);
    let chosen = visible.iter().find(|&&pair| token(pair) == wanted).or(visible.first()).copied();
    let name = |handin: usize| match assignment.work_of_handin[handin] {
        Some(work) => viewing.label(work),
        None if reviewer.hides_names() => "–".into(),
        None => text::visible(&handins[handin].name),
    };
    let line = |&index: &usize| {
        let (pair, subject) = (&assignment.alike.pairs[index], &subjects[index]);
        context! {
            names => [name(pair.left), name(pair.right)],
            score => format!("{:.2}", pair.score),
            link => reviewer.link(&assignment.address(View::Pairs, &token(index))),
            subject => &subject.0,
            seen => assignment.seen_of(slice::from_ref(subject)),
            ruling => Serde(assignment.reviews.pair(subject)),
            author => assignment.reviews.in_force(subject).first().map(|entry| text::visible(&entry.author)),
            is_shown => Some(index) == chosen,
        }
    };
    let shown = chosen.map(|index| {
        let pair = &assignment.alike.pairs[index];
        let mut view = PairView::of(pair, None, handins, name);
        let works =
            [pair.left, pair.right].into_iter().filter_map(|handin| assignment.work_of_handin[handin]);
        let (mask, listings) = (viewing.mask(works), view.passages.iter_mut().flatten().flatten());
        listings
            .flat_map(|listing| [&mut listing.title, &mut listing.code])
            .for_each(|text| mask.cover(text));
        view
    });
    let pairs = Value::from_iter(visible.iter().map(line));
    context! { total => viewing.count_of_pairs(), pairs, shown => Serde(shown) }
}
