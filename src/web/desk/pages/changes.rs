//! What has changed since an earlier submission.

use std::borrow::Cow;

use itertools::Itertools;
use minijinja::{Value, context};
use serde_json::json;

use super::{OpenWork, diff, files};
use crate::desk::Answer;
use crate::desk::address::{Detail, token_of};
use crate::desk::commenting::anchor_in;
use gradebook::Record;
use gradebook::review::{self, LogEntry};

/// The version of the latest other submission whose review was finished, or else that was commented on.
pub fn last_reviewed<'w>(work: &'w OpenWork) -> Option<&'w str> {
    let reviews = &work.assignment.reviews;
    let is_other = |version: &&str| !work.record.has_version(version);
    let finished = |entry: &'w LogEntry| match &entry.value {
        Some(review::Value::Score(score)) if !reviews.is_undone(&entry.action) => {
            Some((entry.time, score.done.as_deref().filter(is_other)?))
        }
        _ => None,
    };
    let scores = work.viewing.work(work.index).subjects();
    let latest = scores.iter().flat_map(|subject| reviews.history(subject)).filter_map(finished).max();
    let commented = || work.row.comments.iter().map(|comment| &*comment.placement.version).find(is_other);
    latest.map(|(_, version)| version).or_else(commented)
}

pub fn since(work: &OpenWork, version: &str) -> Value {
    let Some(earlier) = work.earlier(version) else {
        return context! { kind => "absent", why => words!(work.lang, "desk.earlier-not-kept") };
    };
    let read = earlier.texts().into_iter().map(|(path, _)| path);
    let paths = work.all_paths().chain(read).chain(earlier.files.keys().map(String::as_str)).unique();
    let files = Value::from_iter(paths.filter_map(|path| of_file(work, &earlier, path)));
    let time = earlier.time.map(|time| work.assignment.stored.policy.show(time.at));
    context! { kind => "changes", files, time }
}

/// `None` if it is the same in both.
fn of_file(work: &OpenWork, earlier: &Record, path: &str) -> Option<Value> {
    let digests = [earlier, work.record].map(|record| record.files.get(path));
    // A record of format 2 lists no files.
    let are_listed = !earlier.files.is_empty() && !work.record.files.is_empty();
    if are_listed && digests[0] == digests[1] {
        return None;
    }
    let [old, new] = [earlier, work.record].map(|record| files::text_of(work, record, path));
    let [was_there, is_there] =
        [digests[0].is_some() || old.is_some(), digests[1].is_some() || new.is_some()];
    let is_text = old.is_some() == was_there && new.is_some() == is_there && (old.is_some() || new.is_some());
    if old == new && (is_text || !are_listed) {
        return None;
    }
    let [old, new] = [old, new].map(Option::<Cow<str>>::unwrap_or_default);
    Some(context! {
        name => work.shown(path),
        link => is_there.then(|| work.link_to_lines(path)),
        was_there, is_there,
        diff => is_text.then(|| diff::of(work, old.as_bytes(), new.as_bytes())),
    })
}

/// Where a line of an earlier submission is now, for a draft that was begun on it. It is null unless that is sure.
pub fn locate(work: &OpenWork, file: &str, Detail { version, line, .. }: &Detail) -> Answer {
    let anchor = work.earlier(version).and_then(|earlier| anchor_in(&earlier.texts(), file, *line));
    let found = anchor.and_then(|anchor| anchor.follow(&work.row.files())).map(
        |(path, line)| json!({"file": token_of([path]), "line": line, "link": work.link_to_line(path, line)}),
    );
    Answer::json(json!({"version": work.record.version(), "found": found}))
}
