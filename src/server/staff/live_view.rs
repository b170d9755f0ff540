//! One assignment as it goes: who has not begun, who is stuck, who is done, and the mistakes that they share.

use std::cmp::Reverse;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use itertools::Itertools;
use serde_json::{Value, json};

use super::showing::{self, Filter, assignment_link, work_link};
use super::sight::Sight;
use super::summary::{Entry, Stage};
use super::{downloads, mistake, overview};
use crate::app::App;
use crate::http::{Refusal, Visit};
use engine::report::name_in_json;
use gradebook::term::Assignment;

/// With an example each. The others have a line.
const MISTAKES_IN_FULL: usize = 4;
const MISTAKES_LISTED: usize = 30;

/// For the `students` macro.
pub fn row_of(sight: &Sight, assignment: &Assignment, entry: &Entry) -> Value {
    json!({
        "name": sight.listed(entry).term.label,
        "link": work_link(&entry.key, &assignment.name),
        "stage": entry.stage,
        "score": entry.score,
        "submissions": entry.submissions,
        "last_sent": entry.last_sent.map(|time| showing::time(&assignment.rules, time)),
        "latest": entry.latest,
    })
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let (assignment, progress) = (sight.assignment(&name)?, sight.summary().progress(&name));
    let (tally, wants_unmarked) = (sight.tally(progress), filter.only == "unmarked");
    let wanted = Stage::ALL.into_iter().find(|stage| name_in_json(stage) == filter.only);
    let at = |stage| progress.entries.iter().filter(move |entry| entry.stage == stage);
    let entries =
        Stage::ALL.into_iter().filter(|stage| wanted.is_none_or(|wanted| wanted == *stage)).flat_map(at);
    let (entries, pager) =
        filter.page_of(entries.filter(|own| sight.sees(own) && (own.is_unmarked || !wants_unmarked)));

    let notes = mistake::notes_for(&app, &sight, &visit.account, &name)?;
    let sized = progress.mistakes.iter().map(|own| (mistake::members(&sight, progress, own).count(), own));
    let mistakes =
        sized.filter(|(size, _)| *size > 0).sorted_by_key(|(size, _)| Reverse(*size)).collect_vec();
    let mut views = Vec::new();
    for (place, (_, shared)) in mistakes.iter().take(MISTAKES_LISTED).enumerate() {
        let is_in_full = place < MISTAKES_IN_FULL;
        views.push(mistake::view(&app, &sight, assignment, shared, &notes, is_in_full, visit.lang)?);
    }
    let is_listed = |key: &str| mistakes.iter().take(MISTAKES_LISTED).any(|(_, own)| own.made.key == key);
    let other_notes = notes.iter().filter(|note| !is_listed(&note.mistake));
    let values = json!({
        "name": name,
        "link": assignment_link(&name),
        "timing": overview::timing(assignment),
        "has_ranking": sight.summary().rankings.contains_key(&name),
        "is_typed": !assignment.is_graded(),
        "is_marked": sight.current.live.assignment(&name).is_some(),
        "as_of": showing::time(&assignment.rules, sight.summary().time),
        "is_behind": app.books.trouble().is_some(),
        "stages": Stage::ALL.map(|stage| json!({"name": stage, "count": tally.at(stage)})),
        "mean": tally.mean(),
        "max_score": progress.max_score,
        "only": filter.only,
        "rows": entries.into_iter().map(|entry| row_of(&sight, assignment, entry)).collect_vec(),
        "pager": pager,
        "mistakes": views,
        "smaller_mistakes": mistakes.len().saturating_sub(MISTAKES_LISTED),
        "other_notes": other_notes.map(|note| mistake::note_view(assignment, note, visit.lang)).collect_vec(),
        "downloads": downloads::links(&app, &sight, Some(&name)),
    });
    showing::page(&app, &visit, "staff/live_view.html", values)
}
