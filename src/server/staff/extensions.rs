//! The extensions of one assignment, and giving one to several students at once. That only ever adds time, so a stale
//! page takes none away.

use anyhow::Result;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rulings::{self, Case, reason_in};
use super::showing::{self, Filter, assignment_link, work_link};
use super::sight::Sight;
use crate::app::App;
use crate::http::{Refusal, Visit};
use base::messages::Message;
use base::text;
use gradebook::review::Changes;
use gradebook::{Decision, Matter};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    /// A name or an id on each line.
    students: String,
    until: String,
    reason: String,
}

fn render(
    app: &App,
    visit: &Visit,
    name: &str,
    filter: &Filter,
    typed: &Typed,
    errors: &[Message],
) -> Result<Response, Refusal> {
    let sight = Sight::new(app, &visit.account);
    let live = rulings::open_to_rulings(&sight.current, name)?;
    let (rows, pager) = app.journals.read(&live.folder, |reviews| {
        let row = |key: &str| {
            let (said, student) = (live.said(key, Matter::Deadline, reviews), &sight.summary().student(key)?.term);
            let ruling = said.standing().iter().max_by_key(|ruling| ruling.extension())?;
            Some(json!({
                "student": student.label,
                "link": work_link(key, name),
                "until": showing::time(live.policy.of_section(student.section.as_deref()), ruling.extension()?),
                "by": if said.journal_stands() { &*ruling.author } else { base::paths::name_of(&ruling.author) },
                "why": ruling.note,
            }))
        };
        Ok(filter.page_of(live.extended(reviews).into_iter().filter_map(row)))
    })?;
    let values = json!({
        "name": name,
        "link": assignment_link(name),
        "timing": super::overview::timing(sight.assignment(name)?),
        "zone": showing::zone_name(&live.policy),
        "rows": rows,
        "pager": pager,
        "saved": filter.saved,
        "typed": typed,
        "errors": errors.iter().map(|error| error.words(visit.lang)).collect_vec(),
    });
    showing::page(app, visit, "staff/extensions.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    render(&app, &visit, &name, &filter, &Typed::default(), &[])
}

fn changes_for(case: Case, team: &[String], until: &str, reason: &str) -> Result<Changes, Message> {
    let until = case.extension_in(until, team)?;
    match case.extension_of([&case.person.key]).filter(|own| until <= *own) {
        Some(own) => Err(say!("staff.has-more", time = showing::time(case.live.rules_for(case.person), own))),
        None => Ok(case.changes(Matter::Deadline, Decision::Extension(until), reason)),
    }
}

pub async fn save(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Form(typed): Form<Typed>,
) -> Result<Response, Refusal> {
    let current = &*app.current();
    let (live, mut errors) = (rulings::open_to_rulings(current, &name)?, Vec::new());
    let reason = reason_in(&typed.reason).unwrap_or_else(|why| {
        errors.push(why);
        String::new()
    });
    let about = |who: &str, why: Message| Message::from(format!("{}:", text::brief(who, 60))).then(why);
    let mut named = Vec::new();
    for line in typed.students.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match live.find(line) {
            Some(person) => named.push((person, app.teams.of(current, live, &person.key)?)),
            None => errors.push(about(line, say!("staff.stranger"))),
        }
    }
    let named = named.into_iter().unique_by(|(person, _)| &person.key).collect_vec();
    errors.extend(typed.students.trim().is_empty().then(|| say!("staff.no-students")));
    app.journals.change(&live.folder, &visit.account.name, |reviews| {
        let mut changes = Changes::new();
        for (person, team) in &named {
            match changes_for(Case { current, live, person, reviews }, team, &typed.until, &reason) {
                Ok(own) => changes.extend(own),
                Err(why) => errors.push(about(&person.name, why)),
            }
        }
        Ok(if errors.is_empty() { changes } else { Changes::new() })
    })?;
    if !errors.is_empty() {
        let page = render(&app, &visit, &name, &Filter::default(), &typed, &errors)?;
        return Ok((axum::http::StatusCode::BAD_REQUEST, page).into_response());
    }
    rulings::let_books_follow(&app);
    Ok(Redirect::to(&format!("{}/extensions?saved={}", assignment_link(&name), named.len())).into_response())
}
