//! Submissions, for scripts. Its fields are a contract: add to them, and never change one.

use std::time::Duration;

use axum::Json;
use axum::extract::{Extension, Multipart, Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Offer, Shown, files_in, store, take};
use crate::app::App;
use crate::http::{Access, Arrived, Refusal, Route, Visit};
use crate::hunts::Hunt;
use crate::limits::{LARGEST_UPLOAD, LONGEST_WAIT};
use crate::log;
use crate::marks::Enrolled;
use base::messages::Lang;
use engine::report::json::ReportJson;
use gradebook::received::Way;

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/api/v1/assignments/{name}/submissions", Access::Student, submit).taking(LARGEST_UPLOAD),
        Route::get("/api/v1/assignments/{name}/submissions", Access::Student, list),
        Route::get("/api/v1/submissions/{id}", Access::SignedIn, show),
    ]
}

#[derive(Deserialize)]
struct Patience {
    wait: Option<u64>,
}

fn json_of(app: &App, shown: &Shown, lang: Lang) -> Value {
    let receipt = &shown.receipt;
    // The work may just have been taken, so this must not fail the answer.
    let hunt = Hunt::of(app, shown).inspect_err(|error| log::trouble("reading a hunt", error)).ok().flatten();
    json!({
        "id": receipt.id,
        "assignment": receipt.assignment,
        "received": receipt.received,
        "digest": receipt.digest,
        "commit": receipt.commit,
        "state": shown.state,
        "place": shown.place,
        "url": app.link(&format!("/submissions/{}", receipt.id)),
        "notes": shown.notes,
        "report": shown.report.as_ref().map(|report| ReportJson::new(report, lang)),
        "hunt": hunt.map(|hunt| hunt.json(lang)),
    })
}

async fn submit(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Extension(arrived): Extension<Arrived>,
    upload: Multipart,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?.at(arrived);
    let given = student.given(&name)?;
    let offer = Offer { files: files_in(upload).await?, way: Way::Api, commit: None };
    let taken = take(&student, &given, offer)?;
    // The work is taken, so nothing that fails now may read as a refusal.
    let shown = Shown::find(&app, &visit.account, &taken.receipt.id).unwrap_or(Shown {
        receipt: taken.receipt,
        state: super::State::Queued,
        place: None,
        report: None,
        hides_results: given.hides_results,
        notes: Vec::new(),
    });
    let mut answer = json_of(&app, &shown, visit.lang);
    answer["repeated"] = taken.is_repeated.into();
    Ok((StatusCode::CREATED, Json(answer)))
}

async fn list(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
) -> Result<Json<Value>, Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let (given, mut submissions) = (student.given(&name)?, Vec::new());
    for stored in app.db().read(|db| store::of_team(db, given.name(), &given.team))? {
        submissions.push(json_of(&app, &Shown::of(&app, stored, given.hides_results)?, visit.lang));
    }
    Ok(Json(json!({"submissions": submissions})))
}

async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<String>,
    Query(Patience { wait }): Query<Patience>,
) -> Result<Json<Value>, Refusal> {
    let longest = Duration::from_secs(wait.unwrap_or(0)).min(LONGEST_WAIT);
    Ok(Json(json_of(&app, &Shown::wait_for(&app, &visit.account, &id, longest).await?, visit.lang)))
}
