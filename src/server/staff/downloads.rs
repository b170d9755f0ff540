//! The gradebook's files, as of the moment that they are asked for.

use std::path::PathBuf;

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::showing::assignment_link;
use super::sight::Sight;
use crate::app::App;
use crate::http::{Refusal, Visit};
use base::{files, text};
use gradebook::results::{COMMENTS_WORKSHEET, FEEDBACK_ZIP, GRADES, HISTORY, WORKSHEET};

const FILES: [&str; 5] = [GRADES, WORKSHEET, COMMENTS_WORKSHEET, FEEDBACK_ZIP, HISTORY];

fn path_of(app: &App, assignment: Option<&str>, file: &str) -> PathBuf {
    app.folder.out.join(assignment.unwrap_or_default()).join(file)
}

/// Each file holds the whole class, so an assistant who is held to sections gets none.
pub fn links(app: &App, sight: &Sight, assignment: Option<&str>) -> Vec<Value> {
    let start = assignment.map_or("/staff".into(), assignment_link);
    let there = FILES.into_iter().filter(|file| !sight.is_held && path_of(app, assignment, file).exists());
    there.map(|file| json!({"name": file, "link": format!("{start}/downloads/{file}")})).collect()
}

pub async fn of_term(
    State(app): State<App>,
    visit: Visit,
    Path(file): Path<String>,
) -> Result<Response, Refusal> {
    send(&app, &Sight::new(&app, &visit.account), None, &file)
}

pub async fn of_assignment(
    State(app): State<App>,
    visit: Visit,
    Path((name, file)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    send(&app, &sight, Some(&sight.assignment(&name)?.name), &file)
}

fn send(app: &App, sight: &Sight, assignment: Option<&str>, file: &str) -> Result<Response, Refusal> {
    if !FILES.contains(&file) {
        return Err(Refusal::not_found());
    }
    if sight.is_held {
        return Err(Refusal::forbidden(say!("staff.download-held")));
    }
    app.books.catch_up();
    if let Some(cause) = app.books.trouble() {
        let cause = if sight.is_teacher { cause } else { String::new() };
        return Err(Refusal::conflict(say!("staff.behind").then(cause.into())));
    }
    let path =
        Some(path_of(app, assignment, file)).filter(|path| path.exists()).ok_or_else(Refusal::not_found)?;
    let prefix = assignment.map(|name| text::slug(name).replace(|letter: char| !letter.is_ascii(), "") + "-");
    let disposition = format!("attachment; filename=\"{}{file}\"", prefix.unwrap_or_default());
    let kind = mime_guess::from_path(file).first_or_octet_stream().to_string();
    Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, disposition)], files::read(&path)?).into_response())
}
