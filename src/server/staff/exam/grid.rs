//! Typing marks, a page of students at a time. Only the cells that were edited are looked at.

use std::collections::HashMap;

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use serde_json::json;

use super::{Exam, Preview, mark_in};
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::staff::rulings::score_in;
use crate::staff::showing::{self, Filter, assignment_link};
use crate::staff::sight::Sight;
use crate::staff::summary::{Listed, Stage};
use base::messages::Message;
use gradebook::Matter;

/// By a student's key: what was typed, and why it cannot be used.
type Edits<'f> = HashMap<&'f str, (&'f str, Option<Message>)>;

fn render(exam: &Exam, filter: &Filter, edits: &Edits) -> Result<Response, Refusal> {
    let Exam { app, visit, sight, live } = exam;
    let (is_found, wants_lacking) = (Listed::search(&filter.q), filter.only == "lacking");
    let entries = sight.summary().progress(exam.name()).entries.iter().filter(|entry| {
        let is_wanted = !wants_lacking || entry.stage == Stage::NotBegun || edits.contains_key(&*entry.key);
        is_wanted && sight.sees(entry) && is_found(sight.listed(entry))
    });
    let (entries, pager) = filter.page_of(entries);
    let rows = app.journals.read(&live.folder, |reviews| {
        let row = |key: &String| {
            let (person, student) = (exam.student(key)?, &sight.summary().student(key)?.term);
            let (said, edit) = (live.said(key, Matter::Mark, reviews), edits.get(&**key));
            let shown = mark_in(&said).map(|score| visit.lang.number(score)).unwrap_or_default();
            let author =
                said.standing().first().map(|ruling| base::paths::name_of(&ruling.author).to_owned());
            Some(json!({
                "key": key,
                "name": student.student,
                "id": student.id,
                "value": edit.map_or(&*shown, |(typed, _)| typed),
                "shown": shown,
                "seen": exam.case(person, reviews).version(Matter::Mark),
                "by": author,
                "obstacle": exam.obstacle(&said).map(|why| why.words(visit.lang)),
                "error": edit.and_then(|(_, why)| why.as_ref()).map(|why| why.words(visit.lang)),
            }))
        };
        Ok(entries.iter().filter_map(|entry| row(&entry.key)).collect_vec())
    })?;
    let values = json!({
        "name": exam.name(),
        "link": assignment_link(exam.name()),
        "max_score": live.max_score(),
        "rows": rows,
        "pager": pager,
        "query": filter.query(),
        "q": filter.q,
        "only": filter.only,
        "saved": filter.saved,
        "is_refused": !edits.is_empty(),
    });
    showing::page(app, visit, "staff/grid.html", values)
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    render(&Exam::open(&app, &visit, &sight, &name)?, &filter, &Edits::new())
}

/// Each row sends `mark:KEY`, and what the page had for it as `shown:KEY` and `seen:KEY`.
pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Query(filter): Query<Filter>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let exam = Exam::open(&app, &visit, &sight, &name)?;
    let by_name: HashMap<_, _> = fields.iter().map(|(name, value)| (&**name, value.trim())).collect();
    let field = |kind: &str, key: &str| by_name.get(&*format!("{kind}:{key}")).copied().unwrap_or_default();
    let keys = fields.iter().filter_map(|(name, _)| name.strip_prefix("mark:")).unique();
    let (mut preview, mut edits) = (Preview::default(), Edits::new());
    app.journals.read(&exam.live.folder, |reviews| {
        for key in keys.filter(|key| field("mark", key) != field("shown", key)) {
            let person = exam.student(key).ok_or_else(|| Refusal::not_found().into_error())?;
            let typed = field("mark", key);
            let to = Some(typed).filter(|typed| !typed.is_empty()).map(score_in).transpose();
            let outcome =
                to.and_then(|to| exam.change(exam.case(person, reviews), to, Some(field("seen", key))));
            edits.insert(key, (typed, outcome.as_ref().err().cloned()));
            preview.add(None, &person.name, outcome);
        }
        Ok(())
    })?;
    if !preview.problems.is_empty() {
        return Ok((StatusCode::BAD_REQUEST, render(&exam, &filter, &edits)?).into_response());
    }
    exam.show(&Preview { filter, ..preview }, StatusCode::OK)
}
