//! The page on which one hand-in is reviewed.

use std::cmp::Reverse;

use itertools::Itertools;
use minijinja::{Value, context};

use super::{OpenWork, cases, changes, comments, disputes, files, findings, lists, locations, rubric};
use crate::desk::address::{Address, Show, View, token_of};
use crate::desk::history;
use base::text;
use gradebook::ReviewState;
use gradebook::review::{LogEntry, SubjectPath};

pub fn page(work: &OpenWork, here: &Address) -> Value {
    let OpenWork { viewing, assignment, row, .. } = work;
    let own = viewing.work(work.index);
    let place = viewing.queue.iter().position(|&other| other == work.index);
    let link_to = |place: Option<usize>| Some(viewing.link_of(*viewing.queue.get(place?)?));
    let finish = assignment.reviews.scored_so(&own.owners, |score| score.done.is_some());
    let subjects = own.subjects();
    context! {
        token => &own.token,
        seen => assignment.seen_of_work(work.index, row),
        version => work.record.version(),
        work => lists::named(viewing, work.index),
        is_finished => row.review_state == ReviewState::Done && own.state == ReviewState::Done,
        request => request_of(work),
        is_appealed => assignment.reviews.open_appeal(&own.owners).is_some(),
        finished => finish.map(|entry| signature(work, entry)),
        position => place.map(|place| place + 1),
        previous => link_to(place.and_then(|place| place.checked_sub(1))),
        next => link_to(Some(place.map_or(0, |place| place + 1))),
        feedback => viewing.reviewer.link(&assignment.address(View::Feedback, &own.token)),
        linked => locations::linker(work),
        viewer => viewer(work, here),
        findings => findings::of(work),
        cases => cases::list(work, here),
        comments => comments::all(work),
        rubric => rubric::of(work),
        dispute => assignment.disputes.contains(&subjects).then(|| disputes::of(viewing, &subjects)),
        history => history_of(work),
    }
}

/// The widest pane, with its tabs. What is asked for and no longer there gives way to the first file.
fn viewer(work: &OpenWork, here: &Address) -> Value {
    let (own_paths, reviewed) = (work.own_paths(), changes::last_reviewed(work));
    let other = match here.show {
        Some(Show::Case) => cases::one(work, &here.part),
        Some(Show::Changes) => reviewed.map(|version| changes::since(work, version)),
        _ => None,
    };
    let current = work.path_with(&here.part).or(own_paths.first().copied()).filter(|_| other.is_none());
    let tab = |path: &str| {
        let comments =
            work.row.comments.iter().filter(|own| !own.outdated && own.file.as_deref() == Some(path));
        context! {
            name => work.shown(path),
            token => token_of([path]),
            link => work.link_to_file(path),
            comments => comments.count(),
            is_current => Some(path) == current,
        }
    };
    let file = current.map(|path| files::one(work, path, here.show == Some(Show::Source)));
    context! {
        tabs => Value::from_iter(own_paths.iter().copied().map(tab)),
        others => Value::from_iter(work.all_paths().skip(own_paths.len()).map(tab)),
        changes => reviewed.map(|_| work.link(Show::Changes, "")),
        file => current.map(|path| token_of([path])).unwrap_or_default(),
        shown => other.or(file).unwrap_or(context! { kind => "nothing" }),
    }
}

/// What the student wrote when they asked for this review.
fn request_of(work: &OpenWork) -> Option<Value> {
    let request = work.assignment.reviews.open_request(&work.row.owners)?;
    let notes = request.asked.iter().map(|(ruling, _)| &ruling.note).filter(|note| !note.is_empty());
    Some(context! {
        time => work.assignment.stored.policy.show(request.since),
        questions => Value::from_iter(notes.map(|note| work.shown(&note.replace('\n', " ")))),
        is_of_another => work.record.receipt.as_deref().is_some_and(|own| own != request.receipt),
    })
}

fn signature(work: &OpenWork, entry: &LogEntry) -> Value {
    context! { author => text::visible(&entry.author), time => work.assignment.stored.policy.show(entry.time) }
}

/// All that was done to this hand-in, and to its items and comments since it got them. The latest is first.
fn history_of(work: &OpenWork) -> Value {
    let (reviews, own) = (&work.assignment.reviews, work.viewing.work(work.index));
    let placements =
        own.owners.iter().flat_map(|owner| reviews.subjects_under(&SubjectPath::placement(owner, "")));
    let subjects: Vec<_> = own.subjects().into_iter().chain(placements.cloned()).collect();
    let began = subjects.iter().flat_map(|subject| reviews.history(subject)).map(|entry| entry.time).min();
    let comments = work.row.comments.iter().map(|comment| SubjectPath::comment(&comment.placement.comment));
    let items = own.given.iter().map(|id| SubjectPath::item(id));
    let shared = items.chain(comments).unique_by(|own| own.0.clone()).collect_vec();
    let entries = |subject| reviews.history(subject).iter().map(move |entry| (subject, entry));
    let edits = shared.iter().flat_map(entries).filter(|(subject, entry)| {
        Some(entry.time) > began && !reviews.replaced_by(subject, entry).is_empty()
    });
    let all = subjects.iter().flat_map(entries).chain(edits).unique_by(|(_, entry)| &entry.action);
    let line = |(subject, entry): (&SubjectPath, &LogEntry)| {
        let parts = history::of_entry(reviews, subject, entry);
        (!parts.is_empty()).then(|| {
            let what = parts.iter().map(|part| part.words(work.lang)).join("; ");
            context! { what, is_undone => reviews.is_undone(&entry.action), ..signature(work, entry) }
        })
    };
    all.sorted_by_key(|(_, entry)| Reverse(entry.time)).filter_map(line).collect()
}
