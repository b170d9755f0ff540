//! The addresses that git uses, and the two that `make submit` and `gabarito submit` use, which answer in plain text.

use axum::extract::{Extension, Multipart, Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::backend::{self, Incoming, LARGEST_REQUEST, Repository, Service, Visitor};
use super::course_branch::{Due, repository_of};
use super::{push, telling};
use crate::accounts::{Account, Role};
use crate::app::App;
use crate::http::{Access, Arrived, Refusal, Route, Visit};
use crate::limits::{DISK_FOR_EACH_STUDENT, LARGEST_UPLOAD, LONGEST_WAIT};
use crate::marks::Enrolled;
use crate::submissions::{Offer, Shown, files_in, store, take};
use gradebook::received::Way;
use gradebook::{Merges, Person};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/git/{repository}/info/refs", Access::SignedIn, serve),
        Route::post("/git/{repository}/git-upload-pack", Access::SignedIn, serve),
        Route::post("/git/{repository}/git-receive-pack", Access::Student, serve).taking(LARGEST_REQUEST),
        Route::post("/git/submit/{name}", Access::Student, submit).taking(LARGEST_UPLOAD),
        Route::get("/git/results/{id}", Access::Student, result),
    ]
}

/// The student whose repository has that name, if the `reader` may see it.
fn owner(app: &App, reader: &Account, name: &str) -> Result<Enrolled, Refusal> {
    let (id, current) = (name.strip_suffix(".git").unwrap_or(name), app.current());
    let has_id =
        |person: &&Person| person.shown_id.iter().chain(&person.ids).any(|own| own.eq_ignore_ascii_case(id));
    let person = match reader.role {
        Role::Student => current.students.get(&reader.key).filter(|own| own.key == id || has_id(own)),
        _ => {
            let named = current.students.values().find(has_id).or_else(|| current.students.get(id));
            named.filter(|person| reader.oversees(person.section.as_deref()))
        }
    };
    Enrolled::new(app, &person.ok_or_else(Refusal::not_found)?.key)
}

/// The key of an account that was merged into this student's, if the repository was that one's.
fn former_owner(student: &Enrolled, name: &str) -> anyhow::Result<Option<String>> {
    let (id, person) = (name.strip_suffix(".git").unwrap_or(name), &student.person);
    if person.shown_id.as_ref().unwrap_or(&person.key).eq_ignore_ascii_case(id) {
        return Ok(None);
    }
    let merges = Merges::load(&student.app.folder.out)?;
    let mut theirs = merges.0.iter().filter(|merge| merges.current(&merge.from) == person.key);
    let named = theirs.find(|merge| merge.ids.iter().any(|own| own.eq_ignore_ascii_case(id)));
    Ok(named.map(|merge| merge.from.clone()))
}

async fn serve(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let student = owner(&app, &visit.account, &name)?;
    let service = Service::of(&request).ok_or_else(Refusal::not_found)?;
    if service == Service::Push && visit.account.role != Role::Student {
        return Err(Refusal::forbidden(say!("push.staff-only-read")));
    }
    let former = former_owner(&student, &name)?;
    if service == Service::Push && former.is_some() {
        let url = super::clone_url(&app, &student.person.key);
        return Err(Refusal::forbidden(say!("merge.old-repository", url = url)));
    }
    let repository =
        Repository::at(repository_of(&app.folder, former.as_ref().unwrap_or(&student.person.key)))?;
    if service == Service::Fetch && request.method().is_safe() {
        let due = Due::to(&student)?;
        if !due.is_in(&repository) {
            let _slot = app.git.slots.of_service(service).await?;
            due.commit_to(&repository)?;
        }
    }
    let sent = app.db().read(|db| store::bytes_sent_by(db, &student.person.key))?;
    let room = DISK_FOR_EACH_STUDENT.saturating_sub(sent);
    let visitor = Visitor { key: &visit.account.key, lang: visit.lang, room };
    let decide = |incoming: &Incoming| {
        let student = Enrolled { now: incoming.arrived, current: app.current(), ..student };
        push::decide(student, &visit, &repository, incoming)
    };
    backend::serve(&app, &repository, visitor, request, decide).await
}

/// The header `gabarito-submission` has its id.
async fn submit(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    Extension(arrived): Extension<Arrived>,
    upload: Multipart,
) -> Result<Response, Refusal> {
    let offer = Offer { files: files_in(upload).await?, way: Way::Api, commit: None };
    let student = Enrolled::new(&app, &visit.account.key)?.at(arrived);
    let unknown = |refusal: Refusal| match refusal.status {
        StatusCode::NOT_FOUND => Refusal { message: say!("submit.unknown"), ..refusal }.of_work(),
        _ => refusal.of_work(),
    };
    let given = student.given(&name).map_err(unknown)?;
    let taken = take(&student, &given, offer)?;
    let words = backend::harmless(&telling::receipt(&student, &given, &taken).words(visit.lang));
    Ok((StatusCode::CREATED, [("gabarito-submission", taken.receipt.id)], words).into_response())
}

/// It waits for the grading. The header `gabarito-status` has the exit status.
async fn result(State(app): State<App>, visit: Visit, Path(id): Path<String>) -> Result<Response, Refusal> {
    Shown::find(&app, &visit.account, &id)?;
    let told = telling::result(&app, &visit, &id, LONGEST_WAIT).await;
    Ok(([("gabarito-status", told.status)], told.words).into_response())
}
