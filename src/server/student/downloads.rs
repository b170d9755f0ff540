//! The files that a student can fetch. None of them is ever a page of this site.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::statement;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::hunts::Hunt;
use crate::log;
use crate::marks::Enrolled;
use crate::submissions::Shown;
use base::parallel::LazyMap;
use base::{files, paths};
use engine::course::Exercise;

/// A picture that is opened by itself runs nothing, and is of no site.
const PICTURES_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// Browsers show no PDF in a sandbox. Their viewer keeps it apart from the site.
const PDF_POLICY: &str = "script-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// What each exercise of an edition offers. Checking that reads every hidden case, so it is done once.
#[derive(Default)]
pub struct Downloads(LazyMap<String, Arc<Offered>>);

pub struct Offered {
    /// A zip of the starter, the provided files and the public cases.
    pub materials: Option<Bytes>,
    /// The files that the statement names and that students may have, by their paths from the exercise's folder.
    pub attachments: BTreeSet<String>,
}

impl Offered {
    pub fn by(student: &Enrolled, exercise: &Exercise) -> Result<Arc<Self>> {
        student.current.edition.downloads.0.get(exercise.name.clone(), || Self::check(exercise).map(Arc::new))
    }

    fn check(exercise: &Exercise) -> Result<Self> {
        let mut attachments = statement::named_files(exercise)?;
        attachments.retain(|path| author::kit::may_attach(exercise, path.as_ref()));
        let held_back = |error: &_| log::trouble(&format!("packing the files of {}", exercise.name), error);
        let bundle = author::kit::materials(exercise).inspect_err(held_back).ok();
        let materials = bundle.filter(|own| !own.names().is_empty()).map(|own| own.zipped()).transpose()?;
        Ok(Self { materials: materials.map(Bytes::from), attachments })
    }
}

/// The browser saves it, and never shows it.
fn to_save(path: &str, bytes: impl Into<Bytes>) -> Response {
    let name = web::pages::url(paths::name_of(path));
    let disposition = format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}");
    let kind = if name.ends_with(".zip") { "application/zip" } else { "application/octet-stream" };
    let policy = "sandbox; default-src 'none'";
    let headers =
        [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &disposition), (CONTENT_SECURITY_POLICY, policy)];
    (headers, bytes.into()).into_response()
}

pub async fn materials(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
) -> Result<Response, Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let exercise = student.given(&name)?.exercise.ok_or_else(Refusal::not_found)?;
    let zip = Offered::by(&student, exercise)?.materials.clone().ok_or_else(Refusal::not_found)?;
    Ok(to_save(&format!("{name}.zip"), zip))
}

pub async fn attachment(
    State(app): State<App>,
    visit: Visit,
    Path((name, path)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let student = Enrolled::new(&app, &visit.account.key)?;
    let exercise = student.given(&name)?.exercise.ok_or_else(Refusal::not_found)?;
    if !Offered::by(&student, exercise)?.attachments.contains(&path) {
        return Err(Refusal::not_found());
    }
    let bytes = files::read(&exercise.folder.join(&path))?;
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    let policy = match kind.essence_str() {
        "application/pdf" => PDF_POLICY,
        picture if picture.starts_with("image/") => PICTURES_POLICY,
        _ => return Ok(to_save(&path, bytes)),
    };
    Ok(([(CONTENT_TYPE, kind.essence_str()), (CONTENT_SECURITY_POLICY, policy)], bytes).into_response())
}

pub async fn submission(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<String>,
) -> Result<Response, Refusal> {
    let receipt = Shown::find(&app, &visit.account, &id)?.receipt;
    Ok(to_save(&format!("{}-{}.zip", receipt.assignment, receipt.id), app.inbox.packed(&receipt)?))
}

pub async fn sent_file(
    State(app): State<App>,
    visit: Visit,
    Path((id, path)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let receipt = Shown::find(&app, &visit.account, &id)?.receipt;
    let bytes =
        app.inbox.sent_file(&receipt, &path).with_context(|| format!("the files of {id} are damaged"))?;
    Ok(to_save(&path, bytes.ok_or_else(Refusal::not_found)?))
}

pub async fn failing_input(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<String>,
) -> Result<Response, Refusal> {
    match Hunt::of(&app, &Shown::find(&app, &visit.account, &id)?)? {
        Some(Hunt::Found { failing, .. }) => Ok(to_save("failing-input.txt", failing.input)),
        _ => Err(Refusal::not_found()),
    }
}
