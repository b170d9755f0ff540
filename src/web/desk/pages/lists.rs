//! The pages that list things: assignments, students, mistakes, alike pairs, and comments to use again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::frame::Viewing;
use crate::desk::address::View;
use crate::desk::assignment::Assignment;
use crate::desk::state::State;
use crate::pages::PairView;
use base::{digest, text};
use gradebook::mistakes::MistakeGroup;
use gradebook::review::{Placement, SubjectPath};

const SUGGESTIONS: usize = 6;

pub fn assignments(desk: &State) -> Value {
    let line = |assignment: &Assignment| {
        let order = assignment.queue.order(&desk.reviewer);
        context! {
            name => &assignment.folder.name,
            link => assignment.address(View::Start, "").link(),
            done => assignment.queue.done_among(&order),
            total => order.len(),
            asks => text::listed(&assignment.awaited_rules),
            disputes => assignment.disputes.len(),
        }
    };
    desk.assignments.iter().map(line).collect()
}

pub fn queue(viewing: Viewing) -> Value {
    let Viewing { assignment, reviewer } = viewing;
    let queue = &assignment.queue;
    let line =
        |work: usize| (viewing.named(work), queue.works[work].mark(reviewer), &queue.works[work].share);
    context! {
        works => Value::from_iter(queue.everyone(reviewer).into_iter().map(line)),
        next => queue.next_waiting(reviewer, None).map(|work| assignment.address_of(work).link()),
        reviewers => queue.reviewers.join(", "),
        seen => assignment.seen_of(&[SubjectPath::shares()], ""),
        folder => assignment.folder.path.display().to_string(),
    }
}

pub fn mistakes(viewing: Viewing) -> Value {
    let Viewing { assignment: Assignment { reviews, queue, groups, .. }, reviewer } = viewing;
    let ranks: HashMap<_, _> = queue.everyone(reviewer).into_iter().zip(0usize..).collect();
    let view = |MistakeGroup { mistake, members }: &MistakeGroup| {
        let is_about_it = |(_, own): &(&SubjectPath, &Placement)| own.mistake.as_ref() == Some(&mistake.key);
        // Each comment's text, with those who have it.
        let (mut members, mut comments) = (members.clone(), BTreeMap::<_, Vec<_>>::new());
        members.sort_by_key(|member| ranks[member]);
        for &member in &members {
            let placed = reviews.placements(&queue.works[member].owners);
            for (subject, placement) in placed.into_iter().filter(is_about_it) {
                let text = reviews.comment(&placement.comment).unwrap_or_default();
                comments.entry(text).or_default().push((viewing.named(member), subject));
            }
        }
        context! {
            key => &mistake.key,
            title => mistake.title.words(reviewer.lang),
            message => viewing.mask(members.first().copied()).over(&mistake.message.words(reviewer.lang)),
            members => Value::from_iter(members.iter().map(|&member| viewing.named(member))),
            comments => Serde(comments),
        }
    };
    groups.iter().map(view).collect()
}

/// `wanted` is the token of the pair whose passages are shown. By default it is the first.
pub fn pairs(viewing: Viewing, wanted: &str) -> Value {
    let Viewing { assignment, reviewer } = viewing;
    let (handins, subjects) = (&assignment.stored.batch.handins, &assignment.pair_subjects);
    let token = |subject: &SubjectPath| digest::of_parts([&subject.0])[..12].to_owned();
    let chosen = subjects.iter().position(|subject| token(subject) == wanted).unwrap_or(0);
    let name = |handin: usize| match assignment.work_of_handin[handin] {
        Some(work) => assignment.queue.works[work].label(reviewer),
        None if reviewer.hides_names => "–".into(),
        None => text::visible(&handins[handin].name),
    };
    let lines = assignment.alike.pairs.iter().zip(subjects).enumerate().map(|(index, (pair, subject))| {
        context! {
            names => [name(pair.left), name(pair.right)],
            score => format!("{:.2}", pair.score),
            link => assignment.address(View::Pairs, &token(subject)).link(),
            subject => &subject.0,
            seen => assignment.seen_of(std::slice::from_ref(subject), ""),
            ruling => Serde(assignment.reviews.pair(subject)),
            is_shown => index == chosen,
        }
    });
    let shown = assignment.alike.pairs.get(chosen).map(|pair| {
        let mut view = PairView::of(pair, None, handins, name);
        let mask = viewing
            .mask([pair.left, pair.right].into_iter().filter_map(|handin| assignment.work_of_handin[handin]));
        let listings = view.passages.iter_mut().flatten().flatten();
        let texts = listings.flat_map(|listing| [&mut listing.title, &mut listing.code]);
        texts.for_each(|text| mask.cover(text));
        view
    });
    context! { total => assignment.alike.total, pairs => Value::from_iter(lines), shown => Serde(shown) }
}

/// Earlier comments that hold every word typed so far, the most used first.
pub fn suggestions(viewing: Viewing, typed: &str) -> Value {
    let (reviews, typed) = (&viewing.assignment.reviews, text::slug(typed));
    let placements = reviews.subjects().filter_map(|subject| reviews.placement(subject));
    let uses = placements.filter_map(|placement| reviews.comment(&placement.comment)).counts();
    let fits = |text: &&str| typed.split('-').all(|word| text::slug(text).contains(word));
    let found = uses.keys().copied().filter(fits);
    found.sorted_unstable_by_key(|text| (Reverse(uses[text]), *text)).take(SUGGESTIONS).collect()
}
