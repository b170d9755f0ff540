//! The pages that list things: assignments, students, mistakes, alike pairs, and comments to use again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::frame::{Named, Viewing};
use crate::desk::address::View;
use crate::desk::assignment::Assignment;
use crate::desk::state::Desk;
use crate::pages::PairView;
use base::{digest, text};
use gradebook::mistakes::Group;
use gradebook::review::{PairRuling, Subject};

const SUGGESTIONS: usize = 6;

#[derive(Serialize)]
pub struct AssignmentLine<'d> {
    name: &'d str,
    link: String,
    done: usize,
    total: usize,
    /// The rules that a person scores.
    asks: String,
    disputes: usize,
}

pub fn assignments<'d>(desk: &'d Desk) -> Vec<AssignmentLine<'d>> {
    let line = |assignment: &'d Assignment| {
        let Assignment { place, queue, disputes, awaited_rules, .. } = assignment;
        let order = queue.order(&desk.reviewer);
        AssignmentLine {
            name: &place.name,
            link: assignment.address(View::Start, "").link(),
            done: queue.done_among(&order),
            total: order.len(),
            asks: text::listed(awaited_rules),
            disputes: disputes.len(),
        }
    };
    desk.assignments.iter().map(line).collect()
}

#[derive(Serialize)]
pub struct QueuePage<'d> {
    /// Each with its mark and its reviewer.
    works: Vec<(Named, String, &'d str)>,
    next: Option<String>,
    reviewers: String,
    sight: String,
    folder: String,
}

pub fn queue(viewing: Viewing<'_>) -> QueuePage<'_> {
    let Viewing { assignment, reviewer } = viewing;
    let queue = &assignment.queue;
    let line = |work: usize| (viewing.named(work), queue.works[work].mark(), &*queue.works[work].share);
    QueuePage {
        works: queue.everyone(reviewer).into_iter().map(line).collect(),
        next: queue.next_waiting(reviewer, None).map(|work| assignment.address_of(work).link()),
        reviewers: queue.reviewers.join(", "),
        sight: assignment.sight_of(&[Subject::shares()], ""),
        folder: assignment.place.folder.display().to_string(),
    }
}

#[derive(Serialize)]
pub struct GroupView<'d> {
    key: &'d str,
    title: String,
    message: String,
    members: Vec<Named>,
    /// Each text, with those who have it.
    comments: BTreeMap<&'d str, Vec<(Named, &'d Subject)>>,
}

pub fn mistakes<'d>(viewing: Viewing<'d>) -> Vec<GroupView<'d>> {
    let Assignment { reviews, queue, groups, .. } = viewing.assignment;
    let ranks: HashMap<_, _> = queue.everyone(viewing.reviewer).into_iter().zip(0usize..).collect();
    let view = |Group { mistake, members }: &'d Group| {
        let (mut members, mut comments) = (members.clone(), BTreeMap::<_, Vec<_>>::new());
        members.sort_by_key(|member| ranks[member]);
        for &member in &members {
            let placements = reviews.placements(&queue.works[member].owners).into_iter();
            for (subject, placement) in
                placements.filter(|(_, own)| own.mistake.as_ref() == Some(&mistake.key))
            {
                let text = reviews.comment(&placement.comment).unwrap_or_default();
                comments.entry(text).or_default().push((viewing.named(member), subject));
            }
        }
        GroupView {
            key: &mistake.key,
            title: mistake.title.to_string(),
            message: viewing.mask(members.iter().copied().take(1)).over(&mistake.message.to_string()),
            members: members.into_iter().map(|member| viewing.named(member)).collect(),
            comments,
        }
    };
    groups.iter().map(view).collect()
}

#[derive(Serialize)]
pub struct PairsPage<'d> {
    total: usize,
    pairs: Vec<PairLine<'d>>,
    shown: Option<PairView>,
}

#[derive(Serialize)]
struct PairLine<'d> {
    names: [String; 2],
    score: String,
    link: String,
    subject: &'d Subject,
    sight: String,
    ruling: Option<PairRuling>,
    is_shown: bool,
}

/// `wanted` is the token of the pair whose passages are shown. By default it is the first.
pub fn pairs<'d>(viewing: Viewing<'d>, wanted: &str) -> PairsPage<'d> {
    let Viewing { assignment, reviewer } = viewing;
    let (handins, subjects) = (&assignment.stored.batch.handins, &assignment.pair_subjects);
    let token = |subject: &Subject| digest::of_parts([&subject.0])[..12].to_owned();
    let chosen = subjects.iter().position(|subject| token(subject) == wanted).unwrap_or(0);
    let name = |handin: usize| match assignment.work_of_handin[handin] {
        Some(work) => assignment.queue.works[work].label(reviewer),
        None if reviewer.hides_names => "–".into(),
        None => text::visible(&handins[handin].name),
    };
    let lines =
        assignment.alike.pairs.iter().zip(subjects).enumerate().map(|(index, (pair, subject))| PairLine {
            names: [name(pair.left), name(pair.right)],
            score: format!("{:.2}", pair.score),
            link: assignment.address(View::Pairs, &token(subject)).link(),
            subject,
            sight: assignment.sight_of(std::slice::from_ref(subject), ""),
            ruling: assignment.reviews.pair(subject),
            is_shown: index == chosen,
        });
    let shown = assignment.alike.pairs.get(chosen).map(|pair| {
        let mut view = PairView::of(pair, None, handins);
        (view.left, view.right) = (name(pair.left), name(pair.right));
        let mask = viewing
            .mask([pair.left, pair.right].into_iter().filter_map(|handin| assignment.work_of_handin[handin]));
        let listings = view.passages.iter_mut().flatten().flatten();
        listings
            .flat_map(|listing| [&mut listing.title, &mut listing.code])
            .for_each(|text| mask.cover(text));
        view
    });
    PairsPage { total: assignment.alike.total, pairs: lines.collect(), shown }
}

/// Earlier comments that hold every word typed so far, the most used first.
pub fn suggestions<'d>(viewing: Viewing<'d>, typed: &str) -> Vec<&'d str> {
    let (reviews, typed) = (&viewing.assignment.reviews, text::slug(typed));
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for placement in reviews.subjects().filter_map(|subject| reviews.placement(subject)) {
        reviews.comment(&placement.comment).into_iter().for_each(|text| *uses.entry(text).or_default() += 1);
    }
    let fits = |text: &&str| typed.split('-').all(|word| text::slug(text).contains(word));
    let mut found: Vec<_> = uses.keys().copied().filter(fits).collect();
    found.sort_by_key(|text| Reverse(uses[text]));
    found.truncate(SUGGESTIONS);
    found
}
