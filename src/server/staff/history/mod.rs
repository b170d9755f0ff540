//! Who changed each mark, when and why: the moves of `history.csv`, each joined with the events that led to it.

mod events;
mod moves;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use axum::extract::{Query, State};
use axum::response::Response;
use itertools::Itertools;
use serde_json::{Value, json};

use super::showing::{self, Filter, ROWS_A_PAGE, student_link};
use super::sight::Sight;
use super::students;
use super::summary::Listed;
use crate::app::App;
use crate::course;
use crate::http::{Refusal, Visit};
use crate::marks::Enrolled;
use base::messages::Lang;
use events::Event;
pub use events::describe;
use gradebook::results::FINAL;
use moves::Moved;
pub use moves::{close_gaps, index_moves};

const MOST_CAUSES: usize = 4;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let (moves, pager) = moves(&app, &Sight::new(&app, &visit.account), &filter, visit.lang)?;
    let values =
        json!({"moves": moves, "pager": pager, "q": filter.q, "is_behind": app.books.trouble().is_some()});
    showing::page(&app, &visit, "staff/changes.html", values)
}

/// The newest first, and their pager. The filter's `only` is a student's key.
pub fn moves(app: &App, sight: &Sight, filter: &Filter, lang: Lang) -> Result<(Vec<Value>, Value)> {
    let is_found = Listed::search(&filter.q);
    let keys = match () {
        () if !filter.only.is_empty() => {
            Some(Vec::from_iter(sight.student(&filter.only).map(|own| &own.term.person)))
        }
        () if filter.q.is_empty() && !sight.is_held => None,
        () => Some(sight.students().filter(|own| is_found(own)).map(|own| &own.term.person).collect()),
    };
    let found = app.db().read(|db| moves::newest(db, keys.as_deref(), filter.skipped(), ROWS_A_PAGE + 1))?;
    let ((found, pager), term) = (filter.page_from(found.into_iter()), &sight.current.edition.term);
    let publishings = app.db().read(course::history)?.iter().map(Event::of_publishing).collect_vec();
    let (mut events, mut views) = (HashMap::new(), Vec::new());
    for moved in found {
        let student = students::enrolled(app, sight, &moved.person).ok();
        let own = match events.entry((moved.person.clone(), moved.assignment.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                place.insert(student.as_ref().map(|own| events_for(own, &moved)).transpose()?)
            }
        };
        let rules = &term.named(&moved.assignment).unwrap_or(&term.assignments[0]).rules;
        let causes = causes_of(&moved, own.iter().flatten().chain(&publishings));
        views.push(json!({
            "time": showing::time(rules, moved.time),
            "student": moved.student,
            "link": student.map(|_| student_link(&moved.person)),
            "assignment": Some(&moved.assignment).filter(|name| *name != FINAL),
            "from": moved.from,
            "to": moved.to,
            "why": moved.why,
            "causes": causes.into_iter().map(|event| event.view(rules, lang)).collect_vec(),
        }));
    }
    Ok((views, pager))
}

/// A final mark follows from every assignment, and slip days pass from one to the next.
fn events_for(student: &Enrolled, moved: &Moved) -> Result<Vec<Event>> {
    let mut names = students::assignments_of(student);
    if moved.assignment != FINAL {
        let earlier = names.into_iter().take_while(|name| *name != moved.assignment);
        names = earlier.filter(|_| student.current.edition.term.has_slip_days()).collect();
        names.push(&moved.assignment);
    }
    let mut events = Vec::new();
    for name in names {
        events.extend(events::in_journal(student, name)?);
        events.extend(events::outside_journal(student, name)?);
    }
    Ok(events)
}

/// What happened since the writing before the one that moved the mark. If nothing did, grading has caught up with the
/// last thing that happened.
fn causes_of<'e>(moved: &Moved, events: impl Iterator<Item = &'e Event>) -> Vec<&'e Event> {
    let earlier =
        events.filter(|event| event.time <= moved.time).sorted_by_key(|event| event.time).rev().collect_vec();
    let is_own = |event: &Event| {
        moved.assignment == FINAL || event.assignment.as_ref().is_none_or(|name| *name == moved.assignment)
    };
    let recent = earlier.iter().copied().take_while(|event| moved.since <= event.time);
    let (own, others): (Vec<_>, Vec<_>) = recent.partition(|event| is_own(event));
    let last = Vec::from_iter(earlier.iter().copied().find(|event| is_own(event)));
    let mut causes = if own.is_empty() { [last, others].concat() } else { own };
    causes.truncate(MOST_CAUSES);
    causes
}

/// The latest that the journals of these assignments hold on one student, whether or not a mark moved.
pub fn decisions(student: &Enrolled, assignments: &[&str], lang: Lang) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for assignment in assignments.iter().filter_map(|name| student.current.edition.term.named(name)) {
        all.extend(
            events::in_journal(student, &assignment.name)?.into_iter().map(|own| (own, &assignment.rules)),
        );
    }
    let newest_first = all.iter().sorted_by_key(|(event, _)| event.time).rev();
    Ok(newest_first.take(ROWS_A_PAGE).map(|(event, rules)| event.view(rules, lang)).collect())
}
