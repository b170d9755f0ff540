//! One shared mistake: an example, its students, and the notes that staff send to all who make it.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::notes::{self, Note};
use super::showing::{self, Filter, assignment_link, mistake_link};
use super::sight::Sight;
use super::summary::{Entry, Progress, SharedMistake};
use super::{live_view, rulings};
use crate::accounts::Account;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::secret;
use crate::submissions::store;
use base::messages::{Lang, Message};
use base::text;
use gradebook::term::Assignment;
use gradebook::{HiddenResults, Row};
use web::pages::StudentView;

const NAMES_SHOWN: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    text: String,
    /// The id of the note that it replaces, if any.
    seen: String,
    withdraws: bool,
}

pub fn members<'s>(
    sight: &'s Sight,
    progress: &'s Progress,
    shared: &'s SharedMistake,
) -> impl Iterator<Item = &'s Entry> {
    shared.members.iter().map(|&member| &progress.entries[member]).filter(|entry| sight.sees(entry))
}

/// Those that reach some student whom they oversee.
pub fn notes_for(app: &App, sight: &Sight, reader: &Account, assignment: &str) -> Result<Vec<Note>> {
    let sections = sight.summary().sections.iter().map(Option::as_deref).filter(|own| reader.oversees(*own));
    let is_theirs = |note: &Note| !sight.is_held || sections.clone().any(|section| note.reaches(section));
    Ok(app.db().read(|db| notes::all_in(db, assignment))?.into_iter().filter(is_theirs).collect())
}

pub fn note_view(assignment: &Assignment, note: &Note, lang: Lang) -> Value {
    json!({
        "id": note.id,
        "link": mistake_link(&assignment.name, &note.mistake),
        "title": text::visible(note.title.words(lang)),
        "author": note.author,
        "account": note.account,
        "sections": note.sections,
        "time": showing::time(&assignment.rules, note.written),
        "text": note.text,
    })
}

/// From the latest submission of one who makes it.
fn example(app: &App, entry: &Entry, key: &str, lang: Lang) -> Result<Option<Value>> {
    let Some(id) = &entry.latest else { return Ok(None) };
    let Some(report) = app.db().read(|db| store::record(db, id))?.report else { return Ok(None) };
    let view = StudentView::for_reviewer(&Row { report: Some(&report), ..Row::default() }, lang);
    let made = view.mistakes.iter().find(|made| made.key == key);
    let compiler =
        (made.is_none() && !report.build_failures().is_empty()).then(|| text::both_ends(&view.compiler, 800));
    Ok(Some(json!({
        "id": id,
        "message": made.map(|made| &made.message),
        "lines": made.map(|made| &made.lines),
        "compiler": compiler,
    })))
}

/// For the `mistake` macro.
pub fn view(
    app: &App,
    sight: &Sight,
    assignment: &Assignment,
    shared: &SharedMistake,
    notes: &[Note],
    is_in_full: bool,
    lang: Lang,
) -> Result<Value> {
    let (progress, key) = (sight.summary().progress(&assignment.name), &shared.made.key);
    let all = || members(sight, progress, shared);
    let first = all().next().filter(|_| is_in_full);
    let named = all().take(if is_in_full { NAMES_SHOWN } else { 0 });
    let notes = notes.iter().filter(|note| note.mistake == *key);
    Ok(json!({
        "link": mistake_link(&assignment.name, key),
        "title": text::visible(shared.made.title.words(lang)),
        "message": text::visible(shared.made.message.words(lang)),
        "count": all().count(),
        "students": named.map(|entry| live_view::row_of(sight, assignment, entry)).collect_vec(),
        "example": first.map(|entry| example(app, entry, key, lang)).transpose()?.flatten(),
        "notes": notes.map(|note| note_view(assignment, note, lang)).collect_vec(),
    }))
}

/// `None` unless the latest submission of a student whom they oversee makes it.
fn find<'s>(sight: &'s Sight, assignment: &str, key: &str) -> Option<&'s SharedMistake> {
    let progress = sight.summary().progress(assignment);
    let shared = progress.mistakes.iter().find(|own| own.made.key == key)?;
    members(sight, progress, shared).next().map(|_| shared)
}

fn render(
    app: &App,
    visit: &Visit,
    (name, key): &(String, String),
    filter: &Filter,
    refused: Option<(&Typed, &Message)>,
) -> Result<Response, Refusal> {
    let (sight, lang) = (Sight::new(app, &visit.account), visit.lang);
    let (assignment, shared) = (sight.assignment(name)?, find(&sight, name, key));
    let mut notes = notes_for(app, &sight, &visit.account, name)?;
    notes.retain(|note| note.mistake == *key);
    let title = shared.map(|shared| &shared.made.title).or(notes.first().map(|note| &note.title));
    let entries =
        shared.into_iter().flat_map(|shared| members(&sight, sight.summary().progress(name), shared));
    let (entries, pager) = filter.page_of(entries);
    let waits = assignment
        .rules
        .with_sections()
        .any(|own| own.serving.hidden_results == HiddenResults::AfterDeadline);
    let values = json!({
        "name": name,
        "link": assignment_link(name),
        "title": text::visible(title.ok_or_else(Refusal::not_found)?.words(lang)),
        "mistake": shared.map(|shared| view(app, &sight, assignment, shared, &[], true, lang)).transpose()?,
        "max_score": sight.summary().progress(name).max_score,
        "rows": entries.into_iter().map(|entry| live_view::row_of(&sight, assignment, entry)).collect_vec(),
        "pager": pager,
        "notes": notes.iter().map(|note| note_view(assignment, note, lang)).collect_vec(),
        "takes_notes": assignment.is_served(),
        "is_held_back": waits && shared.is_some_and(|shared| shared.public_key.is_none()),
        "is_saved": filter.saved.is_some(),
        "typed": refused.map(|(typed, _)| &typed.text),
        "error": refused.map(|(_, why)| why.words(lang)),
    });
    showing::page(app, visit, "staff/mistake.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(place): Path<(String, String)>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    render(&app, &visit, &place, &filter, None)
}

/// Each has one note on a mistake, which only they can edit. A teacher can withdraw anyone's.
fn change_note(
    app: &App,
    account: &Account,
    (name, key): &(String, String),
    typed: &Typed,
) -> Result<(), Refusal> {
    let sight = Sight::new(app, account);
    let shared = find(&sight, name, key).filter(|_| sight.assignment(name).is_ok_and(Assignment::is_served));
    let refuse = |refusal: Refusal| Err(refusal.into_error());
    Ok(app.db().write(|db| {
        let all = notes::all_in(db, name)?.into_iter().filter(|note| note.mistake == *key).collect_vec();
        if typed.withdraws {
            return match all.iter().find(|note| note.id == typed.seen) {
                Some(note) if note.account == account.key || sight.is_teacher => notes::remove(db, &note.id),
                Some(_) => refuse(Refusal::forbidden(say!("http.not-yours"))),
                None => refuse(Refusal::conflict(say!("staff.stale"))),
            };
        }
        let own = all.into_iter().find(|note| note.account == account.key);
        if own.as_ref().map_or("", |note| &note.id) != typed.seen {
            return refuse(Refusal::conflict(say!("staff.stale")));
        }
        let (title, public_mistake) = match (shared, own) {
            (Some(shared), _) => (shared.made.title.clone(), shared.public_key.clone()),
            (None, Some(own)) => (own.title, own.public_mistake),
            (None, None) => return refuse(Refusal::not_found()),
        };
        let note = Note {
            id: secret::new_id()?,
            mistake: key.clone(),
            public_mistake,
            title,
            account: account.key.clone(),
            author: account.name.clone(),
            sections: account.sections.clone().filter(|_| sight.is_held),
            written: Timestamp::now(),
            text: rulings::reason_in(&typed.text).map_err(|why| Refusal::bad_request(why).into_error())?,
        };
        notes::save(db, name, &note)
    })?)
}

pub async fn save_note(
    State(app): State<App>,
    visit: Visit,
    Path(place): Path<(String, String)>,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    if let Err(Refusal { status, message, .. }) = change_note(&app, &visit.account, &place, &typed) {
        let page = render(&app, &visit, &place, &Filter::default(), Some((&typed, &message)))?;
        return Ok((status, page).into_response());
    }
    let (name, key) = &place;
    let next =
        if typed.withdraws { assignment_link(name) } else { format!("{}?saved=1", mistake_link(name, key)) };
    Ok(Redirect::to(&next).into_response())
}
